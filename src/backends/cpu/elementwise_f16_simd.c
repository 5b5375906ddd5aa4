#include "backends/cpu/elementwise_simd.h"
#include "backends/cpu/f16.h"
#include "simd/f16.h"

#define ZERO f16_splat(0)
#define ONE f16_splat(1)

SIMD_INLINE vf16 ramp(vf16 x, float slope, float offset)
{
    return f16_clamp(f16_fma(f16_splat(offset), f16_splat(slope), x), ZERO, ONE);
}

/* e^-z for z >= 0, as 2^n times a cubic. The power goes in two steps, to reach the subnormals. */
SIMD_INLINE vf16 exp_of_minus(vf16 z)
{
    vf16 x = -vminq_f16(z, f16_splat(17.25f)), n = vrndnq_f16(x * f16_splat(1.442695f));
    vf16 rest = f16_fma(f16_fma(x, n, f16_splat(-0x1.63p-1f)), n, f16_splat(2.121944e-4f));
    vf16 curve = f16_fma(f16_splat(0.5039f), f16_splat(1.f / 6), rest);
    curve = f16_fma(ONE, f16_fma(ONE, curve, rest), rest);
    vf16 raised = (vf16)(((vs16)vcvtq_s16_f16(n) + 15 + 10) << 10); /* 0 for the least n */
    return curve * raised * f16_splat(0x1p-10f);
}

SIMD_INLINE vf16 logistic_of(vf16 x)
{
    vf16 e = exp_of_minus(vabsq_f16(x)), tail = e / (ONE + e);
    return vbslq_f16(vcltzq_f16(x), tail, ONE - tail);
}

#define ACTIVATION(name, expression)                                                               \
    AC_ELEMENTWISE_KERNEL_WITH(name, vf16, 1, ac_activation, expression)
#define SHORT_ACTIVATION(name, expression)                                                         \
    AC_SHORT_ELEMENTWISE_KERNEL(name, vf16, 1, ac_activation, expression)

SHORT_ACTIVATION(relu, vmaxq_f16(ZERO, x))
SHORT_ACTIVATION(clamp, f16_clamp(x, f16_splat(p.a), f16_splat(p.b)))
SHORT_ACTIVATION(leaky_relu, vbslq_f16(vcltzq_f16(x), f16_splat(p.a) * x, x))
ACTIVATION(logistic, logistic_of(x))
ACTIVATION(silu, logistic_of(f16_splat(p.a) * x) * x)
SHORT_ACTIVATION(hard_swish, ramp(x, 1.f / 6, 0.5f) * x)
ACTIVATION(hard_sigmoid, ramp(x, p.a, p.b))

#define ARITHMETIC(name, expression)                                                               \
    AC_ELEMENTWISE_KERNEL_WITH(name, vf16, 2, ac_f16_bounds,                                       \
                               f16_clamp(expression, f16_splat(p.low), f16_splat(p.high)))
#define SHORT_ARITHMETIC(name, expression)                                                         \
    AC_SHORT_ELEMENTWISE_KERNEL(name, vf16, 2, ac_f16_bounds,                                      \
                                f16_clamp(expression, f16_splat(p.low), f16_splat(p.high)))

SHORT_ARITHMETIC(add, x + y)
ARITHMETIC(subtract, x - y)
SHORT_ARITHMETIC(multiply, (x * y))
ARITHMETIC(minimum, vminq_f16(x, y))
ARITHMETIC(maximum, vmaxq_f16(x, y))

const ac_f16_elementwise_kernels AC_SIMD(ac_f16_elementwise) = {
    {
        [AC_ACTIVATION_RELU] = relu,
        [AC_ACTIVATION_CLAMP] = clamp,
        [AC_ACTIVATION_LEAKY_RELU] = leaky_relu,
        [AC_ACTIVATION_LOGISTIC] = logistic,
        [AC_ACTIVATION_SILU] = silu,
        [AC_ACTIVATION_HARD_SWISH] = hard_swish,
        [AC_ACTIVATION_HARD_SIGMOID] = hard_sigmoid,
    },
    add,
    subtract,
    multiply,
    minimum,
    maximum,
};
