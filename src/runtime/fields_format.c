/* Parameters as `key=value` text. fields_parse.c is the reverse. */
#include "base/text.h"
#include "core/describe.h"
#include "runtime/fields.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* How many digits surely read back as the same float. Trying them with strtof would add 10 KB to
 * every static program. */
static int digits_for(float value)
{
    double scaled = fabsf(value);
    if (scaled == 0 || isinf(scaled))
        return FLT_DIG;
    while (scaled < 1e5)
        scaled *= 10;
    while (scaled >= 1e6)
        scaled /= 10;
    int digits = FLT_DIG;
    for (; digits < FLT_DECIMAL_DIG; digits++) {
        double fraction = scaled - (double)(int64_t)scaled;
        double error = (fraction < 0.5 ? fraction : 1 - fraction) / scaled + 1e-12;
        if ((float)(value * (1 + error)) == value && (float)(value * (1 - error)) == value)
            break;
        scaled *= 10;
    }
    return digits;
}

static void append_float(ac_text *text, float value)
{
    ac_text_append_real(text, "%.*g", digits_for(value), value);
}

/* Ints and floats alike are compared by their bits, so that -0 is no 0. */
static uint32_t bits_at(const void *values, int index)
{
    uint32_t bits;
    memcpy(&bits, ac_advance(values, index * (ptrdiff_t)sizeof bits), sizeof bits);
    return bits;
}

static int count_to_last_nonzero(const void *values, int count)
{
    while (count > 0 && bits_at(values, count - 1) == 0)
        count--;
    return count;
}

static void append_numbers(ac_text *text, const ac_field *field, const void *values)
{
    /* One value would repeat, so an array keeps at least two. */
    int least = field->first_serves_all ? 1 : 2;
    int count = (int)ac_clamp(count_to_last_nonzero(values, field->count), least, field->count);
    for (int i = 0; i < count; i++) {
        ac_text_append(text, "%s", i ? "," : count > 1 ? "[" : "");
        if (field->kind == AC_FIELD_FLOAT)
            append_float(text, ((const float *)values)[i]);
        else
            ac_text_append(text, "%d", ((const int *)values)[i]);
    }
    ac_text_append(text, "%s", count > 1 ? "]" : "");
}

static bool is_default(const ac_field *field, const void *value)
{
    if (field->kind == AC_FIELD_BOOL)
        return !*(const bool *)value;
    if (field->kind == AC_FIELD_LIST)
        return ((const ac_list *)value)->count == 0;
    return count_to_last_nonzero(value, field->kind == AC_FIELD_PADDING ? 4 : field->count) == 0;
}

static void append_value(ac_text *text, const ac_field *field, const void *value)
{
    switch (field->kind) {
    case AC_FIELD_BOOL: ac_text_append(text, "true"); break;
    case AC_FIELD_INT:
    case AC_FIELD_FLOAT: append_numbers(text, field, value); break;
    case AC_FIELD_ENUM: ac_text_append(text, "%s", field->names[*(const int *)value]); break;
    case AC_FIELD_LIST:
        ac_text_append(text, "%s", ac_describe_list(*(const ac_list *)value).text);
        break;
    case AC_FIELD_PADDING:
        ac_text_append(text, "%s", ac_describe_padding(*(const ac_padding *)value).text);
        break;
    }
}

void ac_fields_format(const ac_field *fields, const void *params, ac_text *text)
{
    size_t start = text->length;
    for (const ac_field *field = fields; field && field->name; field++) {
        const void *value = ac_advance(params, field->offset);
        if (is_default(field, value))
            continue;
        ac_text_append(text, "%s%s=", text->length > start ? " " : "", field->name);
        append_value(text, field, value);
    }
}

static void describe_numbers(const ac_field *field, ac_text *text)
{
    bool is_integer = field->kind == AC_FIELD_INT;
    if (field->count > 1)
        ac_text_append(text, "1 to %d %s", field->count, is_integer ? "integers" : "numbers");
    else
        ac_text_append(text, "%s", is_integer ? "an integer" : "a number");
    if (is_integer)
        ac_text_append(text, " from %d to %d", field->minimum, field->maximum);
}

void ac_field_describe(const ac_field *field, ac_text *text)
{
    size_t start = text->length;
    switch (field->kind) {
    case AC_FIELD_BOOL: ac_text_append(text, "true|false"); break;
    case AC_FIELD_INT:
    case AC_FIELD_FLOAT: describe_numbers(field, text); break;
    case AC_FIELD_ENUM:
        for (int i = field->minimum; i <= field->maximum; i++)
            if (field->names[i])
                ac_text_append(text, "%s%s", text->length > start ? "|" : "", field->names[i]);
        break;
    case AC_FIELD_LIST: ac_text_append(text, "a list of up to %d integers", AC_MAX_RANK); break;
    case AC_FIELD_PADDING: ac_text_append(text, "N, or top,left,bottom,right"); break;
    }
}
