#include "backends/cpu/convert.h"

#include "core/loop.h"
#include "core/scalar.h"

#include <math.h>
#include <string.h>

enum { BATCH = 64 };

#define COPY_EACH(to_type, from_type)                                                              \
    for (size_t i = 0; i < count; i++)                                                             \
        ((to_type *)dst)[i] = (to_type)((const from_type *)src)[i];                                \
    break

/* U64 keeps its bits. */
static void widen_integers(int64_t *dst, const void *src, ac_data_type type, size_t count)
{
    switch (type) {
    case AC_TYPE_BOOL:
    case AC_TYPE_U8: COPY_EACH(int64_t, uint8_t);
    case AC_TYPE_S8: COPY_EACH(int64_t, int8_t);
    case AC_TYPE_U16: COPY_EACH(int64_t, uint16_t);
    case AC_TYPE_S16: COPY_EACH(int64_t, int16_t);
    case AC_TYPE_U32: COPY_EACH(int64_t, uint32_t);
    case AC_TYPE_S32: COPY_EACH(int64_t, int32_t);
    default: COPY_EACH(int64_t, int64_t);
    }
}

static void wrap_integers(void *dst, const int64_t *src, ac_data_type type, size_t count)
{
    switch (type == AC_TYPE_BOOL ? 0 : ac_data_type_size(type)) {
    case 0: COPY_EACH(bool, int64_t);
    case 1: COPY_EACH(uint8_t, int64_t);
    case 2: COPY_EACH(uint16_t, int64_t);
    case 4: COPY_EACH(uint32_t, int64_t);
    default: COPY_EACH(int64_t, int64_t);
    }
}

static void shift_and_limit(int64_t *values, size_t count, const ac_conversion *conversion)
{
    bool limits = conversion->saturate && conversion->to != AC_TYPE_BOOL;
    if (!limits && !conversion->left_shift && !conversion->right_shift)
        return;
    int64_t lowest = ac_lowest_integer(conversion->to);
    uint64_t highest = ac_highest_integer(conversion->to);
    for (size_t i = 0; i < count; i++) {
        bool is_negative = values[i] < 0 && conversion->from != AC_TYPE_U64;
        uint64_t bits = (uint64_t)values[i] << conversion->left_shift;
        if (is_negative)
            values[i] =
                ac_max((int64_t)bits >> conversion->right_shift, limits ? lowest : INT64_MIN);
        else if (limits && bits >> conversion->right_shift > highest)
            values[i] = (int64_t)highest;
        else
            values[i] = (int64_t)(bits >> conversion->right_shift);
    }
}

static void convert_integers(void *dst, const void *src, size_t count,
                             const ac_conversion *conversion)
{
    int64_t values[BATCH];
    widen_integers(values, src, conversion->from, count);
    if (!ac_is_float(conversion->to)) {
        shift_and_limit(values, count, conversion);
        wrap_integers(dst, values, conversion->to, count);
        return;
    }
    bool is_unsigned = conversion->from == AC_TYPE_U64;
    for (size_t i = 0; i < count; i++) {
        float single = is_unsigned ? (float)(uint64_t)values[i] : (float)values[i];
        if (conversion->to == AC_TYPE_F64)
            ((double *)dst)[i] = is_unsigned ? (double)(uint64_t)values[i] : (double)values[i];
        else if (conversion->to == AC_TYPE_F32)
            ((float *)dst)[i] = single;
        else
            ((uint16_t *)dst)[i] = ac_half_from_float(single);
    }
}

static void convert_floats(char *dst, const char *src, size_t count,
                           const ac_conversion *conversion)
{
    size_t from_size = ac_data_type_size(conversion->from),
           to_size = ac_data_type_size(conversion->to);
    bool truncates = !conversion->round && ac_type_in(conversion->to, AC_INTEGER_TYPES);
    for (size_t i = 0; i < count; i++) {
        double value = ac_scalar_load(conversion->from, src + i * from_size);
        ac_scalar_store(conversion->to, dst + i * to_size, truncates ? trunc(value) : value);
    }
}

void ac_convert_wide(void *dst, const void *src, size_t count, const ac_conversion *conversion)
{
    if (ac_is_float(conversion->from)) {
        convert_floats(dst, src, count, conversion);
        return;
    }
    size_t from_size = ac_data_type_size(conversion->from),
           to_size = ac_data_type_size(conversion->to);
    for (size_t done = 0; done < count; done += BATCH)
        convert_integers((char *)dst + done * to_size, (const char *)src + done * from_size,
                         (size_t)ac_min(BATCH, (int64_t)(count - done)), conversion);
}

bool ac_rows_are(const ac_strided_rows *block, ac_data_type type)
{
    ptrdiff_t size = (ptrdiff_t)ac_data_type_size(type);
    return block->type == type && (block->step == size || block->width == 1) &&
           (block->rows == 1 || block->row_step == size * (ptrdiff_t)block->width);
}

/* Writes up to 31 bytes too many, for which a piece has room. */
static void repeat(char *dst, const void *value, size_t size, size_t count)
{
    uint64_t pattern = size == 1   ? *(const uint8_t *)value * 0x0101010101010101u
                       : size == 2 ? *(const uint16_t *)value * 0x0001000100010001u
                       : size == 4 ? *(const uint32_t *)value * 0x0000000100000001u
                                   : 0;
    if (size == sizeof pattern)
        memcpy(&pattern, value, sizeof pattern);
    uint64_t __attribute__((vector_size(16))) two = {pattern, pattern};
    for (size_t done = 0; done < count * size; done += 2 * sizeof two) {
        memcpy(dst + done, &two, sizeof two);
        memcpy(dst + done + sizeof two, &two, sizeof two);
    }
}

static const void *gather(const ac_strided_rows *block, ac_piece *spare)
{
    if (ac_rows_are(block, block->type))
        return block->data;
    size_t size = ac_data_type_size(block->type);
    for (size_t row = 0; row < block->rows; row++) {
        char *to = spare->bytes + row * block->width * size;
        const void *from = ac_advance(block->data, (ptrdiff_t)row * block->row_step);
        if (block->step == 0)
            repeat(to, from, size, block->width);
        else
            ac_copy_row(to, (ptrdiff_t)size, from, block->step, block->width, size);
    }
    return spare->bytes;
}

const void *ac_rows_read(const ac_call *call, const ac_strided_rows *block, ac_data_type type,
                         ac_piece *spare)
{
    if (block->type == type)
        return gather(block, spare);
    ac_piece gathered;
    const void *values = gather(block, &gathered);
    AC_KERNEL(call, ac_convert)(spare->bytes, &values, block->width * block->rows,
                                &(ac_conversion){.from = block->type, .to = type});
    return spare->bytes;
}

void ac_rows_write(const ac_call *call, const ac_strided_rows *block, const void *values,
                   ac_data_type type, bool saturate)
{
    ac_piece converted;
    if (block->type != type) {
        void *to = ac_rows_are(block, block->type) ? block->data : converted.bytes;
        ac_conversion conversion = {.from = type, .to = block->type, .saturate = saturate};
        AC_KERNEL(call, ac_convert)(to, &values, block->width * block->rows, &conversion);
        values = to;
    }
    size_t size = ac_data_type_size(block->type);
    for (size_t row = 0; values != block->data && row < block->rows; row++)
        ac_copy_row(ac_advance(block->data, (ptrdiff_t)row * block->row_step), block->step,
                    (const char *)values + row * block->width * size, (ptrdiff_t)size, block->width,
                    size);
}
