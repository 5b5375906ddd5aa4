/* Copies columns of B into a panel. */
#include "backends/cpu/product/kernel.h"
#include "simd/transpose_f32.h"

/* For a depth that is dense in memory, though maybe with its axes rotated, as in [O,I,H,W] weights:
 * the rows of the panel from one value to the next. Otherwise 0. */
static size_t dense_row_step(const ac_product_weights *b)
{
    size_t step = 1;
    for (int innermost = 2; innermost >= 0; step *= (size_t)b->depth_sizes[innermost--]) {
        size_t expected = sizeof(float);
        bool is_dense = true;
        for (int i = 0; i < 3; i++) {
            int axis = (innermost + 3 - i) % 3;
            is_dense &= b->depth_sizes[axis] == 1 || b->depth_strides[axis] == expected;
            expected *= (size_t)b->depth_sizes[axis];
        }
        if (is_dense)
            return step;
    }
    return 0;
}

/* Transposes a vector's worth of columns, whose depth is dense and at least a vector long. */
static void transpose_columns(float *panel, size_t width, const char *first,
                              const ac_product_weights *b, size_t columns, size_t row_step,
                              float factor)
{
    size_t depth = (size_t)(b->depth_sizes[0] * b->depth_sizes[1] * b->depth_sizes[2]);
    size_t stride = b->column_stride, at = 0, step = row_step * width, end = depth * width;
    vf32 scale = f32_splat(factor), square[F32_LANES];
    for (size_t k = 0; k < depth; k += F32_LANES) {
        if (k + F32_LANES > depth) { /* the last square overlaps the one before */
            k = depth - F32_LANES;
            at = (k % (depth / row_step) * row_step + k / (depth / row_step)) * width;
        }
        EACH (i, F32_LANES)
            square[i] =
                (size_t)i < columns ? f32_load((const float *)(first + i * stride) + k) : (vf32){0};
        f32_transpose(square);
        EACH (i, F32_LANES) {
            f32_store(panel + at, f32_multiply(square[i], scale));
            at += step;
            at = at < end ? at : at - end + width;
        }
    }
}

SIMD_INLINE void copy_row(float *row, size_t width, const char *values, const ac_product_weights *b,
                          size_t columns, float factor)
{
    size_t x = 0;
    if (b->column_stride == sizeof(float)) {
        vf32 scale = f32_splat(factor);
        for (; x < columns; x += F32_LANES)
            f32_store(row + x,
                      f32_multiply(f32_load_first((const float *)values + x, columns - x), scale));
    }
    for (; x < width; x++)
        row[x] = x < columns ? factor * *(const float *)(values + x * b->column_stride) : 0;
}

void AC_SIMD(ac_pack_f32)(float *panel, size_t width, const ac_product_weights *b, size_t columns,
                          float scale)
{
    const int64_t *sizes = b->depth_sizes;
    const size_t *strides = b->depth_strides;
    size_t row_step = dense_row_step(b);
    if (row_step && sizes[0] * sizes[1] * sizes[2] >= F32_LANES) {
        for (size_t x = 0; x < width; x += F32_LANES)
            transpose_columns(panel + x, width, ac_advance(b->data, x * b->column_stride), b,
                              x < columns ? columns - x : 0, row_step, scale);
        return;
    }
    for (int64_t outer = 0; outer < sizes[0]; outer++) {
        for (int64_t middle = 0; middle < sizes[1]; middle++) {
            const char *values = ac_advance(b->data, outer * strides[0] + middle * strides[1]);
            for (int64_t k = 0; k < sizes[2]; k++, panel += width, values += strides[2])
                copy_row(panel, width, values, b, columns, scale);
        }
    }
}
