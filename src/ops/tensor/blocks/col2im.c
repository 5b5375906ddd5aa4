#include <arm_compute/functions/blocks.h>

#include "ops/tensor/move.h"

static const ac_field fields[] = {AC_SIZE_FIELD(ac_col2im_params, size), {0}};

static ac_status infer(ac_call *call)
{
    const int *size = ((const ac_col2im_params *)call->params)->size;
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_expect_rank(call, 0, 3));
    if (src->shape[1] != (int64_t)size[0] * size[1])
        return AC_INVALID("src is %s, but must have a row for each of %dx%d pixels",
                          ac_describe(src).text, size[0], size[1]);
    AC_TRY(ac_infer_moved(call, 0, 0, AC_LIST(src->shape[0], src->shape[2], size[0], size[1])));
    call->outputs[0].info.layout = AC_LAYOUT_NCHW;
    return AC_OK;
}

static bool view(const ac_call *call, int output, size_t *strides, size_t *offset)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    strides[0] = src->strides[0];
    strides[1] = src->strides[2];
    strides[2] = src->strides[1] * (size_t)call->outputs[output].info.shape[3];
    strides[3] = src->strides[1];
    *offset = 0;
    return ac_tensor_info_elements(src) > 0;
}

const ac_operator ac_op_col2im = {
    .name = "col2im",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .view = view,
    .implementations = ac_view_copies,
};

ac_status ac_col2im_configure(ac_tensor *src, ac_tensor *dst, const ac_col2im_params *params,
                              ac_function **function)
{
    return ac_configure(&ac_op_col2im, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
