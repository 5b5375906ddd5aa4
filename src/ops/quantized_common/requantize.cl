/* The requantisation that arm_compute/functions/quantization.h defines. `range` is the zero point
 * and the two bounds.
 *
 * That shifts the 64-bit product of the sum and the multiplier's mantissa, and GPUs emulate such
 * arithmetic. Here four short products give its bits from the 25th on. Where lower ones count, the
 * sum is shifted up first; one that has no room for that would saturate anyway. */
INLINE int4 requantize(int4 sums, float4 multipliers, int4 range)
{
    int4 bits = as_int4(multipliers), shifts = 124 - (bits >> 23);
    int4 upper = ((bits >> 12) & 0x7ff) | 0x800, lower = bits & 0xfff;
    int4 up = max(-shifts, (int4)0), most = (int4)INT_MAX >> up;
    sums = clamp(sums, -most - 1, most) << up;
    int4 high = sums >> 16, low = sums & 0xffff;
    int4 middle = mad24(high, lower, mad24(low, upper, mul24(low, lower) >> 12) >> 4);
    int4 doubled = mad24(high, upper * 8, middle >> 9) >> max(shifts, (int4)0);
    return clamp((doubled + (2 * range.s0 + 1)) >> 1, range.s1111, range.s2222);
}

#ifdef HAS_FMA
/* The same in half the instructions, for bytes whose bounds differ and multipliers from 2^-15 on,
 * with which a sum that a float does not hold exactly saturates. The rounded product tells the two
 * candidates, and the sign of an fma, which is always exact, decides between them. */
INLINE int4 requantize_coarsely(int4 sums, float4 multipliers, int4 range)
{
    float4 exact = convert_float4(sums), zero_point = range.s0;
    float4 lower = fma(exact, multipliers, zero_point);
    lower = floor(fmin(fmax(lower, (float)range.s1), (float)(range.s2 - 1)));
    return convert_int4(lower) - (fma(exact, multipliers, (zero_point - 0.5f) - lower) >= 0);
}
#else
#define requantize_coarsely requantize
#endif

INLINE int4 add_wrapping(int4 a, int4 b)
{
    return as_int4(as_uint4(a) + as_uint4(b));
}
