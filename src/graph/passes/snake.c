/* Recognises the snake activation of vocoders: x + gain * sin(frequency * x)^2. */
#include "graph/passes/rewrite.h"

static const ac_node *product(const ac_recording *recording, const ac_tensor *tensor)
{
    return ac_private_producer(recording, tensor, &ac_op_pixel_wise_multiplication);
}

/* If a tensor is sin(frequency * x)^2, the frequency. Else NULL. */
static ac_tensor *frequency_in(const ac_recording *recording, const ac_tensor *tensor,
                               const ac_tensor *x)
{
    const ac_node *square = product(recording, tensor);
    if (!square || square->inputs[0] != square->inputs[1])
        return NULL;
    const ac_node *sine = ac_unary_producer(recording, square->inputs[0], AC_UNARY_SIN);
    const ac_node *angle = sine ? product(recording, sine->inputs[0]) : NULL;
    for (int side = 0; angle && side < 2; side++)
        if (angle->inputs[side] == x)
            return angle->inputs[!side];
    return NULL;
}

ac_status ac_rewrite_snake(ac_recording *recording, ac_node *node)
{
    for (int side = 0; ac_node_is(node, &ac_op_arithmetic_addition) && side < 2; side++) {
        ac_tensor *x = node->inputs[side];
        const ac_node *ripple = product(recording, node->inputs[!side]);
        if (!ripple || !ac_is_f32(x) || x->info.channels != 1 || !ac_keeps_info(node, x))
            continue;
        for (int place = 0; place < 2; place++) {
            ac_tensor *frequency = frequency_in(recording, ripple->inputs[place], x);
            ac_tensor *gain = ripple->inputs[!place];
            if (ac_is_f32(frequency) && ac_is_f32(gain))
                return ac_replace_node(recording, node, &ac_op_snake,
                                       AC_TENSORS(x, frequency, gain), NULL);
        }
    }
    return AC_OK;
}
