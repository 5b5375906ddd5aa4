#pragma once

#include "ops/math/arithmetic/arithmetic.h"
#include "ops/quantized_common/layer.h"

/* What is done to the centred values x and y of a and b, to get those of dst.
 * combination.cl copies it. */
typedef enum ac_combination {
    AC_COMBINE_NONE,
    AC_COMBINE_SUM,         /* x m + y n, where m and n are the factors */
    AC_COMBINE_PRODUCT,     /* x y m */
    AC_COMBINE_MINIMUM,     /* of x m and y n */
    AC_COMBINE_MAXIMUM,     /* of the same */
    AC_COMBINE_SQUARED_SUM, /* (x m + y n)^2 */
    AC_COMBINE_PRELU,       /* x m, or x y n below 0 */
    AC_COMBINE_FIXED_SUM,   /* x m + y n of bytes, with 16-bit multipliers and a rounding shift */
    AC_COMBINATIONS
} ac_combination;

/* AC_COMBINE_NONE if an operation takes no quantised tensors. */
ac_combination ac_combination_of(ac_arithmetic operation);

/* The kernels' params. */
typedef struct ac_quantized_arithmetic {
    ac_combination combination;
    float factors[2];
    int16_t multipliers[2];
    int shift;
    int32_t zero_points[2];
    ac_output_range range;
    bool is_bytes; /* all three operands are */
    ac_byte_code a, b, dst;
} ac_quantized_arithmetic;

ac_quantized_arithmetic ac_quantized_arithmetic_of(const ac_arithmetic_task *task,
                                                   const ac_tensor_info *dst);

/* The four floats and four ints that combination.cl takes. */
void ac_cl_combination_of(const ac_quantized_arithmetic *own, float *floats, int32_t *ints);

/* The state is an ac_quantized_arithmetic. */
const char *ac_plan_quantized_arithmetic(ac_call *call);

typedef struct ac_combination_kernels {
    ac_elementwise_kernel *bytes[AC_COMBINATIONS];
    ac_elementwise_kernel *s32; /* for any types and combination */
} ac_combination_kernels;
AC_DECLARE_KERNEL(const ac_combination_kernels, ac_combinations);

extern const ac_implementation ac_quantized_arithmetic_cpu, ac_quantized_arithmetic_cl;
