/* A TFLite tensor carries its own scale. A converter sees the real values of its inputs, and what
 * it gives is quantised as the model declares. */
#include "graph/passes/quantized.h"
#include "import/quantized.h"
#include "import/tflite/node.h"

/* Whatever scale the model writes for it, a bias is in the steps of the sums. */
static bool is_quantized_bias(const ac_import_node *node, int index)
{
    int options = node->row->options;
    bool is_transposed = options == OPTIONS_TRANSPOSE_CONV;
    if (!is_transposed && options != OPTIONS_CONV_2D && options != OPTIONS_DEPTHWISE_CONV_2D &&
        options != OPTIONS_FULLY_CONNECTED)
        return false;
    return index == AC_BIAS + is_transposed && ac_import_input(node, index) &&
           ac_type_in(ac_import_input(node, index)->info.type, AC_TYPES(S32) | AC_TYPES(S64)) &&
           ac_is_quantized(ac_import_input(node, is_transposed ? 2 : 0));
}

static ac_tensor *real_input(ac_import_node *node, int index)
{
    ac_tensor *input = ac_import_input(node, index);
    if (node->row->convert == ac_tflite_cast)
        return ac_import_stored(node, input);
    if (!is_quantized_bias(node, index))
        return ac_import_dequantize(node, input);
    const ac_tensor_info *src = ac_import_info(node, index == AC_BIAS ? 0 : 2);
    return ac_import_apply(node, &ac_op_scale_bias,
                           AC_TENSORS(input, ac_import_input(node, AC_WEIGHTS)),
                           &(ac_scale_bias_params){src->quantization.scale});
}

static ac_tensor *as_declared(ac_import_node *node, ac_tensor *output, ac_quantization_params steps)
{
    ac_quantization quantization = {.scale = steps.scale, .zero_point = steps.zero_point};
    if (!output || !steps.type)
        return output;
    if (output->info.type == ac_stored_type(steps.type))
        return ac_import_reinterpret(node, output, steps.type, quantization);
    return ac_import_quantize(node, output, steps.type, quantization);
}

void ac_tflite_convert(ac_import_node *node)
{
    const ac_quantization_params *declared =
        ac_advance(node->tflite, (ptrdiff_t)node->tflite->steps_offset);
    node->outputs[0] =
        ac_import_convert_with(node, node->row->convert, real_input, node->inputs.count);
    for (int i = 0; i < node->output_count; i++)
        node->outputs[i] = as_declared(node, node->outputs[i], declared[i]);
}
