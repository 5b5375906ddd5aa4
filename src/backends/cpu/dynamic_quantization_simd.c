#include "backends/cpu/dynamic_quantization_simd.h"

static ac_value_range widen(ac_value_range range, const float *values, size_t count)
{
    return widen_range(range, values, count);
}

static void quantize(uint8_t *dst, const float *values, size_t count, ac_dynamic_scale by,
                     uint8_t flip)
{
    quantize_floats(dst, values, count, by, flip);
}

const ac_dynamic_kernels AC_SIMD(ac_dynamic_quantizer) = {widen, quantize};
