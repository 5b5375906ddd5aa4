/* An ac_quantized_arithmetic, as ac_cl_combination_of() passes it. `floats` is the two factors and
 * the two zero points. `ints` is dst's zero point and bounds, and the combination or the shift. */
#include "round_to_range.cl"

enum { SUM = 1, PRODUCT, MINIMUM, MAXIMUM, SQUARED_SUM, PRELU }; /* ac_combination */

INLINE float4 combined(int combination, float4 x, float4 y, float m, float n)
{
    float4 sum = x * m + y * n;
    switch (combination) {
    case PRODUCT: return x * y * m;
    case MINIMUM: return fmin(x * m, y * n);
    case MAXIMUM: return fmax(x * m, y * n);
    case SQUARED_SUM: return sum * sum;
    case PRELU: return select(x * m, x * y * n, x < 0);
    default: return sum;
    }
}

INLINE int4 combine_floats(int combination, int4 x, int4 y, float4 floats, int4 ints)
{
    return round_to_range(combined(combination, convert_float4(x) - floats.s2,
                                   convert_float4(y) - floats.s3, floats.s0, floats.s1),
                          ints);
}

INLINE int4 add_fixed(int4 x, int4 y, float4 floats, int4 ints)
{
    int4 constants = convert_int4(floats);
    int4 sums = (x - constants.s2) * constants.s0 + (y - constants.s3) * constants.s1;
    return clamp(((sums + (1 << (ints.s3 - 1))) >> ints.s3) + ints.s0, ints.s1111, ints.s2222);
}
