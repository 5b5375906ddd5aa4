/* The activations, for any kernel to apply before it stores. The host passes ac_cl_fuse(). */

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
INLINE float4 bounded(float4 x, float low, float high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

/* Out of line, so that an unrolled tile holds one copy of it. The curves share their calls of the
 * maths library, which is most of the time that a program takes to build. */
__attribute__((noinline)) static float4 activate_curve(float4 x, int kind, float a, float b)
{
    float4 power = -x;
    switch (kind) {
    case ACTIVATION_LEAKY_RELU: return x < 0 ? a * x : x;
    case ACTIVATION_LINEAR: return fma(a, x, b);
    case ACTIVATION_ABS: return fabs(x);
    case ACTIVATION_SQUARE: return x * x;
    case ACTIVATION_SQRT: return sqrt(x);
    case ACTIVATION_HARD_SWISH: return x * bounded(x * (1.f / 6) + 0.5f, 0, 1);
    case ACTIVATION_HARD_SIGMOID: return bounded(a * x + b, 0, 1);
    case ACTIVATION_SOFTSIGN: return x / (1 + fabs(x));
    case ACTIVATION_THRESHOLDED_RELU: return x <= a ? 0 : x;
    case ACTIVATION_TANH: return a * tanh(b * x);
    case ACTIVATION_GELU: return 0.5f * x * erfc(-M_SQRT1_2_F * x);
    case ACTIVATION_ELU:
    case ACTIVATION_SELU:
    case ACTIVATION_CELU:
        x = x < 0 ? a * expm1(kind == ACTIVATION_CELU ? x / a : x) : x;
        return kind == ACTIVATION_SELU ? b * x : x;
    case ACTIVATION_SILU: power = -a * x; break;
    case ACTIVATION_GELU_TANH: power = -x * (1.59576912f + 0.0713548163f * x * x); break;
    case ACTIVATION_SOFT_RELU: power = -fabs(x); break;
    case ACTIVATION_MISH: power = fmin(x, 20); break;
    }
    float4 e = exp(power);
    if (kind == ACTIVATION_SOFT_RELU)
        return fmax(x, 0) + log1p(e);
    if (kind == ACTIVATION_MISH)
        return x * (e * (e + 2) / (e * (e + 2) + 2));
    return (kind == ACTIVATION_LOGISTIC ? (float4)1 : x) / (1 + e);
}

INLINE float4 activate(float4 x, ACTIVATION)
{
    if (activation.kind != ACTIVATION_CLAMP)
        return activate_curve(x, activation.kind, activation.a, activation.b);
    return bounded(x, activation.a, activation.b);
}
