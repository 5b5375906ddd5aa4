/* Quantises floats by their own range, with the arithmetic of ac_row_quantization:
 *
 *     ac_dynamic_scale by = ac_tensor_scale(ac_range_of_matrix(call, values, stride, rows, count));
 *     AC_KERNEL(call, ac_dynamic_quantizer)->quantize(bytes, values, count, by, 0);
 */
#pragma once

#include "backends/cpu/cpu.h"

#include <float.h>
#include <math.h>

/* It includes 0. A NaN among the values makes one end NaN. */
typedef struct ac_value_range {
    float low, high;
} ac_value_range;

/* x = scale x (q - zero_point), for an unsigned q. */
typedef struct ac_dynamic_scale {
    float scale; /* NaN if the range is not finite */
    int32_t zero_point;
    float inverse; /* what x is multiplied by; 0 if the values count as zeros */
    bool divides;  /* q is rounded from x / scale itself */
} ac_dynamic_scale;

/* For a range that is too small or too large. ONNX Runtime also gives zeros a scale of 1. */
static inline ac_dynamic_scale ac_degenerate_scale(float scale, int32_t zero_point)
{
    return (ac_dynamic_scale){scale < FLT_MIN ? 1 : NAN, .zero_point = zero_point};
}

/* AC_ROWS_ASYMMETRIC */
static inline ac_dynamic_scale ac_asymmetric_scale(ac_value_range range)
{
    float scale = (range.high - range.low) / 255;
    if (!(scale >= FLT_MIN && scale <= FLT_MAX))
        return ac_degenerate_scale(scale, 0);
    int32_t zero_point = (int32_t)ac_min(lrintf(-range.low / scale), UINT8_MAX);
    return (ac_dynamic_scale){scale, zero_point, .inverse = 1 / scale};
}

/* AC_ROWS_BY_TENSOR, which is ONNX's DynamicQuantizeLinear. */
static inline ac_dynamic_scale ac_tensor_scale(ac_value_range range)
{
    ac_dynamic_scale result = ac_asymmetric_scale(range);
    result.divides = result.inverse != 0;
    return result;
}

/* AC_ROWS_SYMMETRIC. Its zero point is 128, so the flipped bytes have none. */
static inline ac_dynamic_scale ac_symmetric_scale(ac_value_range range)
{
    float most = -range.low > range.high || isnan(range.low) ? -range.low : range.high;
    float scale = most / 127;
    if (!(scale >= FLT_MIN && scale <= FLT_MAX))
        return ac_degenerate_scale(scale, 128);
    return (ac_dynamic_scale){scale, 128, .inverse = 127 / most};
}

typedef struct ac_dynamic_kernels {
    /* Widens a range, which starts as {0}, to take in more values. */
    ac_value_range (*widen)(ac_value_range range, const float *values, size_t count);

    /* The values lie in the range that gave the scale. A flip of 128 makes the bytes signed. */
    void (*quantize)(uint8_t *dst, const float *values, size_t count, ac_dynamic_scale by,
                     uint8_t flip);
} ac_dynamic_kernels;
AC_DECLARE_KERNEL(const ac_dynamic_kernels, ac_dynamic_quantizer);

/* On the calling thread. The stride is in bytes. */
static inline ac_value_range ac_range_of_matrix(const ac_call *call, const float *values,
                                                size_t stride, int64_t rows, int64_t columns)
{
    if (stride == (size_t)columns * sizeof *values) {
        columns *= rows;
        rows = 1;
    }
    ac_value_range range = {0};
    for (int64_t row = 0; row < rows; row++)
        range = AC_KERNEL(call, ac_dynamic_quantizer)
                    ->widen(range, ac_advance(values, row * stride), (size_t)columns);
    return range;
}
