/* Rules that many operators' `infer` share. Each message names the operand and its actual values.
 */
#pragma once

#include "core/numbers.h"
#include "ops/operators.h"

/* The inputs of an operator with AC_TRAIT_WEIGHTED. */
enum { AC_SRC, AC_WEIGHTS, AC_BIAS, AC_RESIDUAL };
enum { AC_WEIGHTS_AND_BIAS = 1 << AC_WEIGHTS | 1 << AC_BIAS };

/* A set of data types: AC_TYPES(U8) | AC_TYPES(S16). */
#define AC_TYPES(type) (1u << AC_TYPE_##type)

/* These check input `index` of an operator, and pass an absent one. */

/* One channel of one of these types. Another type is unsupported. */
ac_status ac_expect_type(const ac_call *call, int index, unsigned types);
ac_status ac_expect_rank(const ac_call *call, int index, int rank);

/* F16 or F32, and the same as input 0. */
ac_status ac_expect_same_floats(const ac_call *call, int index);

/* This shape, of F16 or F32 whatever the other inputs are: for coordinates and statistics. */
ac_status ac_expect_floats(const ac_call *call, int index, ac_list shape);

/* One of these types, with any channels but no YUV format. */
ac_status ac_expect_values(const ac_call *call, int index, unsigned types);

/* The shape, type and channels of `expected`. */
ac_status ac_expect_like(const ac_call *call, int index, const ac_tensor_info *expected);

/* One value of `type` for each of `count` channels. */
ac_status ac_expect_vector(const ac_call *call, int index, ac_data_type type, int64_t count);

/* A [height,width] image of one of these types, with up to `channels` and no YUV format. */
ac_status ac_expect_image(const ac_call *call, int index, unsigned types, int channels);

/* Few enough pixels that 32 bits number them. */
ac_status ac_expect_countable(const ac_call *call, int index);

/* Turns an axis from -rank to rank - 1 into one from 0. */
ac_status ac_resolve_axis(const ac_tensor_info *info, int64_t given, int *axis);

/* The same for a list of one axis, where none means the last. */
ac_status ac_resolve_one_axis(const ac_tensor_info *info, const ac_list *given, int *axis);

/* Grows the shape and channels of `result` so that `other` broadcasts to it, as in NumPy. */
ac_status ac_broadcast(ac_tensor_info *result, const ac_tensor_info *other);

/* The info of an image that is computed from the neighbourhood of each pixel of `src`. */
ac_tensor_info ac_filtered_info(const ac_tensor_info *src, ac_data_type type, ac_border border,
                                int radius_y, int radius_x);

/* The infos of a list of rows of `columns` floats, and of its count, as outputs `index` and
 * `index + 1`. A capacity of 0 means the given list's, or a default. */
void ac_infer_list(ac_call *call, int index, int capacity, int columns);

/* For the many parameters where 0 means 1. */
static inline int ac_or_one(int value)
{
    return value ? value : 1;
}

static inline float ac_float_or(float value, float otherwise)
{
    return value != 0 ? value : otherwise;
}
