#include "backends/cpu/elementwise_simd.h"
#include "simd/maths.h"

#define ACTIVATION(name, expression)                                                               \
    AC_ELEMENTWISE_KERNEL_WITH(name, vf32, 1, ac_activation, expression)
#define A f32_splat(p.a)
#define B f32_splat(p.b)
#define ZERO f32_splat(0)

ACTIVATION(identity, x)
ACTIVATION(relu, f32_max(ZERO, x))
ACTIVATION(clamp, f32_clamp(x, A, B))
ACTIVATION(leaky_relu, f32_select(f32_less(x, ZERO), f32_multiply(A, x), x))
ACTIVATION(logistic, f32_logistic(x))
ACTIVATION(scaled_tanh, f32_multiply(A, f32_tanh(f32_multiply(B, x))))
ACTIVATION(linear, f32_fma(B, A, x))

const ac_activation_kernels AC_SIMD(ac_activations) = {{
    [AC_ACTIVATION_NONE] = identity,
    [AC_ACTIVATION_RELU] = relu,
    [AC_ACTIVATION_CLAMP] = clamp,
    [AC_ACTIVATION_LEAKY_RELU] = leaky_relu,
    [AC_ACTIVATION_LOGISTIC] = logistic,
    [AC_ACTIVATION_TANH] = scaled_tanh,
    [AC_ACTIVATION_LINEAR] = linear,
}};
