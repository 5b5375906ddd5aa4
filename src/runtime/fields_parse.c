/* Parameters from `key=value` text. */
#include <arm_compute/core/types.h>

#include "base/c_locale.h"
#include "base/text.h"
#include "runtime/fields.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

typedef struct span {
    const char *start, *end;
} span;

/* For "%.*s". */
static int length_of(span text)
{
    return (int)ac_min(text.end - text.start, 200);
}

static bool is_word(span text, const char *word)
{
    size_t length = (size_t)(text.end - text.start);
    return strlen(word) == length && strncasecmp(text.start, word, length) == 0;
}

/* Reads one number into place `index` of a field; returns its end, or NULL. */
static const char *read_number(const ac_field *field, const char *text, void *values, int index)
{
    char *end;
    errno = 0;
    if (field->kind == AC_FIELD_FLOAT) {
        float number = strtof(text, &end);
        ((float *)values)[index] = number;
        return end == text || isnan(number) || (errno && isinf(number)) ? NULL : end;
    }
    long long number = strtoll(text, &end, 10);
    if (end == text || errno)
        return NULL;
    if (field->kind == AC_FIELD_LIST) {
        ((int64_t *)values)[index] = number;
        return end;
    }
    ((int *)values)[index] = (int)number;
    int maximum = field->kind == AC_FIELD_PADDING ? AC_MAX_PARAMETER : field->maximum;
    return number < field->minimum || number > maximum ? NULL : end;
}

/* Returns how many there were, or -1. */
static int read_numbers(const ac_field *field, span text, void *values, int capacity)
{
    if (*text.start == '[' && text.end[-1] == ']') {
        text = (span){text.start + 1, text.end - 1};
        if (field->kind == AC_FIELD_PADDING && strncasecmp(text.start, "TLBR", 4) == 0)
            text.start += 4;
        if (text.start == text.end)
            return 0;
    }
    for (int count = 1; count <= capacity; count++) {
        const char *end = read_number(field, text.start, values, count - 1);
        if (end == text.end)
            return count;
        if (!end || end > text.end || *end != ',')
            break;
        text.start = end + 1;
    }
    return -1;
}

static void mark_stated_zeros(float *values, int count)
{
    bool has_others = false;
    for (int i = 1; i < count; i++)
        has_others |= values[i] != 0 || signbit(values[i]);
    if (count > 1 && values[0] != 0 && !has_others)
        values[1] = -0.0f;
}

static bool read_array(const ac_field *field, span text, void *values)
{
    bool is_padding = field->kind == AC_FIELD_PADDING;
    int capacity = is_padding ? 4 : field->count;
    int count = read_numbers(field, text, values, capacity);
    if (field->first_serves_all)
        mark_stated_zeros(values, count);
    else
        for (int i = 1; count == 1 && i < capacity; i++)
            memcpy((int *)values + i, values, sizeof(int));
    return count == 1 || count == capacity || (count > 1 && !is_padding);
}

static bool read_enum(const ac_field *field, span text, int *value)
{
    for (*value = field->minimum; *value <= field->maximum; ++*value)
        if (field->names[*value] && is_word(text, field->names[*value]))
            return true;
    return false;
}

static bool read_value(const ac_field *field, span text, void *value)
{
    ac_list *list = value;
    switch (field->kind) {
    case AC_FIELD_BOOL:
        *(bool *)value = is_word(text, "true") || is_word(text, "1");
        return *(bool *)value || is_word(text, "false") || is_word(text, "0");
    case AC_FIELD_ENUM: return read_enum(field, text, value);
    case AC_FIELD_LIST:
        list->count = read_numbers(field, text, list->values, AC_MAX_RANK);
        return list->count >= 0;
    case AC_FIELD_INT:
    case AC_FIELD_FLOAT:
    case AC_FIELD_PADDING: return read_array(field, text, value);
    }
    return false;
}

/* Takes the next pair off the text. A value ends at a space, unless that is between brackets. */
static bool next_pair(const char **text, span *key, span *value)
{
    key->start = *text + strspn(*text, SPACES);
    key->end = key->start + strcspn(key->start, "=" SPACES);
    value->start = key->end + (*key->end == '=');
    value->end = value->start + (*value->start == '[' ? strcspn(value->start, "]") : 0);
    value->end += strcspn(value->end, SPACES);
    *text = value->end;
    return *key->start != '\0';
}

static ac_status refuse_key(const ac_field *fields, span key)
{
    char keys[1024];
    ac_text text = ac_text_in(keys, sizeof keys);
    for (const ac_field *field = fields; field && field->name; field++)
        ac_text_append(&text, "%s%s", text.length ? ", " : "the keys are ", field->name);
    return AC_INVALID("'%.*s' is not a key; %s", length_of(key), key.start,
                      text.length ? keys : "this function has none");
}

static ac_status read_pair(const ac_field *fields, span key, span value, void *params)
{
    const ac_field *field = fields;
    while (field && field->name && !is_word(key, field->name))
        field++;
    if (!field || !field->name)
        return refuse_key(fields, key);
    if (read_value(field, value, ac_advance(params, field->offset)))
        return AC_OK;
    char forms[1024];
    ac_text text = ac_text_in(forms, sizeof forms);
    ac_field_describe(field, &text);
    return AC_INVALID("%s is '%.*s', but must be %s", field->name, length_of(value), value.start,
                      forms);
}

static ac_status check_unrepeated(span key, const char *rest)
{
    for (span other, value; next_pair(&rest, &other, &value);)
        if (length_of(other) == length_of(key) &&
            strncasecmp(other.start, key.start, (size_t)length_of(key)) == 0)
            return AC_INVALID("%.*s is given twice", length_of(key), key.start);
    return AC_OK;
}

static ac_status read_pairs(const ac_field *fields, const char *text, void *params)
{
    for (span key, value; text && next_pair(&text, &key, &value);) {
        AC_TRY(read_pair(fields, key, value, params));
        AC_TRY(check_unrepeated(key, text));
    }
    return AC_OK;
}

ac_status ac_fields_parse(const ac_field *fields, const char *text, void *params)
{
    locale_t previous = ac_enter_c_locale();
    ac_status status = read_pairs(fields, text, params);
    ac_leave_c_locale(previous);
    return status;
}
