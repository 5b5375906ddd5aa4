/* What kind of number a data type is. */
#pragma once

#include <arm_compute/core/types.h>

/* Sets of types, with a bit for each. */
enum {
    AC_SIGNED_TYPES = 1 << AC_TYPE_S8 | 1 << AC_TYPE_S16 | 1 << AC_TYPE_S32 | 1 << AC_TYPE_S64,
    AC_UNSIGNED_TYPES = 1 << AC_TYPE_U8 | 1 << AC_TYPE_U16 | 1 << AC_TYPE_U32 | 1 << AC_TYPE_U64,
    AC_INTEGER_TYPES = AC_SIGNED_TYPES | AC_UNSIGNED_TYPES,
    AC_FLOAT_TYPES = 1 << AC_TYPE_F16 | 1 << AC_TYPE_F32, /* those that every target has */
    AC_NUMBER_TYPES = AC_INTEGER_TYPES | AC_FLOAT_TYPES,
};

static inline bool ac_type_in(ac_data_type type, unsigned types)
{
    return types >> type & 1;
}

static inline bool ac_is_float(ac_data_type type)
{
    return ac_type_in(type, AC_FLOAT_TYPES | 1 << AC_TYPE_F64);
}

/* Whether every value of a type is an int32_t. */
static inline bool ac_fits_s32(ac_data_type type)
{
    return ac_type_in(type, 1 << AC_TYPE_BOOL | 1 << AC_TYPE_U8 | 1 << AC_TYPE_S8 |
                                1 << AC_TYPE_U16 | 1 << AC_TYPE_S16 | 1 << AC_TYPE_S32);
}

/* The ends of the range of BOOL or an integer type. */
static inline uint64_t ac_highest_integer(ac_data_type type)
{
    size_t bits = type == AC_TYPE_BOOL ? 1 : 8 * ac_data_type_size(type);
    return UINT64_MAX >> (64 - bits + ac_type_in(type, AC_SIGNED_TYPES));
}

static inline int64_t ac_lowest_integer(ac_data_type type)
{
    return ac_type_in(type, AC_SIGNED_TYPES) ? -(int64_t)ac_highest_integer(type) - 1 : 0;
}
