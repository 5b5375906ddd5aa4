/** @file
 * Random numbers from a counter-based generator. They suit noise and sampling, not cryptography. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef enum ac_distribution {
    AC_DISTRIBUTION_UNIFORM = 0, /**< From 0 up to, but without, 1. */
    AC_DISTRIBUTION_NORMAL = 1,  /**< With a mean of 0 and a standard deviation of 1. */
} ac_distribution;

typedef struct ac_random_params {
    ac_distribution distribution;
    int seed, stream;  /**< Any two numbers. Each pair gives an independent sequence. */
    float offset;      /**< The lower bound, or the mean. */
    float scale;       /**< The width, or the standard deviation; 0 means 1. */
    ac_list shape;     /**< None means dst's, or a scalar. */
    ac_data_type type; /**< F32 or F16; none means dst's, or F32. */
} ac_random_params;

/** dst = offset + scale x a sample of the distribution, for up to 2^31 - 1 values.
 *
 * The samples follow from the seed, the stream and @p counter alone, which is one S32, or NULL for
 * 0. @p next gets counter + 1, or is NULL. Pass one tensor as both for new values at each run.
 *
 * Values 2i and 2i + 1, in C order, come from the two words of Threefry-2x32 with 20 rounds, whose
 * key is (seed, stream) and whose input is (i, counter). With u and v as the upper 24 bits of those
 * words over 2^24, the uniform samples are u and v: the same bits on every target. The normal ones
 * are r cos a and r sin a, where r = sqrt(-2 log(1 - u)) and a = 2 pi v. Rounding the scaled value,
 * above all to F16, can reach the upper bound. */
AC_API ac_status ac_random_configure(ac_tensor *counter, ac_tensor *dst, ac_tensor *next,
                                     const ac_random_params *params, ac_function **function);

AC_END_DECLARATIONS
