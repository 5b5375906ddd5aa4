/* Arithmetic, comparisons and logic on integers of any type. `ints` is as in arithmetic.cl. */
#include "any_type.cl"
#include "arithmetic_common.cl"

/* A product, which remembers whether its magnitude ever left 64 bits. */
INLINE ulong times(ulong a, ulong b, bool *overflows)
{
    *overflows |= mul_hi(a, b) != 0;
    return a * b;
}

INLINE ulong power(ulong base, ulong exponent, bool *overflows)
{
    ulong result = 1;
    for (int bit = 63 - clz(exponent); bit >= 0; bit--)
        result = times(times(result, result, overflows), exponent >> bit & 1 ? base : 1, overflows);
    return result;
}

/* The operations that work on magnitudes, and then put the sign back. */
INLINE long product_or_quotient(long x, long y, bool is_unsigned, int4 ints)
{
    bool x_negative = !is_unsigned && x < 0, y_negative = !is_unsigned && y < 0;
    bool negative = x_negative != y_negative, overflows = false;
    ulong a = x_negative ? abs(x) : x, b = y_negative ? abs(y) : y, size;
    if (ints.s0 == POWER) {
        size = y_negative ? a == 1 : power(a, b, &overflows);
        negative = x_negative && b & 1;
    } else if (ints.s0 == SQUARED_DIFF) {
        size = is_unsigned ? abs_diff(a, b) : negative ? a + b : max(a, b) - min(a, b);
        size = times(size, size, &overflows);
        negative = false;
    } else if (ints.s0 == MULTIPLY || ints.s0 == PRELU) {
        size = times(a, b, &overflows);
        size = ints.s2 == 255 ? (size + 127) / 255 : size >> ints.s3;
    } else if (b == 0) {
        return 0;
    } else if (ints.s0 == DIVIDE) {
        size = a / b;
    } else {
        size = a % b;
        size = ints.s0 == MOD && negative && size ? b - size : size;
        negative = ints.s0 == MOD ? y_negative : x_negative;
    }
    ulong limit = is_unsigned ? ULONG_MAX : (ulong)LONG_MAX + negative;
    size = ints.s1 && (overflows || size > limit) ? limit : size;
    return negative ? -size : size;
}

INLINE long combine(long x, long y, bool is_unsigned, int4 ints)
{
    ulong a = x, b = y;
    bool is_greater = is_unsigned ? a > b : x > y;
    ulong sign = !is_unsigned && x < 0 ? ULONG_MAX : 0;
    switch (ints.s0) {
    case ADD: return !ints.s1 ? a + b : is_unsigned ? add_sat(a, b) : add_sat(x, y);
    case SUBTRACT: return !ints.s1 ? a - b : is_unsigned ? sub_sat(a, b) : sub_sat(x, y);
    case MINIMUM: return is_greater ? y : x;
    case MAXIMUM: return is_greater ? x : y;
    case SHIFT_LEFT: return b < 64 ? a << b : 0;
    case SHIFT_RIGHT: return b < 64 ? (a ^ sign) >> b ^ sign : sign;
    case EQUAL: return x == y;
    case NOT_EQUAL: return x != y;
    case GREATER: return is_greater;
    case GREATER_EQUAL: return is_greater || x == y;
    case AND: return x && y;
    case OR: return x || y;
    case XOR: return !x != !y;
    case NOT: return !x;
    default: return ints.s0 == PRELU && !sign ? x : product_or_quotient(x, y, is_unsigned, ints);
    }
}

EACH_VALUE(integers)
{
    bool is_unsigned = at->x_type == TYPE_U64;
    long y = at->ints.s0 == NOT ? 0 : load_integer(at->y, at->y_type);
    long result = combine(load_integer(at->x, at->x_type), y, is_unsigned, at->ints);
    store_integer(at->dst, at->dst_type,
                  at->ints.s1 ? saturated(result, is_unsigned, at->dst_type) : result);
}

EACH_VALUE(mixed_power)
{
    float4 result = raised(load_float(at->x, at->x_type), load_as_float(at->y, at->y_type));
    store_float(at->dst, at->dst_type, activate(result, at->activation).s0);
}
