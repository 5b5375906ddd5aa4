#include "values.h"

#include <arm_compute/core/print.h>

#include <math.h>
#include <stdlib.h>

ac_list_string ac_list_as_text(ac_list list)
{
    ac_list_string string;
    ac_print_list(ac_to_buffer(string.text, sizeof string.text), list);
    return string;
}

char ac_type_kind(ac_data_type type)
{
    switch (type) {
    case AC_TYPE_BOOL: return 'b';
    case AC_TYPE_F16:
    case AC_TYPE_F32:
    case AC_TYPE_F64: return 'f';
    case AC_TYPE_U8:
    case AC_TYPE_QASYMM8:
    case AC_TYPE_U16:
    case AC_TYPE_QASYMM16:
    case AC_TYPE_U32:
    case AC_TYPE_U64:
    case AC_TYPE_SIZET: return 'u';
    default: return 'i';
    }
}

bool ac_type_holds(ac_data_type type, double value)
{
    char kind = ac_type_kind(type);
    if (kind == 'f') {
        uint64_t stored;
        ac_scalar_store(type, &stored, value);
        return !isfinite(value) || isfinite(ac_scalar_load(type, &stored));
    }
    int bits = kind == 'b' ? 1 : 8 * (int)ac_data_type_size(type) - (kind == 'i');
    double end = ldexp(1, bits);
    return value == floor(value) && value < end && value >= (kind == 'i' ? -end : 0);
}

ac_status ac_check_tensor(const ac_tensor *tensor)
{
    if (!tensor)
        return ac_fail(AC_ERROR_INVALID, "the tensor is NULL");
    if (ac_tensor_get_info(tensor)->type == AC_TYPE_UNKNOWN)
        return ac_fail(AC_ERROR_INVALID, "the tensor has no shape or type yet");
    return AC_OK;
}

ac_list ac_value_shape(const ac_tensor_info *info)
{
    if (ac_format_planes(info->format) > 1)
        return AC_LIST((int64_t)ac_tensor_info_dense_size(info));
    ac_list shape = ac_tensor_info_shape(info);
    if (info->channels > 1 && shape.count == AC_MAX_RANK)
        shape.values[AC_MAX_RANK - 1] *= info->channels;
    else if (info->channels > 1)
        shape.values[shape.count++] = info->channels;
    return shape;
}

bool ac_shapes_match(ac_list first, ac_list second)
{
    for (int i = first.count - 1, j = second.count - 1; i >= 0 || j >= 0; i--, j--)
        if ((i >= 0 ? first.values[i] : 1) != (j >= 0 ? second.values[j] : 1))
            return false;
    return true;
}

ac_list ac_position_of(size_t index, ac_list shape)
{
    ac_list position = {.count = shape.count};
    for (int axis = shape.count - 1; axis >= 0 && index > 0; axis--) {
        position.values[axis] = (int64_t)(index % (size_t)shape.values[axis]);
        index /= (size_t)shape.values[axis];
    }
    return position;
}

ac_status ac_allocate_bytes(size_t size, uint8_t **bytes)
{
    *bytes = malloc(size ? size : 1);
    if (*bytes)
        return AC_OK;
    ac_fail(AC_ERROR_OUT_OF_MEMORY, "cannot allocate %zu bytes", size);
    return AC_ERROR_OUT_OF_MEMORY;
}

ac_status ac_values_allocate(const ac_tensor *tensor, ac_values *values)
{
    AC_TRY(ac_check_tensor(tensor));
    const ac_tensor_info *info = ac_tensor_get_info(tensor);
    size_t size = ac_tensor_info_dense_size(info), value_size = ac_data_type_size(info->type);
    *values = (ac_values){*info, NULL, size / value_size, value_size};
    return ac_allocate_bytes(size, &values->data);
}

ac_status ac_values_read(ac_tensor *tensor, ac_values *values)
{
    AC_TRY(ac_values_allocate(tensor, values));
    ac_status status = ac_tensor_read(tensor, values->data, values->count * values->value_size);
    if (status != AC_OK) {
        free(values->data);
        values->data = NULL;
    }
    return status;
}

double ac_values_real(const ac_values *values, size_t index)
{
    double stored = ac_scalar_load(values->info.type, values->data + index * values->value_size);
    ac_quantization quantization = values->info.quantization;
    if (quantization.scales) {
        index /= values->info.channels ? (size_t)values->info.channels : 1;
        for (int axis = values->info.rank - 1; axis > quantization.axis; axis--)
            index /= (size_t)values->info.shape[axis];
        quantization.scale = quantization.scales[index % (size_t)quantization.scale_count];
    }
    if (quantization.scale == 0 || ac_type_kind(values->info.type) == 'f')
        return stored;
    return quantization.scale * (stored - quantization.zero_point);
}
