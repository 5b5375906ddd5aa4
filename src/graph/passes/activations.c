/* Recognises activations that were exported as x times a function of x, times a number. */
#include <arm_compute/functions/unary.h>

#include "graph/passes/rewrite.h"

#include <math.h>

enum { MAX_DEPTH = 4 };

/* Of tensors and numbers, however it is bracketed. */
typedef struct product {
    ac_tensor *factors[2];
    int count;
    float scale;
} product;

static bool is_near(float value, double expected)
{
    return fabs(value - expected) <= 1e-6 * fabs(expected);
}

static void add_factors(const ac_recording *recording, const ac_node *node, int depth,
                        product *result);

static void add_factor(const ac_recording *recording, ac_tensor *factor, int depth, product *result)
{
    const ac_node *node = ac_producer(recording, factor, &ac_op_pixel_wise_multiplication);
    const ac_node *division = ac_producer(recording, factor, &ac_op_arithmetic_division);
    node = division && !isnan(ac_scalar_of(division->inputs[1])) ? division : node;
    float scalar = ac_scalar_of(factor);
    if (!isnan(scalar))
        result->scale *= scalar;
    else if (node && depth > 0 && ac_is_private(recording, factor))
        add_factors(recording, node, depth - 1, result);
    else if (result->count++ < AC_COUNT(result->factors))
        result->factors[result->count - 1] = factor;
}

static void add_factors(const ac_recording *recording, const ac_node *node, int depth,
                        product *result)
{
    add_factor(recording, node->inputs[0], depth, result);
    if (node->op == &ac_op_arithmetic_division)
        result->scale /= ac_scalar_of(node->inputs[1]);
    else
        add_factor(recording, node->inputs[1], depth, result);
}

/* The number that x is multiplied by to give `tensor`, or NaN. */
static float multiple_of(const ac_recording *recording, ac_tensor *tensor, const ac_tensor *x)
{
    product found = {.scale = 1};
    if (tensor)
        add_factor(recording, tensor, 1, &found);
    return found.count == 1 && found.factors[0] == x ? found.scale : NAN;
}

/* What `addend` is added to to give `sum`, or NULL. */
static ac_tensor *without(const ac_recording *recording, const ac_tensor *sum, float addend)
{
    float scalar = NAN;
    ac_tensor *rest =
        ac_beside_scalar(ac_producer(recording, sum, &ac_op_arithmetic_addition), &scalar);
    return scalar == addend ? rest : NULL;
}

static bool is_gelu_factor(const ac_recording *recording, const ac_tensor *x,
                           const ac_tensor *factor)
{
    const ac_node *node = ac_unary_producer(recording, without(recording, factor, 1), AC_UNARY_ERF);
    return node && is_near(multiple_of(recording, node->inputs[0], x), sqrt(0.5));
}

static bool is_softplus_of(const ac_recording *recording, const ac_tensor *tensor,
                           const ac_tensor *x)
{
    const ac_node *node = ac_producer(recording, tensor, &ac_op_activation);
    return node && node->inputs[0] == x &&
           ((const ac_activation *)node->params)->kind == AC_ACTIVATION_SOFT_RELU;
}

/* The activation that is x times factor times scale, or none. */
static ac_activation recognise(const ac_recording *recording, const ac_tensor *x,
                               const ac_tensor *factor, float scale)
{
    if (scale == 0.5f && is_gelu_factor(recording, x, factor))
        return (ac_activation){.kind = AC_ACTIVATION_GELU};
    const ac_node *node = ac_producer(recording, factor, &ac_op_activation);
    if (!node)
        return (ac_activation){0};

    ac_activation inner = *(const ac_activation *)node->params;
    float slope = multiple_of(recording, node->inputs[0], x);
    if (inner.kind == AC_ACTIVATION_LOGISTIC && scale == 1 && isnormal(slope))
        return (ac_activation){AC_ACTIVATION_SILU, .a = slope};
    if (inner.kind == AC_ACTIVATION_HARD_SIGMOID && scale == 1 && slope == 1 &&
        is_near(inner.a, 1.0 / 6) && inner.b == 0.5f)
        return (ac_activation){.kind = AC_ACTIVATION_HARD_SWISH};
    if (inner.kind == AC_ACTIVATION_CLAMP && is_near(scale, 1.0 / 6) && inner.a == 0 &&
        inner.b == 6 && without(recording, node->inputs[0], 3) == x)
        return (ac_activation){.kind = AC_ACTIVATION_HARD_SWISH};
    if (inner.kind == AC_ACTIVATION_TANH && scale == 1 && inner.a == 0 && inner.b == 0 &&
        is_softplus_of(recording, node->inputs[0], x))
        return (ac_activation){.kind = AC_ACTIVATION_MISH};
    return (ac_activation){0};
}

ac_status ac_rewrite_activation(ac_recording *recording, ac_node *node)
{
    if (!ac_node_is(node, &ac_op_pixel_wise_multiplication) &&
        !ac_node_is(node, &ac_op_arithmetic_division))
        return AC_OK;
    product found = {.scale = 1};
    add_factors(recording, node, MAX_DEPTH, &found);
    for (int side = 0; found.count == 2 && side < 2; side++) {
        ac_tensor *x = found.factors[side];
        ac_activation activation = recognise(recording, x, found.factors[!side], found.scale);
        if (activation.kind != AC_ACTIVATION_NONE && ac_type_in(x->info.type, AC_FLOAT_TYPES) &&
            ac_keeps_info(node, x))
            return ac_replace_node(recording, node, &ac_op_activation, AC_TENSORS(x), &activation);
    }
    return AC_OK;
}
