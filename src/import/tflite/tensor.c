#include "import/tflite/tensor.h"

#include "import/node.h"
#include "import/tflite/codes.h"

ac_status ac_tflite_read_list(ac_flat_table table, int field, ac_list *list)
{
    ac_flat_vector values = ac_flat_list(table, field, sizeof(int32_t));
    *list = (ac_list){0};
    if (values.count > AC_MAX_RANK)
        return AC_UNSUPPORTED("it has more than %d axes", AC_MAX_RANK);
    for (; list->count < values.count; list->count++)
        list->values[list->count] = ac_flat_integer_at(values, list->count);
    return AC_OK;
}

ac_status ac_tflite_read_type(ac_flat_table tensor, ac_data_type *type)
{
    int64_t code = ac_flat_integer(tensor, TENSOR_TYPE, 1);
    *type = ac_tflite_type(code);
    return *type ? AC_OK
                 : AC_UNSUPPORTED("data type %s is not supported", ac_tflite_type_name(code));
}

ac_status ac_tflite_read_free_shape(ac_flat_table tensor, ac_list *shape)
{
    ac_list signature;
    AC_TRY(ac_tflite_read_list(tensor, TENSOR_SHAPE, shape));
    AC_TRY(ac_tflite_read_list(tensor, TENSOR_SIGNATURE, &signature));
    for (int axis = 0; axis < shape->count; axis++)
        if (shape->values[axis] < 0 || signature.values[axis] < 0)
            shape->values[axis] = -1;
    return AC_OK;
}

ac_tflite_quantization ac_tflite_quantization_of(ac_flat_table tensor)
{
    ac_data_type type = ac_tflite_type(ac_flat_integer(tensor, TENSOR_TYPE, 1));
    ac_flat_table table = ac_flat_child(tensor, TENSOR_QUANTIZATION);
    if (type == AC_TYPE_F32 || type == AC_TYPE_F16)
        table.place = 0; /* it may have kept the ranges of its training */
    return (ac_tflite_quantization){ac_flat_list(table, QUANTIZATION_SCALES, sizeof(float)),
                                    ac_flat_list(table, QUANTIZATION_ZERO_POINTS, sizeof(int64_t)),
                                    (int)ac_flat_integer(table, QUANTIZATION_AXIS, 4)};
}

/* The values of a large model lie after its FlatBuffer. The offsets 0 and 1 both mean none. */
static ac_span bytes_of(ac_flat_table buffer)
{
    uint64_t offset = (uint64_t)ac_flat_integer(buffer, BUFFER_OFFSET, 8);
    if (offset <= 1)
        return ac_flat_bytes(buffer, BUFFER_DATA);
    return ac_flat_range(buffer.buffer, offset, (uint64_t)ac_flat_integer(buffer, BUFFER_SIZE, 8));
}

ac_status ac_tflite_read_stored(ac_flat_table tensor, ac_flat_vector buffers, ac_tensor_info *info,
                                ac_span *bytes)
{
    if (ac_flat_has(tensor, TENSOR_SPARSITY))
        return AC_UNSUPPORTED("sparse tensors are not supported");
    if (ac_flat_integer(tensor, TENSOR_IS_VARIABLE, 1))
        return AC_UNSUPPORTED("variables are not supported");
    if (ac_flat_integer(tensor, TENSOR_EXTERNAL_BUFFER, 4))
        return AC_UNSUPPORTED("external buffers are not supported");
    ac_data_type type;
    ac_list shape;
    AC_TRY(ac_tflite_read_type(tensor, &type));
    AC_TRY(ac_tflite_read_list(tensor, TENSOR_SHAPE, &shape));
    *info = ac_import_array(type, shape, AC_LAYOUT_NHWC);
    AC_TRY(ac_tensor_info_validate(info));
    *bytes = bytes_of(ac_flat_child_at(buffers, ac_flat_integer(tensor, TENSOR_BUFFER, 4)));
    if (bytes->size == 0 && ac_tensor_info_elements(info) > 0)
        return AC_INVALID("it is used before any node writes it");
    return AC_OK;
}
