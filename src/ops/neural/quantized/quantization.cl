/* y is the factors. `ints` is the zero point, the two bounds, and the mask of the bias z. */
#include "elementwise.cl"
#include "requantize.cl"

#if IS_FLOAT(X_TYPE)
INLINE int4 rounded(float4 steps)
{
    return convert_int4_rte(
        clamp(select(steps, (float4)0, isnan(steps)), (float4)-0x1p17f, (float4)0x1p17f));
}

ELEMENTWISE(quantize, clamp(rounded(x *y) + ints.s0, ints.s1111, ints.s2222))
#elif IS_FLOAT(DST_TYPE)
ELEMENTWISE(dequantize, (convert_float4(convert_int4(x) - ints.s0) * y))
#else
ELEMENTWISE(output_stage, requantize(add_wrapping(x, (z & ints.s3)), y, ints))
#endif
