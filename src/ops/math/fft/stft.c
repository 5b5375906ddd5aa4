#include "ops/math/fft/stft.h"

#include <math.h>

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_stft_params, length),
    AC_SIZE_FIELD(ac_stft_params, step),
    AC_BOOL_FIELD(ac_stft_params, two_sided),
    AC_END_OF_ALL_MEMBERS,
};

int64_t ac_stft_length(const ac_call *call)
{
    const ac_stft_params *params = call->params;
    const ac_operand *window = &call->inputs[1];
    return params->length || !window->present ? params->length
                                              : ac_tensor_info_elements(&window->info);
}

static ac_status infer(ac_call *call)
{
    const ac_stft_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int64_t length = ac_stft_length(call);
    AC_TRY(ac_fft_expect_values(src));
    if (src->rank == 0 || src->rank == AC_MAX_RANK)
        return AC_INVALID("src is %s, but must have 1 to %d axes", ac_describe(src).text,
                          AC_MAX_RANK - 1);
    if (length == 0)
        return AC_INVALID("length or a window is needed");
    if (params->step == 0)
        return AC_INVALID("step is needed");
    AC_TRY(ac_expect_floats(call, 1, AC_LIST(length)));

    ac_list shape = ac_tensor_info_shape(src);
    int64_t *last = &shape.values[shape.count++ - 1];
    last[0] = last[0] < length ? 0 : (last[0] - length) / params->step + 1;
    last[1] = params->two_sided ? length : length / 2 + 1;
    ac_tensor_info *dst = &call->outputs[0].info;
    *dst = ac_array_info(src->type, shape);
    dst->channels = 2;
    call->operations = 5 * (double)ac_info_extent(src, 0, src->rank - 1) * (double)last[0] *
                       (double)length * log2((double)length);
    return AC_OK;
}

const ac_operator ac_op_stft = {
    .name = "stft",
    .inputs = "src window?",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_stft_cpu, AC_OPENCL(&ac_stft_cl)),
};

ac_status ac_stft_configure(ac_tensor *src, ac_tensor *window, ac_tensor *dst,
                            const ac_stft_params *params, ac_function **function)
{
    return ac_configure(&ac_op_stft, AC_TENSORS(src, window), AC_TENSORS(dst), params, function);
}
