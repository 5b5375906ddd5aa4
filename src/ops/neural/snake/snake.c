#include "ops/neural/snake/snake.h"

static ac_status infer(ac_call *call)
{
    call->outputs[0].info = ac_info_like(&call->inputs[0].info);
    for (int i = 0; i < call->input_count; i++) {
        AC_TRY(ac_expect_same_floats(call, i));
        AC_TRY(ac_broadcast(&call->outputs[0].info, &call->inputs[i].info));
    }
    return AC_OK;
}

const ac_operator ac_op_snake = {
    .name = "snake",
    .inputs = "src frequency gain",
    .outputs = "dst",
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_snake_cpu, AC_OPENCL(&ac_snake_cl)),
};

ac_status ac_snake_configure(ac_tensor *src, ac_tensor *frequency, ac_tensor *gain, ac_tensor *dst,
                             ac_function **function)
{
    return ac_configure(&ac_op_snake, AC_TENSORS(src, frequency, gain), AC_TENSORS(dst), NULL,
                        function);
}
