#include "ops/neural/activation/activation.h"

#include "ops/quantized_common/layer.h"

#include <math.h>

static const ac_field fields[] = {AC_ACTIVATION_FIELDS_AT(ac_activation, 0, "kind", "a", "b"), {0}};

/* Activations with a range of their own get all of it. */
static void set_usual_quantization(ac_tensor_info *dst, ac_activation activation)
{
    ac_activation_kind kind = activation.kind;
    float reach = kind == AC_ACTIVATION_TANH ? fabsf(activation.a) : 1;
    if (kind == AC_ACTIVATION_LOGISTIC || kind == AC_ACTIVATION_HARD_SIGMOID)
        dst->quantization = ac_quantization_over(dst->type, 0, 1);
    if (kind == AC_ACTIVATION_TANH || kind == AC_ACTIVATION_SOFTSIGN)
        dst->quantization = ac_quantization_over(dst->type, -reach, reach);
}

static ac_status infer(ac_call *call)
{
    ac_activation activation = ac_activation_resolved(*(const ac_activation *)call->params);
    ac_tensor_info usual = ac_info_like(&call->inputs[0].info);
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES | AC_LAYER_TYPES));
    if (ac_is_quantized(&usual))
        set_usual_quantization(&usual, activation);
    return ac_infer_layer_output(call, usual, AC_LAYER_TYPES);
}

static void fill_table(const ac_call *call)
{
    ac_fill_activation_table(call->packed.data, &call->inputs[0].info, &call->outputs[0].info,
                             *(const ac_activation *)call->params);
}

const ac_operator ac_op_activation = {
    .name = "activation",
    .inputs = "src",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_KEEPS_ORDER | AC_TRAIT_FOLLOWS_F16,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(
        &ac_activation_f16_cpu, &ac_activation_cpu, AC_TABLE_ON(AC_TARGET_CPU, fill_table),
        AC_OPENCL(&ac_activation_cl), AC_OPENCL(AC_TABLE_ON(AC_TARGET_OPENCL, fill_table))),
};

ac_status ac_activation_configure(ac_tensor *src, ac_tensor *dst, const ac_activation *activation,
                                  ac_function **function)
{
    return ac_configure(&ac_op_activation, AC_TENSORS(src), AC_TENSORS(dst), activation, function);
}
