#include "backends/cpu/matrix_vector.h"
#include "simd/simd.h"

enum { DOT_ROWS = 8, COMBINED_ROWS = 4 };

/* `count` is the lanes that are read. */
SIMD_INLINE void add_products(vf32 *sums, const float *matrix, size_t step, const float *vector,
                              int rows, size_t count)
{
    vf32 factors = f32_load_first(vector, count);
    AC_UNROLL
    for (int r = 0; r < rows; r++)
        sums[r] = f32_fma(sums[r], f32_load_first(matrix + r * step, count), factors);
}

/* The last values, from a vector that overlaps those already added. */
SIMD_INLINE void add_last_products(vf32 *sums, const float *matrix, size_t step,
                                   const float *vector, int rows, size_t count)
{
    vs32 is_new = s32_lane_numbers() >= (int32_t)(F32_LANES - count);
    vf32 factors = f32_load(vector);
    AC_UNROLL
    for (int r = 0; r < rows; r++)
        sums[r] =
            f32_select(is_new, f32_fma(sums[r], f32_load(matrix + r * step), factors), sums[r]);
}

SIMD_INLINE void dot_rows(const ac_matrix_vector *work, size_t first, int rows)
{
    vf32 sums[DOT_ROWS];
    AC_UNROLL
    for (int r = 0; r < rows; r++)
        sums[r] = f32_splat(0);
    size_t length = work->length, step = work->row_step;
    for (size_t segment = 0; segment < work->segments; segment++) {
        const float *matrix = work->matrix + first * step + work->offsets[segment];
        const float *vector = work->vector + segment * length;
        size_t k = 0;
        for (; k + F32_LANES <= length; k += F32_LANES)
            add_products(sums, matrix + k, step, vector + k, rows, F32_LANES);
        if (rows == 1 && length < F32_LANES)
            add_products(sums, matrix, step, vector, rows, length);
        else if (k < length)
            add_last_products(sums, matrix + length - F32_LANES, step, vector + length - F32_LANES,
                              rows, length - k);
    }
    AC_UNROLL
    for (int r = 0; r < rows; r++)
        work->dst[(first + r) * work->dst_step] = work->scale * f32_sum(sums[r]);
}

static void dot(const ac_matrix_vector *work)
{
    size_t row = 0;
    for (; work->length >= F32_LANES && row + DOT_ROWS <= work->rows; row += DOT_ROWS)
        dot_rows(work, row, DOT_ROWS);
    for (; row < work->rows; row++)
        dot_rows(work, row, 1);
}

/* `count` is the lanes that exist. */
SIMD_INLINE void add_vectors(float *dst, const float *matrix, size_t step, const vf32 *factors,
                             int rows, size_t count)
{
    vf32 sum = f32_load_first(dst, count);
    AC_UNROLL
    for (int r = 0; r < rows; r++)
        sum = f32_fma(sum, f32_load_first(matrix + r * step, count), factors[r]);
    f32_store_first(dst, sum, count);
}

SIMD_INLINE void add_rows(const ac_matrix_vector *work, size_t first, int rows)
{
    vf32 factors[COMBINED_ROWS];
    AC_UNROLL
    for (int r = 0; r < rows; r++)
        factors[r] = f32_splat(work->scale * work->vector[first + r]);
    size_t length = work->length, step = work->row_step;
    const float *matrix = work->matrix + first * step;
    float *dst = work->dst;
    size_t x = 0;
    for (; x + F32_LANES <= length; x += F32_LANES)
        add_vectors(dst + x, matrix + x, step, factors, rows, F32_LANES);
    if (x < length)
        add_vectors(dst + x, matrix + x, step, factors, rows, length % F32_LANES);
}

static void combine(const ac_matrix_vector *work)
{
    memset(work->dst, 0, work->length * sizeof(float));
    size_t row = 0;
    for (; row + COMBINED_ROWS <= work->rows; row += COMBINED_ROWS)
        add_rows(work, row, COMBINED_ROWS);
    for (; row < work->rows; row++)
        add_rows(work, row, 1);
}

const ac_matrix_vector_kernels AC_SIMD(ac_matrix_vector_f32) = {dot, combine};
