/* The activations, for any kernel to apply before it stores. The host passes ac_cl_fuse(), which
 * on a mobile GPU also fixes the kind as CURVE: all the kinds together are thousands of
 * instructions, and their registers. */

/* ac_activation_kind. Those that are only bounds all arrive as a clamp. */
enum {
    ACTIVATION_CLAMP = 2,
    ACTIVATION_LEAKY_RELU = 3,
    ACTIVATION_LOGISTIC = 4,
    ACTIVATION_TANH = 5,
    ACTIVATION_LINEAR = 6,
    ACTIVATION_SOFT_RELU = 7,
    ACTIVATION_ELU = 8,
    ACTIVATION_ABS = 9,
    ACTIVATION_SQUARE = 10,
    ACTIVATION_SQRT = 11,
    ACTIVATION_GELU = 12,
    ACTIVATION_GELU_TANH = 13,
    ACTIVATION_SILU = 14,
    ACTIVATION_HARD_SWISH = 15,
    ACTIVATION_HARD_SIGMOID = 16,
    ACTIVATION_SELU = 17,
    ACTIVATION_CELU = 18,
    ACTIVATION_SOFTSIGN = 19,
    ACTIVATION_MISH = 20,
    ACTIVATION_THRESHOLDED_RELU = 21,
};

typedef struct {
    int kind;
    float a, b;
} activation_params;

#define ACTIVATION activation_params activation

/* Unlike clamp(), this keeps NaN. */
INLINE float bounded_lane(float x, float low, float high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

/* Mesa takes four instructions for each lane of a choice between vectors, and one for a scalar. */
INLINE float4 bounded(float4 x, float low, float high)
{
    return (float4)(bounded_lane(x.s0, low, high), bounded_lane(x.s1, low, high),
                    bounded_lane(x.s2, low, high), bounded_lane(x.s3, low, high));
}

/* As on the CPU, from a fit of the normal distribution's tail. Mesa's erfc() spills. */
INLINE float4 gelu(float4 x)
{
    float4 size = fmin(fabs(x), 64), t = fmin(size, 5.5f);
    float4 slope = mad(mad(6.46733042e-06f, t, -3.6183792e-05f), t, -0.000479466369f);
    slope = mad(mad(slope, t, 0.00747754797f), t, -0.0527529381f);
    slope = mad(mad(slope, t, -0.459136248f), t, -1.15111172f);
    return bounded(x, 0, INFINITY) - size * exp2(mad(size, slope, -1));
}

/* With every kind it is out of line, so that an unrolled tile holds one copy of it. The curves
 * share their calls of the maths library, which is most of the time that a program takes to build.
 */
#ifdef CURVE
INLINE
#else
#define CURVE activation.kind
__attribute__((noinline)) static
#endif
float4 activate_curve(float4 x, ACTIVATION)
{
    float a = activation.a, b = activation.b;
    float4 power = -x;
    switch (CURVE) {
    case ACTIVATION_LEAKY_RELU: return x < 0 ? a * x : x;
#ifdef HAS_FMA
    case ACTIVATION_LINEAR: return fma(a, x, b);
#else
    case ACTIVATION_LINEAR: return mad(a, x, b);
#endif
    case ACTIVATION_ABS: return fabs(x);
    case ACTIVATION_SQUARE: return x * x;
    case ACTIVATION_SQRT: return sqrt(x);
    case ACTIVATION_HARD_SWISH: return x * bounded(x * (1.f / 6) + 0.5f, 0, 1);
    case ACTIVATION_HARD_SIGMOID: return bounded(a * x + b, 0, 1);
    case ACTIVATION_SOFTSIGN: return x / (1 + fabs(x));
    case ACTIVATION_THRESHOLDED_RELU: return x <= a ? 0 : x;
    case ACTIVATION_TANH: return a * tanh(b * x);
    case ACTIVATION_GELU: return gelu(x);
    case ACTIVATION_ELU:
    case ACTIVATION_SELU:
    case ACTIVATION_CELU:
        x = x < 0 ? a * expm1(CURVE == ACTIVATION_CELU ? x / a : x) : x;
        return CURVE == ACTIVATION_SELU ? b * x : x;
    case ACTIVATION_SILU: power = -a * x; break;
    case ACTIVATION_GELU_TANH: power = -x * (1.59576912f + 0.0713548163f * x * x); break;
    case ACTIVATION_SOFT_RELU: power = -fabs(x); break;
    case ACTIVATION_MISH: power = fmin(x, 20); break;
    default: break;
    }
    float4 e = exp(power);
    if (CURVE == ACTIVATION_SOFT_RELU)
        return fmax(x, 0) + log1p(e);
    if (CURVE == ACTIVATION_MISH)
        return x * (e * (e + 2) / (e * (e + 2) + 2));
    return (CURVE == ACTIVATION_LOGISTIC ? (float4)1 : x) / (1 + e);
}

INLINE float4 activate(float4 x, ACTIVATION)
{
    if (CURVE != ACTIVATION_CLAMP)
        return activate_curve(x, activation);
    return bounded(x, activation.a, activation.b);
}
