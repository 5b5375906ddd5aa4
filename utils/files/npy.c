#include "npy_header.h"

#include "../values.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "values are stored as they lie in memory");

typedef struct array {
    ac_input input;
    ac_npy_header header;
    const uint8_t *values;
} array;

static ac_status open_array(const char *path, const ac_npy_params *params, array *file)
{
    AC_TRY(ac_input_open(path, params ? &params->memory : NULL, AC_MAX_FILE_BYTES, &file->input));
    ac_status status = ac_npy_parse_header(&file->input, &file->header, &file->values);
    if (status != AC_OK)
        ac_input_close(&file->input);
    return status;
}

static bool stored_alike(ac_data_type first, ac_data_type second)
{
    return ac_type_kind(first) == ac_type_kind(second) &&
           ac_data_type_size(first) == ac_data_type_size(second);
}

/* The bits of the value that comes at `index` in C order. */
static uint64_t fetch(const array *file, size_t index, size_t size)
{
    if (file->header.fortran_order) {
        const ac_list *shape = &file->header.shape;
        ac_list position = ac_position_of(index, *shape);
        index = 0;
        for (int axis = shape->count - 1; axis >= 0; axis--)
            index = index * (size_t)shape->values[axis] + (size_t)position.values[axis];
    }
    uint64_t bits = 0;
    memcpy(&bits, file->values + index * size, size);
    if (file->header.type == AC_TYPE_BOOL)
        return bits != 0;
    return file->header.big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
}

static ac_status convert(const array *file, const ac_values *target)
{
    ac_data_type from = file->header.type, to = target->info.type;
    size_t size = ac_data_type_size(from);
    bool alike = stored_alike(from, to);
    /* A double cannot carry these exactly. */
    bool wide_integers = size == 8 && target->value_size == 8 && ac_type_kind(from) != 'f' &&
                         ac_type_kind(to) != 'f';
    for (size_t i = 0; i < target->count; i++) {
        uint64_t bits = fetch(file, i, size);
        uint8_t *at = target->data + i * target->value_size;
        if (alike || (wide_integers && bits <= INT64_MAX)) {
            memcpy(at, &bits, size);
            continue;
        }
        double value = ac_scalar_load(from, &bits);
        if (!ac_type_holds(to, value))
            return ac_fail(AC_ERROR_INVALID, "the %s value %.17g at %s does not fit in %s",
                           ac_data_type_name(from), value,
                           ac_list_as_text(ac_position_of(i, file->header.shape)).text,
                           ac_data_type_name(to));
        ac_scalar_store(to, at, value);
    }
    return AC_OK;
}

static bool is_quantized(ac_data_type type)
{
    return (type >= AC_TYPE_QSYMM8 && type <= AC_TYPE_QSYMM8_PER_CHANNEL) ||
           type == AC_TYPE_QSYMM16 || type == AC_TYPE_QASYMM16;
}

static ac_status fill(ac_tensor *tensor, const array *file)
{
    AC_TRY(ac_check_tensor(tensor));
    const ac_tensor_info *info = ac_tensor_get_info(tensor);
    const ac_npy_header *header = &file->header;
    if (!ac_shapes_match(header->shape, ac_value_shape(info)))
        return ac_fail(AC_ERROR_INVALID, "the array has shape %s, but the tensor has %s",
                       ac_list_as_text(header->shape).text,
                       ac_list_as_text(ac_value_shape(info)).text);
    if (is_quantized(info->type) && ac_type_kind(header->type) == 'f')
        return ac_fail(AC_ERROR_INVALID, "the array is %s, but the tensor is %s; quantise it first",
                       ac_data_type_name(header->type), ac_data_type_name(info->type));
    size_t bytes = ac_tensor_info_dense_size(info);
    if (stored_alike(header->type, info->type) && header->type != AC_TYPE_BOOL &&
        !header->fortran_order && !header->big_endian)
        return ac_tensor_write(tensor, file->values, bytes);

    ac_values converted;
    AC_TRY(ac_values_allocate(tensor, &converted));
    ac_status status = convert(file, &converted);
    if (status == AC_OK)
        status = ac_tensor_write(tensor, converted.data, bytes);
    free(converted.data);
    return status;
}

ac_status ac_npy_read_header(const char *path, const ac_npy_params *params, ac_npy_header *header)
{
    if (!header)
        return ac_fail(AC_ERROR_INVALID, "ac_npy_read_header: header is NULL");
    array file;
    AC_TRY(ac_name_file(path, open_array(path, params, &file)));
    *header = file.header;
    ac_input_close(&file.input);
    return AC_OK;
}

ac_status ac_npy_load(ac_context *context, const char *path, const ac_npy_params *params,
                      ac_tensor **tensor)
{
    if (!tensor)
        return ac_fail(AC_ERROR_INVALID, "ac_npy_load: tensor is NULL");
    array file;
    AC_TRY(ac_name_file(path, open_array(path, params, &file)));
    ac_data_type type = params && params->type ? params->type : file.header.type;
    ac_tensor_info info = ac_array_info(type, file.header.shape);
    ac_tensor *created = NULL;
    ac_status status = ac_tensor_create(context, &info, &created);
    if (status == AC_OK)
        status = fill(created, &file);
    ac_input_close(&file.input);
    if (status == AC_OK)
        *tensor = created;
    else
        ac_tensor_destroy(created);
    return ac_name_file(path, status);
}

ac_status ac_npy_load_into(const char *path, const ac_npy_params *params, ac_tensor *tensor)
{
    array file;
    AC_TRY(ac_name_file(path, open_array(path, params, &file)));
    ac_status status = fill(tensor, &file);
    ac_input_close(&file.input);
    return ac_name_file(path, status);
}

static ac_status write_array(FILE *stream, const void *contents)
{
    const ac_values *values = contents;
    const ac_tensor_info *info = &values->info;
    if (ac_format_planes(info->format) > 1)
        return ac_fail(AC_ERROR_UNSUPPORTED, "%s is not one array; save each of its planes",
                       ac_format_name(info->format));
    ac_npy_write_header(stream, info->type, ac_value_shape(info));
    fwrite(values->data, values->value_size, values->count, stream);
    return AC_OK;
}

ac_status ac_npy_save(const char *path, ac_tensor *tensor)
{
    if (!path)
        return ac_fail(AC_ERROR_INVALID, "ac_npy_save: path is NULL");
    ac_values values;
    AC_TRY(ac_name_file(path, ac_values_read(tensor, &values)));
    ac_status status = ac_write_file(path, write_array, &values);
    free(values.data);
    return ac_name_file(path, status);
}
