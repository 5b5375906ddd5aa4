/* Turns columns of B, whatever their strides, into the rows of a panel, for values of one or two
 * bytes. Where a column's values lie side by side, squares of them are transposed in registers. */
#pragma once

#include "backends/cpu/product/kernel.h"
#include "core/loop.h"
#include "simd/transpose.h"

enum { MOST_PACKED_COLUMNS = 4 * F32_LANES < 32 ? 32 : 4 * F32_LANES };

/* Walks the depth of a column in the order of its memory. */
typedef struct walk {
    struct axis {
        size_t size, stride, step; /* the step is in the depth */
        size_t index;
    } axes[3]; /* innermost first */
    size_t offset, k;
} walk;

static walk walk_of(const ac_product_weights *b)
{
    walk result = {0};
    size_t step = 1;
    for (int i = 0; i < 3; i++) {
        struct axis next = {(size_t)b->depth_sizes[2 - i], b->depth_strides[2 - i], step, 0};
        step *= next.size;
        int place = i;
        for (; place > 0 && next.size > 1 &&
               (result.axes[place - 1].size == 1 || result.axes[place - 1].stride > next.stride);
             place--)
            result.axes[place] = result.axes[place - 1];
        result.axes[place] = next;
    }
    return result;
}

SIMD_INLINE void walk_on(walk *at)
{
    EACH (i, 3) {
        struct axis *axis = &at->axes[i];
        at->offset += axis->stride;
        at->k += axis->step;
        if (++axis->index < axis->size)
            return;
        axis->index = 0;
        at->offset -= axis->size * axis->stride;
        at->k -= axis->size * axis->step;
    }
}

/* As many steps of a walk as a square has: where each lies in a column, and its row of the panel.
 */
typedef struct stretch {
    size_t count, offsets[TILE_BYTES];
    uint8_t *rows[TILE_BYTES];
} stretch;

/* A whole stretch without gaps, of `count` columns from `first` on: a square, or half of one. */
SIMD_INLINE void transpose_stretch(const stretch *steps, const uint8_t *const *columns,
                                   size_t first, size_t count, int size)
{
    tile_row rows[TILE_BYTES];
    EACH (i, TILE_BYTES / size)
        rows[i] = tile_load(columns[first + i % count] + steps->offsets[0]);
    tile_transpose(rows, size);
    EACH (i, TILE_BYTES / size)
        memcpy(steps->rows[i] + first * size, &rows[i], count * size);
}

/* Fills [depth][width] with values of `size` bytes, and leaves anything beyond `count` in a row.
 * The width is a multiple of 8, or of 16 if it is more than that and the values are bytes. */
SIMD_INLINE void pack_columns(void *rows, size_t width, const ac_product_weights *b, size_t count,
                              int size)
{
    const size_t side = TILE_BYTES / (size_t)size;
    const size_t depth = (size_t)(b->depth_sizes[0] * b->depth_sizes[1] * b->depth_sizes[2]);
    const uint8_t *columns[MOST_PACKED_COLUMNS];
    for (size_t i = 0; i < MOST_PACKED_COLUMNS; i++)
        columns[i] = ac_advance(b->data, (i < count ? i : count - 1) * b->column_stride);
    walk at = walk_of(b);
    for (size_t done = 0; done < depth; done += side) {
        stretch steps;
        steps.count = depth - done < side ? depth - done : side;
        bool is_run = steps.count == side;
        for (size_t i = 0; i < steps.count; i++, walk_on(&at)) {
            steps.offsets[i] = at.offset;
            steps.rows[i] = ac_advance(rows, at.k * width * size);
            is_run &= at.offset == steps.offsets[0] + i * size;
        }
        if (is_run && width < side)
            transpose_stretch(&steps, columns, 0, side / 2, size);
        for (size_t first = 0; is_run && first + side <= width && first < count; first += side)
            transpose_stretch(&steps, columns, first, side, size);
        for (size_t i = 0; !is_run && i < steps.count; i++)
            ac_copy_row(steps.rows[i], size, columns[0] + steps.offsets[i],
                        (ptrdiff_t)b->column_stride, count, (size_t)size);
    }
}
