#include "ops/quantized_common/layer.h"

#include "ops/neural/quantization/quantization.h"

#include <math.h>

ac_status ac_infer_layer_output(ac_call *call, ac_tensor_info usual, unsigned types)
{
    ac_tensor_info *dst = &call->outputs[0].info, given = *dst;
    *dst = usual;
    if (!ac_is_quantized(&usual))
        return AC_OK;
    for (int i = 0; i < call->input_count; i++)
        AC_TRY(ac_blame(ac_operand_name_at(call->op->inputs, i).text,
                        ac_quantization_check(&call->inputs[i].info)));
    if (given.type) {
        dst->type = given.type;
        dst->quantization = given.quantization;
    }
    return ac_expect_requantized(dst, types, (ac_activation){0});
}

ac_quantization ac_quantization_over(ac_data_type type, float low, float high)
{
    if (type == AC_TYPE_QSYMM16)
        return (ac_quantization){.scale = fmaxf(-low, high) / 32768};
    float scale = (high - low) / 256;
    int32_t lowest = (int32_t)ac_lowest_integer(ac_stored_type(type));
    return (ac_quantization){.scale = scale,
                             .zero_point = lowest + (int32_t)fminf(-low / scale, 255)};
}

ac_byte_code ac_byte_code_of(const ac_tensor_info *info, ac_activation clamp)
{
    ac_output_range range = ac_output_range_of(info, clamp);
    uint8_t flip = ac_stored_type(info->type) == AC_TYPE_S8 ? 128 : 0;
    return (ac_byte_code){flip, (uint8_t)(range.zero_point + flip), (uint8_t)(range.low + flip),
                          (uint8_t)(range.high + flip)};
}
