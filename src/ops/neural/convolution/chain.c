#include "ops/neural/convolution/chain.h"

#include "core/activation.h"
#include "core/names.h"
#include "ops/neural/quantization/quantization.h"
#include "ops/operators.h"

#define LAYER_FIELDS(index)                                                                        \
    AC_SIZE_FIELD(ac_chain_params, layers[index].stride),                                          \
        AC_SIZE_FIELD(ac_chain_params, layers[index].dilation),                                    \
        AC_PADDING_FIELD(ac_chain_params, layers[index].padding),                                  \
        AC_SIZE_FIELD(ac_chain_params, layers[index].groups),                                      \
        AC_SIZE_FIELD(ac_chain_params, layers[index].method),                                      \
        AC_ACTIVATION_FIELDS_AT(                                                                   \
            ac_chain_params, offsetof(ac_chain_params, layers[index].activation),                  \
            "layers[" #index "].activation", "layers[" #index "].activation_a",                    \
            "layers[" #index "].activation_b"),                                                    \
        AC_FLOAT_FIELD(ac_chain_params, layers[index].sum_scale),                                  \
        AC_INT_FIELD(ac_chain_params, layers[index].sum_zero_point, INT8_MIN, UINT8_MAX),          \
        AC_ENUM_FIELD(ac_chain_params, outputs[index].type, ac_data_type_names),                   \
        AC_FLOAT_FIELD(ac_chain_params, outputs[index].scale),                                     \
        AC_INT_FIELD(ac_chain_params, outputs[index].zero_point, INT8_MIN, UINT8_MAX)

static const ac_field fields[] = {
    LAYER_FIELDS(0),
    LAYER_FIELDS(1),
    LAYER_FIELDS(2),
    LAYER_FIELDS(3),
    LAYER_FIELDS(4),
    LAYER_FIELDS(5),
    AC_BOOL_FIELD(ac_chain_params, pools),
    AC_SIZE_FIELD(ac_chain_params, pooling.kind),
    AC_SIZE_FIELD(ac_chain_params, pooling.size),
    AC_SIZE_FIELD(ac_chain_params, pooling.stride),
    AC_SIZE_FIELD(ac_chain_params, pooling.dilation),
    AC_PADDING_FIELD(ac_chain_params, pooling.padding),
    AC_BOOL_FIELD(ac_chain_params, pooling.include_padding),
    AC_BOOL_FIELD(ac_chain_params, pooling.round_up),
    AC_END_OF_ALL_MEMBERS,
};

static int count_convolutions(const ac_call *chain)
{
    int count = 0;
    while (count < AC_CHAIN_MOST_CONVOLUTIONS &&
           chain->inputs[AC_WEIGHTS + count * AC_CHAIN_INPUTS_EACH].present)
        count++;
    return count;
}

int ac_chain_length(const ac_call *chain)
{
    return count_convolutions(chain) + ((const ac_chain_params *)chain->params)->pools;
}

void ac_chain_link_at(const ac_call *chain, int index, const ac_operand *src, ac_chain_link *link)
{
    const ac_chain_params *params = chain->params;
    bool pools = index == count_convolutions(chain);
    link->call = (ac_call){
        .op = pools ? &ac_op_pooling : &ac_op_convolution,
        .context = chain->context,
        .params = pools ? (const void *)&params->pooling : &params->layers[index],
        .inputs = link->inputs,
        .outputs = &link->dst,
        .input_count = pools ? 1 : AC_COUNT(link->inputs),
        .output_count = 1,
    };
    link->inputs[AC_SRC] = *src;
    for (int i = AC_WEIGHTS; i < link->call.input_count; i++)
        link->inputs[i] = chain->inputs[i + index * AC_CHAIN_INPUTS_EACH];
}

ac_status ac_chain_infer_link(const ac_call *chain, int index, const ac_operand *src,
                              ac_chain_link *link)
{
    ac_chain_link_at(chain, index, src, link);
    link->dst = (ac_operand){.present = true};
    if (link->call.op == &ac_op_convolution) {
        ac_quantization_params quantization =
            ((const ac_chain_params *)chain->params)->outputs[index];
        link->dst.info.type = quantization.type;
        link->dst.info.quantization = ac_quantization_from(quantization);
    }
    AC_TRY(link->call.op->infer(&link->call));
    link->dst.info = ac_info_resolved(&link->dst.info);
    return AC_OK;
}

static ac_status infer(ac_call *call)
{
    ac_operand passed = call->inputs[AC_SRC];
    for (int i = 0; i < ac_chain_length(call); i++) {
        ac_chain_link link;
        AC_TRY(ac_chain_infer_link(call, i, &passed, &link));
        call->operations += link.call.operations;
        passed = link.dst;
    }
    call->outputs[0].info = ac_info_like(&passed.info);
    return AC_OK;
}

#define LAYER_INPUTS(index) " weights" #index "? bias" #index "? residual" #index "?"

const ac_operator ac_op_convolution_chain = {
    .name = "convolution_chain",
    .inputs = "src" LAYER_INPUTS(0) LAYER_INPUTS(1) LAYER_INPUTS(2) LAYER_INPUTS(3) LAYER_INPUTS(4)
        LAYER_INPUTS(5),
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAIT_CHANNEL_SCALES,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_chain_f16_cpu, &ac_chain_of_any_strides_cpu,
                                          &ac_chain_cpu, &ac_chain_int8_cpu),
};
