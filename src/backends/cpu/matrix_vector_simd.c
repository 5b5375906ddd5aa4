#include "backends/cpu/matrix_vector.h"
#include "simd/halves.h"

enum { DOT_ROWS = 8, COMBINED_ROWS = 4 };

/* `count` values of the matrix from `index` on. `is_half` is a constant here and below. */
SIMD_INLINE vf32 load(const void *matrix, size_t index, size_t count, bool is_half)
{
    if (!is_half)
        return f32_load_first((const float *)matrix + index, count);
    uint16_t few[F32_LANES] = {0};
    const uint16_t *values = (const uint16_t *)matrix + index;
    return f32_load_halves(count < F32_LANES ? memcpy(few, values, count * sizeof *few) : values);
}

SIMD_INLINE const void *from(const void *matrix, size_t index, bool is_half)
{
    return ac_advance(matrix, (ptrdiff_t)(index * (is_half ? sizeof(uint16_t) : sizeof(float))));
}

/* `count` is the lanes that are read. */
SIMD_INLINE void add_products(vf32 *sums, const void *matrix, size_t step, const float *vector,
                              int rows, size_t count, bool is_half)
{
    vf32 factors = f32_load_first(vector, count);
    EACH (r, rows)
        sums[r] = f32_fma(sums[r], load(matrix, r * step, count, is_half), factors);
}

/* The last values, from a vector that overlaps those already added. */
SIMD_INLINE void add_last_products(vf32 *sums, const void *matrix, size_t step, const float *vector,
                                   int rows, size_t count, bool is_half)
{
    vs32 is_new = s32_lane_numbers() >= (int32_t)(F32_LANES - count);
    vf32 factors = f32_load(vector);
    EACH (r, rows)
        sums[r] = f32_select(
            is_new, f32_fma(sums[r], load(matrix, r * step, F32_LANES, is_half), factors), sums[r]);
}

SIMD_INLINE void dot_rows(const ac_matrix_vector *work, size_t first, int rows, bool is_half)
{
    vf32 sums[DOT_ROWS];
    EACH (r, rows)
        sums[r] = f32_splat(0);
    size_t length = work->length, step = work->row_step;
    for (size_t segment = 0; segment < work->segments; segment++) {
        const void *matrix = from(work->matrix, first * step + work->offsets[segment], is_half);
        const float *vector = work->vector + segment * length;
        size_t k = 0;
        for (; k + F32_LANES <= length; k += F32_LANES)
            add_products(sums, from(matrix, k, is_half), step, vector + k, rows, F32_LANES,
                         is_half);
        if (rows == 1 && length < F32_LANES)
            add_products(sums, matrix, step, vector, rows, length, is_half);
        else if (k < length)
            add_last_products(sums, from(matrix, length - F32_LANES, is_half), step,
                              vector + length - F32_LANES, rows, length - k, is_half);
    }
    EACH (r, rows)
        work->dst[(first + r) * work->dst_step] = work->scale * f32_sum(sums[r]);
}

SIMD_INLINE void dot_of(const ac_matrix_vector *work, bool is_half)
{
    size_t row = 0;
    for (; work->length >= F32_LANES && row + DOT_ROWS <= work->rows; row += DOT_ROWS)
        dot_rows(work, row, DOT_ROWS, is_half);
    for (; row < work->rows; row++)
        dot_rows(work, row, 1, is_half);
}

/* `count` is the lanes that exist. */
SIMD_INLINE void add_vectors(float *dst, const void *matrix, size_t step, const vf32 *factors,
                             int rows, size_t count, bool is_half)
{
    vf32 sum = f32_load_first(dst, count);
    EACH (r, rows)
        sum = f32_fma(sum, load(matrix, r * step, count, is_half), factors[r]);
    f32_store_first(dst, sum, count);
}

SIMD_INLINE void add_rows(const ac_matrix_vector *work, size_t first, int rows, bool is_half)
{
    vf32 factors[COMBINED_ROWS];
    EACH (r, rows)
        factors[r] = f32_splat(work->scale * work->vector[first + r]);
    size_t length = work->length, step = work->row_step;
    const void *matrix = from(work->matrix, first * step, is_half);
    float *dst = work->dst;
    size_t x = 0;
    for (; x + F32_LANES <= length; x += F32_LANES)
        add_vectors(dst + x, from(matrix, x, is_half), step, factors, rows, F32_LANES, is_half);
    if (x < length)
        add_vectors(dst + x, from(matrix, x, is_half), step, factors, rows, length % F32_LANES,
                    is_half);
}

SIMD_INLINE void combine_of(const ac_matrix_vector *work, bool is_half)
{
    memset(work->dst, 0, work->length * sizeof(float));
    size_t row = 0;
    for (; row + COMBINED_ROWS <= work->rows; row += COMBINED_ROWS)
        add_rows(work, row, COMBINED_ROWS, is_half);
    for (; row < work->rows; row++)
        add_rows(work, row, 1, is_half);
}

static void dot(const ac_matrix_vector *work)
{
    work->is_half ? dot_of(work, true) : dot_of(work, false);
}

static void combine(const ac_matrix_vector *work)
{
    work->is_half ? combine_of(work, true) : combine_of(work, false);
}

const ac_matrix_vector_kernels AC_SIMD(ac_matrix_vector_f32) = {dot, combine};
