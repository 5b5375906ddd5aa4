/* A node's inputs, and the functions that it records. */
#include "import/node.h"

const ac_import_operator *ac_import_find_row(const ac_import_operator *const *tables, int count,
                                             ac_span name)
{
    for (int i = 0; i < count; i++)
        for (const ac_import_operator *row = tables[i]; row->name; row++)
            if (name.size && *name.data == (uint8_t)*row->name && ac_span_equals(name, row->name))
                return row;
    return NULL;
}

ac_tensor_info ac_import_array(ac_data_type type, ac_list shape, ac_layout layout)
{
    ac_tensor_info info = ac_array_info(type, shape);
    info.layout = layout;
    return info;
}

ac_tensor *ac_import_check(ac_import_node *node, ac_status status)
{
    if (node->status == AC_OK)
        node->status = status;
    return NULL;
}

ac_tensor *ac_import_input(const ac_import_node *node, int index)
{
    return index < node->inputs.count ? node->inputs.items[index] : NULL;
}

const ac_tensor_info *ac_import_info(ac_import_node *node, int index)
{
    static const ac_tensor_info none = {.channels = 1, .type = AC_TYPE_F32};
    if (ac_import_input(node, index))
        return &ac_import_input(node, index)->info;
    AC_IMPORT_FAIL(node, AC_INVALID("input %d is missing", index));
    return &none;
}

bool ac_import_is_known(const ac_import_node *node, int index)
{
    return !ac_import_input(node, index) || ac_import_input(node, index)->storage->constant;
}

void ac_import_set_output(ac_import_node *node, int index, ac_tensor *tensor)
{
    if (index < node->output_count)
        node->outputs[index] = tensor;
}

ac_list ac_import_shape_of(const ac_tensor *tensor)
{
    return tensor ? ac_tensor_info_shape(&tensor->info) : (ac_list){0};
}

/* Returns how many values there are. */
static int read_small(ac_import_node *node, int index, int capacity, void *storage)
{
    ac_tensor *input = ac_import_input(node, index);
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

int ac_import_input_reals(ac_import_node *node, int index, double *values, int capacity)
{
    int count = read_small(node, index, capacity, values);
    for (int i = count - 1; i >= 0; i--) { /* they widen in place */
        ac_data_type type = ac_import_info(node, index)->type;
        values[i] = ac_scalar_load(type, ac_advance(values, i * ac_data_type_size(type)));
    }
    return count;
}

ac_list ac_import_input_list(ac_import_node *node, int index)
{
    ac_list list = {0};
    if (ac_import_input(node, index) && ac_import_info(node, index)->type == AC_TYPE_S64) {
        list.count = read_small(node, index, AC_MAX_RANK, list.values);
        return list;
    }
    double values[AC_MAX_RANK];
    list.count = ac_import_input_reals(node, index, values, AC_MAX_RANK);
    for (int i = 0; i < list.count; i++)
        ac_scalar_store(AC_TYPE_S64, &list.values[i], values[i]);
    return list;
}

double ac_import_input_scalar(ac_import_node *node, int index, double absent)
{
    ac_import_input_reals(node, index, &absent, 1);
    return absent;
}

int ac_import_axis(ac_import_node *node, int index, int64_t axis)
{
    int resolved = 0;
    const ac_tensor_info *info = ac_import_info(node, index);
    AC_IMPORT_FAIL(node, ac_resolve_axis(info, axis, &resolved));
    return resolved;
}

ac_tensor *ac_import_apply_into(ac_import_node *node, const ac_operator *op, ac_tensors inputs,
                                const void *params, ac_tensor **outputs, int output_count)
{
    for (int i = 0; i < output_count; i++)
        AC_IMPORT_FAIL(node, ac_lowering_tensor(node->lowering, NULL, &outputs[i]));
    AC_IMPORT_FAIL(node, ac_record(ac_lowering_recording(node->lowering), op, inputs,
                                   (ac_tensors){output_count, outputs}, params));
    for (int i = 0; i < output_count; i++) {
        if (node->status == AC_OK)
            outputs[i]->info.layout = node->layout;
        else
            outputs[i] = NULL;
    }
    return outputs[0];
}

ac_tensor *ac_import_apply(ac_import_node *node, const ac_operator *op, ac_tensors inputs,
                           const void *params)
{
    ac_tensor *output;
    return ac_import_apply_into(node, op, inputs, params, &output, 1);
}

ac_tensor *ac_import_plain(ac_import_node *node)
{
    return ac_import_apply(node, node->row->op, node->inputs, NULL);
}
