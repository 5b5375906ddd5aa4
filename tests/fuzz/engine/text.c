/* Changes the numbers in a text, and gives a function's case other keys, types and operands. */
#include "base/text.h"
#include "fuzz/engine/mutators.h"
#include "ops/registry.h"
#include "runtime/operator.h"

#include <ctype.h>
#include <string.h>

enum { MOST_WORD = 160 };

typedef struct text {
    char *data;
    size_t size, capacity;
    random_state *random;
} text;

static void splice(text *self, size_t at, size_t removed, const char *word)
{
    size_t added = strlen(word);
    if (self->size - removed + added > self->capacity)
        return;
    memmove(self->data + at + added, self->data + at + removed, self->size - at - removed);
    memcpy(self->data + at, word, added);
    self->size += added - removed;
}

static void append_number(ac_text *word, bool is_real, random_state *random)
{
    if (is_real)
        ac_text_append(word, "%g", awkward_real(random));
    else
        ac_text_append(word, "%" PRId64, awkward_integer(random));
}

/* The length of a number that starts here and is no part of a name, or 0. */
static size_t number_at(const text *self, size_t at)
{
    size_t end = at;
    while (end < self->size && self->data[end] && strchr("0123456789.-", self->data[end]))
        end++;
    uint8_t before = at ? (uint8_t)self->data[at - 1] : ' ';
    return isalnum(before) || before == '.' || before == '-' ? 0 : end - at;
}

static void change_number(text *self, size_t at, ac_text *word)
{
    char old[MOST_WORD];
    while (at < self->size && !number_at(self, at))
        at++;
    size_t length = (size_t)ac_min((int64_t)number_at(self, at), MOST_WORD);
    memcpy(old, self->data + at, length);
    int choice = random_int(self->random, 0, 9);
    if (choice == 0) {
        splice(self, at, length + (at + length < self->size && self->data[at + length] == ','), "");
        return;
    }
    append_number(word, memchr(old, '.', length) || choice == 1, self->random);
    if (choice == 2)
        ac_text_append(word, ",");
    if (choice < 6 || !length) {
        splice(self, at, choice == 2 ? 0 : length, word->buffer);
        return;
    }
    for (at = self->size; at-- > 0;) /* a size that several operands share */
        if (number_at(self, at) == length && memcmp(self->data + at, old, length) == 0)
            splice(self, at, length, word->buffer);
}

static void append_key(ac_text *word, const ac_field *field, random_state *random)
{
    ac_text_append(word, "%s=", field->name);
    if (field->kind == AC_FIELD_BOOL)
        ac_text_append(word, "true");
    else if (field->kind == AC_FIELD_ENUM)
        ac_text_append(word, "%s", field->names[random_int(random, 0, field->maximum)]);
    else
        append_number(word, field->kind == AC_FIELD_FLOAT, random);
    ac_text_append(word, " ");
}

/* In place of the pair that has its key, if there is one. */
static void set_key(text *self, const char *params, const char *pair)
{
    const char *end = self->data + self->size;
    const char *old = memmem(params, (size_t)(end - params), pair, strcspn(pair, "=") + 1);
    size_t length = 0;
    while (old && old + length < end && !isspace((uint8_t)old[length]))
        length++;
    splice(self, (size_t)((old ? old : params) - self->data), length, pair);
}

/* False unless the text is an input of the registry's target. */
static bool change_case(text *self, size_t at, ac_text *word)
{
    static const char *const traits[] = {":nchw",       ":padded",     ":variable",
                                         ":channels=2", ":values=0.5", ":values=nan",
                                         ":scale=0.5",  " -",          " T[1]"};
    char *type = memchr(self->data, '\n', self->size), *end = self->data + self->size, name[64];
    char *params = type ? memchr(type + 1, '\n', (size_t)(end - type - 1)) : NULL;
    const ac_operator *op;
    snprintf(name, sizeof name, "%.*s", params ? (int)(type - self->data) : 0, self->data);
    if (!*name || ac_registry_find(name, &op) != AC_OK)
        return false;
    int keys = 0, choice = random_int(self->random, 0, 5);
    while (op->fields && op->fields[keys].name)
        keys++;
    const char *bracket = memchr(self->data + at, ']', self->size - at);
    if (choice < 3 && keys) {
        append_key(word, &op->fields[random_int(self->random, 0, keys - 1)], self->random);
        set_key(self, params + 1, word->buffer);
    } else if (choice < 5 && bracket) {
        splice(self, (size_t)(bracket + 1 - self->data), 0,
               traits[random_int(self->random, 0, AC_COUNT(traits) - 1)]);
    } else {
        splice(self, (size_t)(type + 1 - self->data), (size_t)(params - type - 1),
               ac_data_type_name(random_int(self->random, AC_TYPE_U8, AC_TYPE_BOOL)));
    }
    return true;
}

size_t mutate_text(uint8_t *data, size_t size, size_t capacity, random_state *random)
{
    char buffer[MOST_WORD];
    ac_text word = ac_text_in(buffer, sizeof buffer);
    text self = {(char *)data, size, capacity, random};
    size_t at = random_bits(random) % (size + 1);
    if (random_int(random, 0, 1) || !change_case(&self, at, &word))
        change_number(&self, at, &word);
    return self.size;
}
