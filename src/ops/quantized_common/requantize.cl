/* The requantisation that arm_compute/functions/quantization.h defines. `range` is the zero point
 * and the two bounds. */
INLINE int4 requantize(int4 sums, float4 multipliers, int4 range)
{
    int4 bits = as_int4(multipliers);
    long4 product = convert_long4(sums) * convert_long4((bits & 0x7fffff) | 0x800000);
    long4 centered = ((product >> convert_long4(149 - (bits >> 23))) + 1) >> 1;
    return convert_int4(
        clamp(centered + range.s0, convert_long4(range.s1111), convert_long4(range.s2222)));
}

INLINE int4 add_wrapping(int4 a, int4 b)
{
    return as_int4(as_uint4(a) + as_uint4(b));
}
