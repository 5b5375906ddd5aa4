#include "import/tflite/node.h"

#include "core/quantization.h"
#include "import/tflite/tensor.h"

const ac_import_operator *ac_tflite_find_operator(ac_span name)
{
    static const ac_import_operator *const tables[] = {
        ac_tflite_neural,     ac_tflite_elementwise, ac_tflite_rearranging,
        ac_tflite_reductions, ac_tflite_resizing,    ac_tflite_resources,
    };
    return ac_import_find_row(tables, AC_COUNT(tables), name);
}

/* A letter for each field: b is a byte, w a word of 32 bits, d a dilation, which is a word whose
 * default is 1, and l a list of words. */
static const char *fields_of(int options)
{
    switch (options) {
    case 0: return "";
    case OPTIONS_CONV_2D: return "bwwbdd";
    case OPTIONS_DEPTHWISE_CONV_2D: return "bwwwbdd";
    case OPTIONS_POOL_2D: return "bwwwwb";
    case OPTIONS_TRANSPOSE_CONV: return "bwwb";
    case OPTIONS_FULLY_CONNECTED: return "bbbb";
    case OPTIONS_CONCATENATION: return "wb";
    case OPTIONS_RESIZE_BILINEAR: return "wwbb";
    case OPTIONS_STRIDED_SLICE: return "wwwwwb";
    case OPTIONS_RESHAPE:
    case OPTIONS_SQUEEZE: return "l";
    case OPTIONS_RESIZE_NEAREST: return "bb";
    case OPTIONS_BATCH_MATMUL: return "bbb";
    case OPTIONS_GATHER:
    case OPTIONS_PACK:
    case OPTIONS_UNPACK: return "ww";
    case OPTIONS_SOFTMAX:
    case OPTIONS_LEAKY_RELU:
    case OPTIONS_DEPTH_TO_SPACE:
    case OPTIONS_SPACE_TO_DEPTH: return "w";
    default: return "b";
    }
}

ac_status ac_tflite_read_options(ac_flat_table table, ac_tflite_params *params)
{
    const char *fields = fields_of(params->row->options);
    if (fields[0] == 'l')
        return ac_tflite_read_list(table, 0, &params->list);
    for (int i = 0; fields[i]; i++)
        params->options[i] = ac_flat_has(table, i)
                                 ? (int32_t)ac_flat_integer(table, i, fields[i] == 'b' ? 1 : 4)
                                 : fields[i] == 'd';
    return AC_OK;
}

ac_status ac_tflite_expand(ac_lowering *lowering, const void *params, ac_tensors inputs,
                           ac_tensor **outputs, int output_count)
{
    const ac_tflite_params *stored = params;
    ac_import_node node = {
        .row = stored->row,
        .inputs = inputs,
        .outputs = outputs,
        .output_count = output_count,
        .lowering = lowering,
        .layout = AC_LAYOUT_NHWC,
        .tflite = stored,
    };
    ac_import_info(&node, 0);
    ac_tflite_convert(&node);
    if (outputs[0] && ac_stored_type(outputs[0]->info.type) != stored->type)
        AC_IMPORT_FAIL(&node, AC_INVALID("it gives %s, but the model says %s",
                                         ac_describe(&outputs[0]->info).text,
                                         ac_data_type_name(stored->type)));
    return ac_blame(stored->row->name, node.status);
}

int ac_tflite_positive(ac_import_node *node, int field, const char *name)
{
    int value = ac_tflite_option(node, field);
    if (value >= 1 && value <= AC_MAX_PARAMETER)
        return value;
    AC_IMPORT_FAIL(node, AC_INVALID("%s is %d", name, value));
    return 1;
}

ac_tensor *ac_tflite_activate(ac_import_node *node, ac_tensor *tensor, int field)
{
    static const ac_activation activations[] = {
        {.kind = AC_ACTIVATION_NONE},
        {.kind = AC_ACTIVATION_RELU},
        {AC_ACTIVATION_CLAMP, -1, 1},
        {AC_ACTIVATION_CLAMP, 0, 6},
    };
    int code = ac_tflite_option(node, field);
    if (code < 0 || code >= AC_COUNT(activations))
        return AC_IMPORT_FAIL(node, AC_UNSUPPORTED("fused activation %d is not supported", code));
    return code ? ac_import_activate(node, tensor, activations[code]) : tensor;
}

ac_tensor *ac_tflite_apply(ac_import_node *node, const void *params)
{
    return ac_import_apply(node, node->row->op, AC_TENSORS(ac_import_input(node, 0)), params);
}
