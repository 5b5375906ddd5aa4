#include "backends/cpu/elementwise_simd.h"
#include "simd/maths.h"

#define ACTIVATION(name, expression)                                                               \
    AC_ELEMENTWISE_KERNEL_WITH(name, vf32, 1, ac_activation, expression)
#define SHORT_ACTIVATION(name, expression)                                                         \
    AC_SHORT_ELEMENTWISE_KERNEL(name, vf32, 1, ac_activation, expression)
#define A f32_splat(p.a)
#define B f32_splat(p.b)
#define ZERO f32_splat(0)
#define ONE f32_splat(1)

SIMD_INLINE vf32 where_negative(vf32 x, vf32 negative)
{
    return f32_select(f32_less(x, ZERO), negative, x);
}

SIMD_INLINE vf32 ramp(vf32 x, float slope, float offset)
{
    return f32_clamp(f32_fma(f32_splat(offset), f32_splat(slope), x), ZERO, ONE);
}

/* x times the logistic function of -exponent. */
SIMD_INLINE vf32 times_logistic(vf32 x, vf32 exponent)
{
    return f32_divide(x, f32_one_plus_exp(exponent));
}

/* Working from the tail of the distribution avoids the cancellation in 1 + erf(x). */
SIMD_INLINE vf32 gelu_of(vf32 x)
{
    vf32 size = f32_min(f32_splat(64), f32_abs(x));
    return f32_subtract(f32_max(ZERO, x), f32_multiply(size, f32_normal_tail(size)));
}

/* (1 + tanh u) / 2 is the logistic function of 2 u. */
SIMD_INLINE vf32 gelu_tanh_of(vf32 x)
{
    vf32 slope = f32_fma(f32_splat(-1.59576912f), f32_splat(-0.0713548163f), f32_multiply(x, x));
    return times_logistic(x, f32_multiply(x, slope));
}

/* tanh(log(1 + e)) is n / (n + 2), where n is e (e + 2). */
SIMD_INLINE vf32 mish_of(vf32 x)
{
    vf32 two = f32_splat(2), e = f32_exp(f32_min(f32_splat(20), x));
    vf32 n = f32_multiply(e, f32_add(e, two));
    return f32_multiply(x, f32_divide(n, f32_add(n, two)));
}

ACTIVATION(identity, x)
SHORT_ACTIVATION(relu, f32_max(ZERO, x))
SHORT_ACTIVATION(clamp, f32_clamp(x, A, B))
SHORT_ACTIVATION(leaky_relu, where_negative(x, f32_multiply(A, x)))
ACTIVATION(logistic, f32_logistic(x))
ACTIVATION(scaled_tanh, f32_multiply(A, f32_tanh(f32_multiply(B, x))))
SHORT_ACTIVATION(linear, f32_fma(B, A, x))
ACTIVATION(soft_relu,
           f32_add(f32_max(ZERO, x), f32_log1p(f32_exp_of_negative(f32_negate(f32_abs(x))))))
ACTIVATION(elu, where_negative(x, f32_multiply(A, f32_expm1(x))))
ACTIVATION(absolute, f32_abs(x))
ACTIVATION(square, f32_multiply(x, x))
ACTIVATION(square_root, f32_sqrt(x))
ACTIVATION(gelu, gelu_of(x))
ACTIVATION(gelu_tanh, gelu_tanh_of(x))
ACTIVATION(silu, times_logistic(x, f32_multiply(f32_splat(-p.a), x)))
SHORT_ACTIVATION(hard_swish, f32_multiply(x, ramp(x, 1.f / 6, 0.5f)))
ACTIVATION(hard_sigmoid, ramp(x, p.a, p.b))
ACTIVATION(selu, f32_multiply(B, where_negative(x, f32_multiply(A, f32_expm1(x)))))
ACTIVATION(celu, where_negative(x, f32_multiply(A, f32_expm1(f32_divide(x, A)))))
ACTIVATION(softsign, f32_divide(x, f32_add(ONE, f32_abs(x))))
ACTIVATION(mish, mish_of(x))
ACTIVATION(thresholded_relu, f32_select(f32_less_equal(x, A), ZERO, x))

const ac_activation_kernels AC_SIMD(ac_activations) = {{
    [AC_ACTIVATION_NONE] = identity,
    [AC_ACTIVATION_RELU] = relu,
    [AC_ACTIVATION_CLAMP] = clamp,
    [AC_ACTIVATION_LEAKY_RELU] = leaky_relu,
    [AC_ACTIVATION_LOGISTIC] = logistic,
    [AC_ACTIVATION_TANH] = scaled_tanh,
    [AC_ACTIVATION_LINEAR] = linear,
    [AC_ACTIVATION_SOFT_RELU] = soft_relu,
    [AC_ACTIVATION_ELU] = elu,
    [AC_ACTIVATION_ABS] = absolute,
    [AC_ACTIVATION_SQUARE] = square,
    [AC_ACTIVATION_SQRT] = square_root,
    [AC_ACTIVATION_GELU] = gelu,
    [AC_ACTIVATION_GELU_TANH] = gelu_tanh,
    [AC_ACTIVATION_SILU] = silu,
    [AC_ACTIVATION_HARD_SWISH] = hard_swish,
    [AC_ACTIVATION_HARD_SIGMOID] = hard_sigmoid,
    [AC_ACTIVATION_SELU] = selu,
    [AC_ACTIVATION_CELU] = celu,
    [AC_ACTIVATION_SOFTSIGN] = softsign,
    [AC_ACTIVATION_MISH] = mish,
    [AC_ACTIVATION_THRESHOLDED_RELU] = thresholded_relu,
}};
