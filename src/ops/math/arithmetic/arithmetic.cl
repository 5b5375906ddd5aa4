/* Arithmetic on floats, and on images of U8 and S16. MODE is the operation. So is ints.s0, followed
 * by whether it saturates, the divisor and its shift, and floats.s0 is the scale. */
#include "arithmetic_common.cl"
#include "elementwise.cl"

#if !IS_FLOAT(X_TYPE)
INLINE VECTOR(DST_TYPE, 4) pixel_result(int4 x, int4 y, int operation, int4 ints)
{
    int4 exact;
    switch (operation) {
    case ADD: exact = x + y; break;
    case SUBTRACT: exact = x - y; break;
    default:
        exact = convert_int4(abs(x * y));
        exact = ints.s2 == 255 ? (exact + 127) / 255 : exact >> ints.s3;
        exact = (x ^ y) < 0 ? -exact : exact;
    }
    return narrowed(exact, ints.s1);
}

ELEMENTWISE(pixels, pixel_result(convert_int4(x), convert_int4(y), MODE, ints))

#elif !IS_FLOAT(DST_TYPE)
INLINE int4 holds(float4 x, float4 y, int operation)
{
    switch (operation) {
    case EQUAL: return x == y;
    case NOT_EQUAL: return x != y;
    case GREATER: return x > y;
    default: return x >= y;
    }
}

/* Oclgrind makes 255 of a comparison that is masked with 1. */
ELEMENTWISE(compare, select((int4)0, (int4)1, holds(x, y, MODE)))

#else
INLINE float4 light_result(float4 x, float4 y, int operation, float scale)
{
    switch (operation) {
    case ADD: return x + y;
    case SUBTRACT: return x - y;
    case MULTIPLY: return x * y * scale;
    case DIVIDE: return x / y;
    case MINIMUM: return x < y || isnan(x) ? x : y;
    case MAXIMUM: return x > y || isnan(x) ? x : y;
    case SQUARED_DIFF: return (x - y) * (x - y);
    default: return x < 0 ? x * y : x;
    }
}

INLINE float4 heavy_result(float4 x, float4 y, int operation)
{
    if (operation == POWER)
        return raised(x, y);
    float4 rest = fmod(x, y);
    if (operation == FMOD)
        return rest;
    return copysign(rest != 0 && signbit(rest) != signbit(y) ? rest + y : rest, y);
}

/* Apart, so that an addition does not reserve the registers of a power. */
ELEMENTWISE(light, activate(light_result(x, y, MODE, floats.s0), activation))
ELEMENTWISE(heavy, activate(heavy_result(x, y, MODE), activation))
#endif
