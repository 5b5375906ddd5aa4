/* A node's inputs, and the functions that it records. */
#include "import/onnx/node.h"

#include "import/onnx/schema.h"

const ac_onnx_operator *ac_onnx_find_operator(ac_span name)
{
    static const ac_onnx_operator *const tables[] = {
        ac_onnx_neural,   ac_onnx_activations, ac_onnx_detection, ac_onnx_elementwise,
        ac_onnx_shapes,   ac_onnx_rearranging, ac_onnx_indexing,  ac_onnx_generators,
        ac_onnx_pooling,  ac_onnx_products,    ac_onnx_recurrent, ac_onnx_reductions,
        ac_onnx_resizing, ac_onnx_attention,   ac_onnx_branches,  ac_onnx_normalizations,
    };
    for (int i = 0; i < AC_COUNT(tables); i++)
        for (const ac_onnx_operator *row = tables[i]; row->name; row++)
            if (ac_span_equals(name, row->name))
                return row;
    return NULL;
}

static void check_attributes_were_read(ac_onnx_node *node)
{
    int index = 0;
    AC_FOR_EACH_FIELD(attribute, node->proto, NODE_ATTRIBUTE)
    {
        if (index >= 64 || !(node->attributes_read >> index++ & 1))
            AC_ONNX_FAIL(node, AC_UNSUPPORTED(
                                   "the attribute '%.*s' is not supported",
                                   AC_SPAN_TEXT(ac_proto_bytes(attribute.bytes, ATTRIBUTE_NAME))));
    }
}

ac_status ac_onnx_expand(ac_lowering *lowering, const void *params, ac_tensors inputs,
                         ac_tensor **outputs, int output_count)
{
    const ac_onnx_params *stored = params;
    ac_onnx_node node = {
        .row = stored->row,
        .opset = stored->opset,
        .inputs = inputs,
        .outputs = outputs,
        .output_count = output_count,
        .lowering = lowering,
        .proto = {stored->proto, stored->proto_size},
    };
    if (stored->is_gated && ac_onnx_input_scalar(&node, inputs.count - 1, 0) == 0) {
        for (int i = 0; i < output_count; i++)
            outputs[i] = inputs.items[inputs.count - 1]; /* any tensor will do, as none is read */
        return node.status;
    }
    node.inputs.count -= stored->is_gated;
    outputs[0] = stored->convert(&node);
    if (stored->convert == stored->row->convert)
        check_attributes_were_read(&node);
    return ac_blame(stored->row->name, node.status);
}

ac_tensor *ac_onnx_check(ac_onnx_node *node, ac_status status)
{
    if (node->status == AC_OK)
        node->status = status;
    return NULL;
}

ac_tensor *ac_onnx_input(const ac_onnx_node *node, int index)
{
    return index < node->inputs.count ? node->inputs.items[index] : NULL;
}

const ac_tensor_info *ac_onnx_info(ac_onnx_node *node, int index)
{
    static const ac_tensor_info none = {.channels = 1, .type = AC_TYPE_F32};
    if (ac_onnx_input(node, index))
        return &ac_onnx_input(node, index)->info;
    AC_ONNX_FAIL(node, AC_INVALID("input %d is missing", index));
    return &none;
}

bool ac_onnx_is_known(const ac_onnx_node *node, int index)
{
    return !ac_onnx_input(node, index) || ac_onnx_input(node, index)->storage->constant;
}

void ac_onnx_set_output(ac_onnx_node *node, int index, ac_tensor *tensor)
{
    if (index < node->output_count)
        node->outputs[index] = tensor;
}

ac_list ac_onnx_shape_of(const ac_tensor *tensor)
{
    return tensor ? ac_tensor_info_shape(&tensor->info) : (ac_list){0};
}

/* Returns how many values there are. */
static int read_small(ac_onnx_node *node, int index, int capacity, void *storage)
{
    ac_tensor *input = ac_onnx_input(node, index);
    if (!input || node->status != AC_OK)
        return 0;
    int64_t count = ac_tensor_info_elements(&input->info);
    if (count > capacity)
        node->status = AC_UNSUPPORTED("input %d is %s, with more than %d values", index,
                                      ac_describe(&input->info).text, capacity);
    else
        node->status = ac_lowering_read(node->lowering, input, storage,
                                        ac_tensor_info_dense_size(&input->info));
    return node->status == AC_OK ? (int)count : 0;
}

int ac_onnx_input_reals(ac_onnx_node *node, int index, double *values, int capacity)
{
    int count = read_small(node, index, capacity, values);
    for (int i = count - 1; i >= 0; i--) { /* they widen in place */
        ac_data_type type = ac_onnx_info(node, index)->type;
        values[i] = ac_scalar_load(type, ac_advance(values, i * ac_data_type_size(type)));
    }
    return count;
}

ac_list ac_onnx_input_list(ac_onnx_node *node, int index)
{
    ac_list list = {0};
    if (ac_onnx_input(node, index) && ac_onnx_info(node, index)->type == AC_TYPE_S64) {
        list.count = read_small(node, index, AC_MAX_RANK, list.values);
        return list;
    }
    double values[AC_MAX_RANK];
    list.count = ac_onnx_input_reals(node, index, values, AC_MAX_RANK);
    for (int i = 0; i < list.count; i++)
        ac_scalar_store(AC_TYPE_S64, &list.values[i], values[i]);
    return list;
}

double ac_onnx_input_scalar(ac_onnx_node *node, int index, double absent)
{
    ac_onnx_input_reals(node, index, &absent, 1);
    return absent;
}

int ac_onnx_axis(ac_onnx_node *node, int index, int64_t axis)
{
    int resolved = 0;
    const ac_tensor_info *info = ac_onnx_info(node, index);
    AC_ONNX_FAIL(node, ac_resolve_axis(info, axis, &resolved));
    return resolved;
}

ac_tensor *ac_onnx_apply_into(ac_onnx_node *node, const ac_operator *op, ac_tensors inputs,
                              const void *params, ac_tensor **outputs, int output_count)
{
    for (int i = 0; i < output_count; i++)
        AC_ONNX_FAIL(node, ac_lowering_tensor(node->lowering, NULL, &outputs[i]));
    AC_ONNX_FAIL(node, ac_configure(op, inputs, (ac_tensors){output_count, outputs}, params,
                                    ac_lowering_node(node->lowering)));
    for (int i = 0; i < output_count; i++) {
        if (node->status == AC_OK)
            outputs[i]->info.layout = AC_LAYOUT_NCHW;
        else
            outputs[i] = NULL;
    }
    return outputs[0];
}

ac_tensor *ac_onnx_apply(ac_onnx_node *node, const ac_operator *op, ac_tensors inputs,
                         const void *params)
{
    ac_tensor *output;
    return ac_onnx_apply_into(node, op, inputs, params, &output, 1);
}

ac_tensor *ac_onnx_plain(ac_onnx_node *node)
{
    return ac_onnx_apply(node, node->row->op, node->inputs, NULL);
}
