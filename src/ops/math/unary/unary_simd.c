#include "backends/cpu/elementwise_simd.h"
#include "ops/math/unary/unary.h"
#include "simd/trigonometry.h"

#define KERNEL(name, expression) AC_ELEMENTWISE_KERNEL(name, vf32, 1, expression)

KERNEL(abs_f32, f32_abs(x))
KERNEL(neg_f32, f32_negate(x))
KERNEL(sign_f32, f32_select(f32_less(f32_splat(0), f32_abs(x)), f32_with_sign(f32_splat(1), x), x))
KERNEL(floor_f32, f32_floor(x))
KERNEL(ceil_f32, f32_negate(f32_floor(f32_negate(x))))
KERNEL(round_f32, f32_round(x))
KERNEL(reciprocal_f32, f32_divide(f32_splat(1), x))
KERNEL(sqrt_f32, f32_sqrt(x))
KERNEL(rsqrt_f32, f32_divide(f32_splat(1), f32_sqrt(x)))
KERNEL(exp_f32, f32_exp(x))
KERNEL(log_f32, f32_log(x))
KERNEL(erf_f32, f32_erf(x))
KERNEL(sin_f32, f32_sin(x))
KERNEL(cos_f32, f32_cos(x))
KERNEL(tan_f32, f32_tan(x))
KERNEL(asin_f32, f32_asin(x))
KERNEL(acos_f32, f32_acos(x))
KERNEL(atan_f32, f32_atan2(x, f32_splat(1)))
KERNEL(sinh_f32, f32_sinh(x))
KERNEL(cosh_f32, f32_cosh(x))
KERNEL(asinh_f32, f32_asinh(x))
KERNEL(acosh_f32, f32_acosh(x))
KERNEL(atanh_f32, f32_atanh(x))
KERNEL(is_nan_f32, ~f32_equal(x, x))
KERNEL(is_inf_f32, f32_equal(f32_abs(x), f32_splat(INFINITY)))
KERNEL(is_positive_inf_f32, f32_equal(x, f32_splat(INFINITY)))
KERNEL(is_negative_inf_f32, f32_equal(x, f32_splat(-INFINITY)))

AC_ELEMENTWISE_KERNEL(abs_s32, vu32, 1, u32_select((vs32)x < 0, -x, x))
AC_ELEMENTWISE_KERNEL(neg_s32, vu32, 1, -x)
AC_ELEMENTWISE_KERNEL(sign_s32, vs32, 1, (x < 0) - (x > 0))

const ac_unary_kernels AC_SIMD(ac_unary_table) = {
    .f32 =
        {
            [AC_UNARY_ABS] = abs_f32,
            [AC_UNARY_NEG] = neg_f32,
            [AC_UNARY_SIGN] = sign_f32,
            [AC_UNARY_FLOOR] = floor_f32,
            [AC_UNARY_CEIL] = ceil_f32,
            [AC_UNARY_ROUND] = round_f32,
            [AC_UNARY_RECIPROCAL] = reciprocal_f32,
            [AC_UNARY_SQRT] = sqrt_f32,
            [AC_UNARY_RSQRT] = rsqrt_f32,
            [AC_UNARY_EXP] = exp_f32,
            [AC_UNARY_LOG] = log_f32,
            [AC_UNARY_ERF] = erf_f32,
            [AC_UNARY_SIN] = sin_f32,
            [AC_UNARY_COS] = cos_f32,
            [AC_UNARY_TAN] = tan_f32,
            [AC_UNARY_ASIN] = asin_f32,
            [AC_UNARY_ACOS] = acos_f32,
            [AC_UNARY_ATAN] = atan_f32,
            [AC_UNARY_SINH] = sinh_f32,
            [AC_UNARY_COSH] = cosh_f32,
            [AC_UNARY_ASINH] = asinh_f32,
            [AC_UNARY_ACOSH] = acosh_f32,
            [AC_UNARY_ATANH] = atanh_f32,
            [AC_UNARY_IS_NAN] = is_nan_f32,
            [AC_UNARY_IS_INF] = is_inf_f32,
            [AC_UNARY_IS_POSITIVE_INF] = is_positive_inf_f32,
            [AC_UNARY_IS_NEGATIVE_INF] = is_negative_inf_f32,
        },
    .s32 = {[AC_UNARY_ABS] = abs_s32, [AC_UNARY_NEG] = neg_s32, [AC_UNARY_SIGN] = sign_s32},
};
