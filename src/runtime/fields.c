#include "runtime/fields.h"

#include "core/activation.h"
#include "core/describe.h"

#include <math.h>
#include <string.h>

static ac_status check_integers(const ac_field *field, const int *values, int count, int maximum)
{
    for (int i = 0; i < count; i++)
        if (values[i] < field->minimum || values[i] > maximum)
            return AC_INVALID("%s is %d, outside %d to %d", field->name, values[i], field->minimum,
                              maximum);
    return AC_OK;
}

static ac_status check_field(const ac_field *field, const void *value)
{
    const ac_list *list = value;
    if (field->is_activation && ac_activation_lacks_bounds(value))
        return AC_INVALID("%s is clamp, which needs its bounds a and b; both are 0", field->name);
    switch (field->kind) {
    case AC_FIELD_BOOL: break;
    case AC_FIELD_INT:
    case AC_FIELD_ENUM: return check_integers(field, value, field->count, field->maximum);
    case AC_FIELD_PADDING: return check_integers(field, value, 4, AC_MAX_PARAMETER);
    case AC_FIELD_FLOAT:
        for (int i = 0; i < field->count; i++)
            if (isnan(((const float *)value)[i]))
                return AC_INVALID("%s is NaN", field->name);
        break;
    case AC_FIELD_LIST:
        if (list->count < 0 || list->count > AC_MAX_RANK)
            return AC_INVALID("%s has %d values, outside 0 to %d", field->name, list->count,
                              AC_MAX_RANK);
        break;
    }
    return AC_OK;
}

ac_status ac_fields_check(const ac_field *fields, const void *params)
{
    for (const ac_field *field = fields; field && field->name; field++)
        AC_TRY(check_field(field, ac_advance(params, field->offset)));
    return AC_OK;
}

static size_t bytes_of(const ac_field *field)
{
    switch (field->kind) {
    case AC_FIELD_BOOL: return sizeof(bool);
    case AC_FIELD_LIST: return sizeof(ac_list);
    case AC_FIELD_PADDING: return sizeof(ac_padding);
    default: return field->count * sizeof(int);
    }
}

bool ac_fields_copy(const ac_field *fields, const void *params, size_t size, void *copy)
{
    const ac_field *field = fields;
    for (; field && field->name; field++)
        memcpy(ac_advance(copy, field->offset), ac_advance(params, field->offset), bytes_of(field));
    bool is_whole = (field && field->is_complete) || memcmp(copy, params, size) == 0;

    /* A list has padding of its own, and values beyond its count. */
    for (field = fields; field && field->name; field++) {
        if (field->kind != AC_FIELD_LIST)
            continue;
        const ac_list *given = ac_advance(params, field->offset);
        ac_list *list = memset(ac_advance(copy, field->offset), 0, sizeof *list);
        list->count = given->count;
        memcpy(list->values, given->values, given->count * sizeof *given->values);
    }
    return is_whole;
}

const ac_field *ac_field_find(const ac_field *fields, const char *name)
{
    for (const ac_field *field = fields; field && field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}
