#include "elementwise.cl"

/* Some drivers' abs() is undefined for INT_MIN. */
INLINE uint4 size_of(VECTOR(X_TYPE, 4) value)
{
    uint4 bits = as_uint4(convert_int4(value));
    return min(bits, -bits);
}

/* The estimate r is right if r^2 - r < x^2 + y^2 <= r^2 + r, and otherwise one off. */
INLINE uint4 rounded_length(uint4 x, uint4 y)
{
    float4 a = convert_float4(x), b = convert_float4(y);
    uint4 r = convert_uint4_sat_rte(sqrt(a * a + b * b));
    int4 excess = as_int4(x * x + y * y - r * r), limit = convert_int4_sat(r);
    return select(select(r, sub_sat(r, (uint4)1), excess <= -limit), r + 1, excess > limit);
}

/* From 0 up to 2. */
INLINE float4 half_turns(float4 x, float4 y)
{
    float4 angle = atan2pi(y, x);
    return select(angle, angle + 2, y < 0);
}

INLINE float4 folded_half_turns(float4 x, float4 y)
{
    return half_turns(select(x, 0 - x, y < 0), fabs(y));
}

ELEMENTWISE(norm_l1, SATURATE(DST_TYPE, 4, add_sat(size_of(x), size_of(y))))
ELEMENTWISE(norm_l2, SATURATE(DST_TYPE, 4, rounded_length(size_of(x), size_of(y))))
ELEMENTWISE(signed_phase,
            convert_int4_rte(128 * half_turns(convert_float4(x), convert_float4(y))) & 255)
ELEMENTWISE(unsigned_phase,
            convert_int4_rte(180 * folded_half_turns(convert_float4(x), convert_float4(y))))
