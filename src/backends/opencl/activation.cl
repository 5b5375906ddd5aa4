/* The activations, for any kernel to apply before it stores. The host passes ac_cl_fuse(). */

/* ac_activation_kind. Those that are only bounds all arrive as a clamp. */
enum {
    ACTIVATION_CLAMP = 2,
    ACTIVATION_LEAKY_RELU = 3,
    ACTIVATION_LOGISTIC = 4,
    ACTIVATION_TANH = 5,
    ACTIVATION_LINEAR = 6,
};

typedef struct {
    int kind;
    float a, b;
} activation_params;

#define ACTIVATION activation_params activation

/* Out of line, so that an unrolled tile holds one copy of it. */
__attribute__((noinline)) static float4 activate_curve(float4 x, int kind, float a, float b)
{
    switch (kind) {
    case ACTIVATION_LEAKY_RELU: return x < 0 ? a * x : x;
    case ACTIVATION_LOGISTIC: return 1 / (1 + exp(-x));
    case ACTIVATION_TANH: return a * tanh(b * x);
    case ACTIVATION_LINEAR: return fma(a, x, b);
    default: return NAN;
    }
}

INLINE float4 activate(float4 x, ACTIVATION)
{
    if (activation.kind != ACTIVATION_CLAMP)
        return activate_curve(x, activation.kind, activation.a, activation.b);
    x = x < activation.a ? activation.a : x; /* unlike clamp(), this keeps NaN */
    return x > activation.b ? activation.b : x;
}
