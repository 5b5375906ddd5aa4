/* `floats` is the two factors and the two zero points. `ints` is dst's zero point and bounds, and
 * the combination or the shift. */
#include "elementwise.cl"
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

INLINE int4 add_fixed(int4 x, int4 y, int4 constants, int4 range)
{
    int4 sums = (x - constants.s2) * constants.s0 + (y - constants.s3) * constants.s1;
    return clamp(((sums + (1 << (range.s3 - 1))) >> range.s3) + range.s0, range.s1111, range.s2222);
}

ELEMENTWISE(combine, round_to_range(combined(ints.s3, convert_float4(x) - floats.s2,
                                             convert_float4(y) - floats.s3, floats.s0, floats.s1),
                                    ints))
ELEMENTWISE(fixed_sum, add_fixed(convert_int4(x), convert_int4(y), convert_int4(floats), ints))
