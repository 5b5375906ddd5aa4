#include "backends/cpu/elementwise_simd.h"
#include "ops/math/arithmetic/arithmetic.h"
#include "simd/maths.h"

#define KERNEL(name, vector, expression)                                                           \
    AC_ELEMENTWISE_KERNEL_WITH(name, vector, 2, ac_arithmetic_task, expression)
#define SHORT_KERNEL(name, vector, expression)                                                     \
    AC_SHORT_ELEMENTWISE_KERNEL(name, vector, 2, ac_arithmetic_task, expression)

/* f32_min() and f32_max() may drop a NaN in their first argument. */
SIMD_INLINE vf32 unless_nan(vf32 x, vf32 result)
{
    return f32_select(f32_equal(x, x), result, x);
}

SIMD_INLINE vf32 squared(vf32 x)
{
    return f32_multiply(x, x);
}

/* Networks mostly raise to the second power. */
SIMD_INLINE vf32 raised(vf32 x, vf32 y)
{
    if (!simd_any((vu8)y ^ (vu8)f32_splat(2)))
        return squared(x);
    return f32_pow(x, y);
}

/* An exact remainder takes a loop of its own for each value. */
static vf32 remainder_of(vf32 x, vf32 y)
{
    for (int i = 0; i < F32_LANES; i++)
        x[i] = fmodf(x[i], y[i]);
    return x;
}

SIMD_INLINE vf32 with_sign_of_divisor(vf32 rest, vf32 y)
{
    vs32 is_opposite = (((vs32)rest ^ (vs32)y) < 0) & ~f32_equal(rest, f32_splat(0));
    return f32_with_sign(f32_abs(f32_select(is_opposite, f32_add(rest, y), rest)), y);
}

SHORT_KERNEL(add_f32, vf32, f32_add(x, y))
SHORT_KERNEL(subtract_f32, vf32, f32_subtract(x, y))
SHORT_KERNEL(multiply_f32, vf32, f32_multiply(f32_multiply(x, y), f32_splat(p.scale)))
KERNEL(divide_f32, vf32, f32_divide(x, y))
KERNEL(minimum_f32, vf32, unless_nan(x, f32_min(x, y)))
KERNEL(maximum_f32, vf32, unless_nan(x, f32_max(x, y)))
KERNEL(power_f32, vf32, raised(x, y))
KERNEL(squared_diff_f32, vf32, squared(f32_subtract(x, y)))
KERNEL(mod_f32, vf32, with_sign_of_divisor(remainder_of(x, y), y))
KERNEL(fmod_f32, vf32, remainder_of(x, y))
SHORT_KERNEL(prelu_f32, vf32, f32_select(f32_less(x, f32_splat(0)), f32_multiply(x, y), x))
KERNEL(equal_f32, vf32, f32_equal(x, y))
KERNEL(not_equal_f32, vf32, ~f32_equal(x, y))
KERNEL(greater_f32, vf32, f32_less(y, x))
KERNEL(greater_equal_f32, vf32, f32_less_equal(y, x))

SIMD_INLINE vu32 scaled(vu32 product, ac_arithmetic_task task)
{
    if (task.divisor == 1)
        return product;
    vu32 sign = (vu32)((vs32)product >> 31), magnitude = (product ^ sign) - sign;
    magnitude = task.divisor == 255 ? (magnitude + 127) / 255 : magnitude >> task.shift;
    return (magnitude ^ sign) - sign;
}

/* Unsigned lanes wrap without undefined behaviour. */
KERNEL(add_s32, vu32, x + y)
KERNEL(subtract_s32, vu32, x - y)
KERNEL(multiply_s32, vu32, scaled((x * y), p))
KERNEL(minimum_s32, vs32, s32_min(x, y))
KERNEL(maximum_s32, vs32, s32_max(x, y))
KERNEL(squared_diff_s32, vu32, (x - y) * (x - y))
KERNEL(shift_left_s32, vu32, (x << (y & 31)) & (vu32)(y < 32))
KERNEL(shift_right_s32, vs32, x >> s32_select((vu32)y < 32, y, s32_splat(31)))
KERNEL(prelu_s32, vu32, u32_select((vs32)x < 0, (x * y), x))
KERNEL(equal_s32, vs32, x == y)
KERNEL(not_equal_s32, vs32, x != y)
KERNEL(greater_s32, vs32, x > y)
KERNEL(greater_equal_s32, vs32, x >= y)

KERNEL(add_s16, vu16, x + y)
KERNEL(add_saturated_s16, vs16, s16_add_saturated(x, y))
KERNEL(subtract_s16, vu16, x - y)
KERNEL(subtract_saturated_s16, vs16, s16_subtract_saturated(x, y))
KERNEL(minimum_s16, vs16, s16_min(x, y))
KERNEL(maximum_s16, vs16, s16_max(x, y))

/* The scaled product of two bytes, as a value that narrows to the right one. */
SIMD_INLINE vs16 byte_product(vu16 x, vu16 y, ac_arithmetic_task task)
{
    vu16 product = x * y;
    if (task.divisor == 255)
        return (vs16)((product + 128 + ((product + 128) >> 8)) >> 8);
    product >>= task.shift;
    return ((vs16)product | (task.saturate ? product > 255 : s16_splat(0))) & 255;
}

KERNEL(add_u8, vu8, x + y)
KERNEL(add_saturated_u8, vu8, u8_add_saturated(x, y))
KERNEL(subtract_u8, vu8, x - y)
KERNEL(subtract_saturated_u8, vu8, u8_subtract_saturated(x, y))
KERNEL(multiply_u8, vu8,
       u8_narrow(byte_product(u8_widen_low(x), u8_widen_low(y), p),
                 byte_product(u8_widen_high(x), u8_widen_high(y), p)))
KERNEL(minimum_u8, vu8, u8_min(x, y))
KERNEL(maximum_u8, vu8, u8_max(x, y))
KERNEL(equal_u8, vu8, (x == y) & 1)
KERNEL(not_equal_u8, vu8, (x != y) & 1)
KERNEL(greater_u8, vu8, (x > y) & 1)
KERNEL(greater_equal_u8, vu8, (x >= y) & 1)
KERNEL(and_u8, vu8, (u8_min(x, y) != 0) & 1)
KERNEL(or_u8, vu8, ((x | y) != 0) & 1)
KERNEL(xor_u8, vu8, ((x == 0) ^ (y == 0)) & 1)
AC_ELEMENTWISE_KERNEL(not_u8, vu8, 1, (x == 0) & 1)

const ac_arithmetic_kernel_table AC_SIMD(ac_arithmetic_table) = {
    [AC_ADD] = {add_f32, add_s32, {add_s16, add_saturated_s16}, {add_u8, add_saturated_u8}},
    [AC_SUBTRACT] = {subtract_f32,
                     subtract_s32,
                     {subtract_s16, subtract_saturated_s16},
                     {subtract_u8, subtract_saturated_u8}},
    [AC_MULTIPLY] = {multiply_f32, multiply_s32, .u8 = {multiply_u8, multiply_u8}},
    [AC_DIVIDE] = {.f32 = divide_f32},
    [AC_MINIMUM] = {minimum_f32, minimum_s32, {minimum_s16, minimum_s16}, {minimum_u8, minimum_u8}},
    [AC_MAXIMUM] = {maximum_f32, maximum_s32, {maximum_s16, maximum_s16}, {maximum_u8, maximum_u8}},
    [AC_POWER] = {.f32 = power_f32},
    [AC_SQUARED_DIFF] = {.f32 = squared_diff_f32, .s32 = squared_diff_s32},
    [AC_MOD] = {.f32 = mod_f32},
    [AC_FMOD] = {.f32 = fmod_f32},
    [AC_SHIFT_LEFT] = {.s32 = shift_left_s32},
    [AC_SHIFT_RIGHT] = {.s32 = shift_right_s32},
    [AC_PRELU] = {.f32 = prelu_f32, .s32 = prelu_s32},
    [AC_EQUAL] = {equal_f32, equal_s32, .u8 = {equal_u8}},
    [AC_NOT_EQUAL] = {not_equal_f32, not_equal_s32, .u8 = {not_equal_u8}},
    [AC_GREATER] = {greater_f32, greater_s32, .u8 = {greater_u8}},
    [AC_GREATER_EQUAL] = {greater_equal_f32, greater_equal_s32, .u8 = {greater_equal_u8}},
    [AC_AND] = {.u8 = {and_u8}},
    [AC_OR] = {.u8 = {or_u8}},
    [AC_XOR] = {.u8 = {xor_u8}},
    [AC_NOT] = {.u8 = {not_u8}},
};
