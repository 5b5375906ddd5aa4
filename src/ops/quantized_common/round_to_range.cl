/* Rounds to nearest even. `range` is the zero point and the two bounds. */
INLINE int4 round_to_range(float4 centered, int4 range)
{
    int4 rounded = convert_int4_rte(clamp(centered, (float4)-0x1p17f, (float4)0x1p17f));
    return clamp(rounded + range.s0, range.s1111, range.s2222);
}
