/* y is the factors. `ints` is the zero point, the two bounds, and the mask of the bias z. */
#include "elementwise.cl"
#include "requantize.cl"
#include "round_to_range.cl"

#if IS_FLOAT(X_TYPE)
ELEMENTWISE(quantize, round_to_range(select(x, (float4)0, isnan(x)) * y, ints))
#elif IS_FLOAT(DST_TYPE)
ELEMENTWISE(dequantize, (convert_float4(convert_int4(x) - ints.s0) * y))
#else
ELEMENTWISE(output_stage, requantize(add_wrapping(x, (z & ints.s3)), y, ints))
#endif
