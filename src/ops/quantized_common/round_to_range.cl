/* Rounds to nearest even. `range` is the zero point and the two bounds. */
INLINE int4 round_steps(float4 steps, int4 range)
{
    int4 rounded = convert_int4_rte(clamp(steps, (float4)-0x1p17f, (float4)0x1p17f));
    return clamp(rounded + range.s0, range.s1111, range.s2222);
}
