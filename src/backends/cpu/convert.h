/* Conversion between data types, and blocks of values, which let one kernel serve many types and
 * any strides. */
#pragma once

#include "backends/cpu/elementwise.h"
#include "core/numbers.h"

/* As ac_cast_configure(). */
typedef struct ac_conversion {
    ac_data_type from, to;
    bool saturate, round;
    int left_shift, right_shift;
} ac_conversion;

/* Its params are an ac_conversion. */
AC_DECLARE_KERNEL(ac_elementwise_kernel, ac_convert);

/* The part of that which has no vector code: 64-bit types and U32. */
void ac_convert_wide(void *dst, const void *src, size_t count, const ac_conversion *conversion);

/* Room for a piece of values of any type, which stays in the first cache. */
enum { AC_PIECE = 512 };
typedef struct ac_piece {
    _Alignas(AC_ALIGNMENT) char bytes[AC_PIECE * sizeof(int64_t) + AC_ALIGNMENT];
} ac_piece;

/* `rows` of `width` values in a tensor. The steps are in bytes, and may be zero or negative. */
typedef struct ac_strided_rows {
    void *data;
    ac_data_type type;
    ptrdiff_t step, row_step;
    size_t width, rows;
} ac_strided_rows;

/* Whether the rows are one dense run of values of this type. Any others must fit in a piece. */
bool ac_rows_are(const ac_strided_rows *block, ac_data_type type);

/* Their values as a dense run of `type`: where they lie if possible, and else in `spare`. */
const void *ac_rows_read(const ac_call *call, const ac_strided_rows *block, ac_data_type type,
                         ac_piece *spare);

void ac_rows_write(const ac_call *call, const ac_strided_rows *block, const void *values,
                   ac_data_type type, bool saturate);

/* Whether vector kernels take the type, as F32 or as S32. */
static inline bool ac_has_lanes(ac_data_type type)
{
    return ac_fits_s32(type) || ac_type_in(type, AC_FLOAT_TYPES);
}
