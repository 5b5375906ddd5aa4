/* Recognises the phase of a spectrum. ONNX has no atan2, so PyTorch exports it as
 *
 *     a = atan(y / x)
 *     where(x < 0, where(y > 0, a + pi, a - pi), a)
 *
 * which goes wrong where y is exactly 0: it gives -pi for PyTorch's pi, and NaN at the origin. The
 * first and the middle bin of a real signal have such a y, and so has a silent frame. Models only
 * work in onnxruntime because its transform leaves rounding errors there, which ours does not. So
 * this gives them the atan2 that they were trained with. Any other y keeps ONNX's arithmetic. */
#include <arm_compute/functions/comparison.h>

#include "graph/passes/rewrite.h"
#include "ops/math/complex/angle.h"
#include "ops/tensor/reshape/channels.h"

#include <math.h>

/* Whether a tensor is what a function gives for `operand` and this number. */
static bool is_result(const ac_node *node, const ac_tensor *operand, float number)
{
    return node && node->inputs[0] == operand && ac_scalar_of(node->inputs[1]) == number;
}

static bool compares_to_zero(const ac_recording *recording, const ac_tensor *condition,
                             const ac_tensor *operand, ac_comparison_kind kind)
{
    const ac_node *node = ac_producer(recording, condition, &ac_op_comparison);
    return is_result(node, operand, 0) &&
           ((const ac_comparison_params *)node->params)->kind == kind;
}

/* Whether a tensor's values are picked from the result of a transform. */
static bool is_from_spectrum(const ac_recording *recording, const ac_tensor *tensor)
{
    const ac_node *node;
    do {
        const ac_value *value = ac_value_in(recording, tensor);
        node = value ? value->producer : NULL;
        if (!node || !node->input_count)
            return false;
        tensor = node->inputs[0];
    } while (ac_has_trait(node, AC_TRAIT_SELECTS) || node->op == &ac_op_channels_to_axis);
    return node->op == &ac_op_stft || node->op == &ac_op_fft1d;
}

ac_status ac_rewrite_angle(ac_recording *recording, ac_node *node)
{
    if (!ac_node_is(node, &ac_op_select))
        return AC_OK;
    const ac_tensor *a = node->inputs[2];
    const ac_node *turned = ac_producer(recording, node->inputs[1], &ac_op_select);
    const ac_node *arc = ac_unary_producer(recording, a, AC_UNARY_ATAN);
    const ac_node *slope =
        arc ? ac_producer(recording, arc->inputs[0], &ac_op_arithmetic_division) : NULL;
    if (!turned || !slope || !is_from_spectrum(recording, slope->inputs[0]))
        return AC_OK;
    ac_tensor *y = slope->inputs[0], *x = slope->inputs[1];
    const ac_node *forwards = ac_producer(recording, turned->inputs[1], &ac_op_arithmetic_addition);
    const ac_node *backwards =
        ac_producer(recording, turned->inputs[2], &ac_op_arithmetic_subtraction);
    if (!ac_is_f32(y) || !ac_is_f32(x) || a->info.channels != 1 || !ac_keeps_info(node, a) ||
        !compares_to_zero(recording, node->inputs[0], x, AC_COMPARISON_LESS) ||
        !compares_to_zero(recording, turned->inputs[0], y, AC_COMPARISON_GREATER) ||
        !is_result(forwards, a, (float)M_PI) || !is_result(backwards, a, (float)M_PI))
        return AC_OK;
    return ac_replace_node(recording, node, &ac_op_angle, AC_TENSORS(y, x), NULL);
}
