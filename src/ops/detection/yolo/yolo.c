#include "ops/detection/yolo/yolo.h"

#include "ops/neural/window.h"

/* None is named "activation", or a graph would fuse the next layer's into this one. */
static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_yolo_params, classes),
    AC_ACTIVATION_FIELDS_AT(ac_yolo_params, offsetof(ac_yolo_params, activation), "kind", "a", "b"),
    {0},
};

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    int classes = ((const ac_yolo_params *)call->params)->classes;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_rank(call, 0, 4));
    ac_nhwc sizes = ac_nhwc_of(src);
    if (classes < 1 || sizes.channels % (AC_YOLO_CLASSES + classes))
        return AC_INVALID("classes is %d, but must be positive, and with 5 more divide the %" PRId64
                          " channels of src",
                          classes, sizes.channels);
    call->outputs[0].info = ac_info_from_nhwc(src, sizes);
    return AC_OK;
}

const ac_operator ac_op_yolo = {
    .name = "yolo",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_IN_PLACE,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_yolo_cpu, AC_OPENCL(&ac_yolo_cl)),
};

ac_status ac_yolo_configure(ac_tensor *src, ac_tensor *dst, const ac_yolo_params *params,
                            ac_function **function)
{
    return ac_configure(&ac_op_yolo, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
