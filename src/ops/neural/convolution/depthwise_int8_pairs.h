/* Quantised 3x3 depthwise convolution on AArch64: eight channels along a line, two pixels a turn.
 *
 * With only eight channels, the weights and the multipliers stay in registers, and each load is of
 * 64 bits, which an in-order core does beside other work. A column of the input is added to all the
 * windows that it lies in, and then dropped. The statements are volatile, and in an order that
 * leaves no instruction waiting for the one before. */
#pragma once

#include "ops/neural/convolution/depthwise_int8_taps.h"

enum { HALF_CHANNELS = U8_LANES / 2 };

/* A column is two vectors that each hold all three lines of four channels, or else a vector of
 * 16-bit values for each line. */
#ifdef SIMD_HAS_BYTE_DOT
enum { HAS_DOTS = true, COLUMN_VECTORS = 2 };
#else
enum { HAS_DOTS = false, COLUMN_VECTORS = 3 };
#endif

typedef struct held_column {
    vu8 lines[3]; /* as loaded */
    vu8 ready[COLUMN_VECTORS];
} held_column;

/* In the padding, a line stays on one pixel of zero points. */
typedef struct cursors {
    const uint8_t *pixels[3];
    size_t steps[3];
} cursors;

typedef struct slider {
    cursors from;
    size_t columns_left;   /* until `from` changes */
    const cursors *inside; /* NULL once it has been entered */
    const pass *work;
    vu8 weights[3][COLUMN_VECTORS], flips;
    vs32 biases[2], shifts[2], fractions[2];
} slider;

SIMD_INLINE void start_column(slider *at)
{
    if (__builtin_expect(at->columns_left-- != 0, true))
        return;
    const uint8_t *outside = (const uint8_t *)&at->work->outside;
    at->from = at->inside ? *at->inside : (cursors){{outside, outside, outside}, {0}};
    at->columns_left = at->inside ? at->work->part->inside - 1 : SIZE_MAX;
    at->inside = NULL;
}

SIMD_INLINE void load_line(slider *at, held_column *next, int line)
{
    __asm__ volatile("ld1 {%0.8b}, [%1], %2"
                     : "=w"(next->lines[line]), "+r"(at->from.pixels[line])
                     : "r"(at->from.steps[line]));
}

SIMD_INLINE void load_column(slider *at, held_column *next)
{
    start_column(at);
    EACH (line, 3)
        load_line(at, next, line);
}

/* Of `count` columns, a stage at a time. */
SIMD_INLINE void make_ready(const slider *at, held_column *columns, int count, bool flips)
{
    EACH (i, flips * 3 * count)
        SIMD_EMIT("eor %0.8b, %0.8b, %1.8b", "+w"(columns[i / 3].lines[i % 3]), "w"(at->flips));
    EACH (i, !HAS_DOTS * 3 * count)
        SIMD_EMIT("uxtl %0.8h, %1.8b", "=w"(columns[i / 3].ready[i % 3]),
                  "w"(columns[i / 3].lines[i % 3]));
    EACH (i, HAS_DOTS * count) { /* the fourth byte meets a weight of zero */
        vu8 *own = columns[i].lines;
        SIMD_EMIT("zip1 %0.16b, %0.16b, %1.16b", "+w"(own[0]), "w"(own[1]));
        SIMD_EMIT("zip1 %0.16b, %1.16b, %1.16b", "=w"(own[2]), "w"(own[2]));
    }
    EACH (i, HAS_DOTS * count) {
        const vu8 *own = columns[i].lines;
        SIMD_EMIT("zip1 %0.8h, %1.8h, %2.8h", "=w"(columns[i].ready[0]), "w"(own[0]), "w"(own[2]));
        SIMD_EMIT("zip2 %0.8h, %1.8h, %2.8h", "=w"(columns[i].ready[1]), "w"(own[0]), "w"(own[2]));
    }
}

/* With dot products there are registers to spare, so a line of `next` is loaded beside each. */
SIMD_INLINE void add_column(slider *at, vs32 *sums, const held_column *values, int x,
                            held_column *next, int first_line)
{
    EACH (i, COLUMN_VECTORS) {
        vu8 a = values->ready[i], b = at->weights[x][i];
#ifdef SIMD_HAS_BYTE_DOT
        SIMD_EMIT("sdot %0.4s, %1.16b, %2.16b", "+w"(sums[i]), "w"(a), "w"(b));
        int line = first_line + i;
        if (next && line % 3 == 0)
            start_column(at);
        if (next)
            load_line(at, &next[line / 3], line % 3);
#else
        (void)next, (void)first_line;
        SIMD_EMIT("smlal %0.4s, %1.4h, %2.4h", "+w"(sums[0]), "w"(a), "w"(b));
        SIMD_EMIT("smlal2 %0.4s, %1.8h, %2.8h", "+w"(sums[1]), "w"(a), "w"(b));
#endif
    }
}

SIMD_INLINE void restart_sums(const slider *at, vs32 *sums, const vs32 *biases)
{
    EACH (i, 2) {
        if (HAS_DOTS)
            SIMD_EMIT("mov %0.16b, %1.16b", "=&w"(sums[i]), "w"(at->biases[i]));
        else
            SIMD_EMIT("ldr %q0, %1", "=w"(sums[i]), "m"(biases[i]));
    }
}

/* Brings in the two columns after `now`, whose lines add_column() has loaded if it could. */
SIMD_INLINE void take_columns(slider *at, held_column *now, bool flips)
{
    EACH (i, !HAS_DOTS * 2)
        load_column(at, &now[i]);
    make_ready(at, now, 2, flips);
}

/* `half` is of the block's channels. `stride`, `flips` and `is_plain` are constants. */
SIMD_INLINE void slide_pairs(const pass *work, int half, int stride, bool flips, bool is_plain)
{
    const ac_quantized_product *product = &work->layer->product;
    const ac_depthwise_int8_part *part = work->part;
    const block *packed = work->packed;
    const size_t first = work->first + (size_t)half * HALF_CHANNELS;
    const uint8_t *outside = (const uint8_t *)&work->outside;
    cursors inside;
    EACH (i, 3) {
        inside.pixels[i] = part->lines[i] ? part->lines[i] + first : outside;
        inside.steps[i] = part->lines[i] ? product->src_strides[2] : 0;
    }
    slider at = {{{outside, outside, outside}, {0}},
                 part->before,
                 part->inside ? &inside : NULL,
                 work,
                 .flips = u8_splat(work->layer->src.flip)};
    const vs32 *biases = packed->biases + 2 * half;
    EACH (i, 3 * COLUMN_VECTORS) {
        int x = i / COLUMN_VECTORS, own = i % COLUMN_VECTORS;
        at.weights[x][own] = (vu8)(HAS_DOTS ? packed->taps[x].planes[(2 * half + own) % PLANES]
                                            : packed->taps[i].planes[half]);
    }
    EACH (i, 2) {
        at.biases[i] = biases[i];
        at.shifts[i] = packed->multipliers.shifts[2 * half + i];
        at.fractions[i] = packed->multipliers.fractions[2 * half + i];
    }
    const ac_output_range *bounds = &product->output.range;
    const byte_range range = byte_range_of(bounds->zero_point, bounds->low, bounds->high);
    __asm__ volatile("" ::: "memory"); /* the loads do not say what they read */

    /* Between turns, the sums lack only the columns from `now` on. */
    held_column now[2];
    vs32 sums[2][2], done[4];
    EACH (i, 3 - stride)
        load_column(&at, &now[i]);
    make_ready(&at, now, 3 - stride, flips);
    EACH (i, 3 - stride) {
        restart_sums(&at, sums[i], biases);
        add_column(&at, sums[i], &now[i], 0, NULL, 0);
    }
    if (stride == 1)
        add_column(&at, sums[0], &now[1], 1, NULL, 0);
    EACH (i, 2)
        load_column(&at, &now[i]);
    make_ready(&at, now, 2, flips);

    uint8_t *dst = part->dst + first;
    const size_t step = product->dst_stride;
    for (ptrdiff_t left = (ptrdiff_t)part->count; left > 0; left -= 2, dst += 2 * step) {
        if (stride == 1) {
            add_column(&at, sums[1], &now[0], 1, now, 0);
            add_column(&at, sums[0], &now[0], 2, now, 2);
            add_column(&at, sums[1], &now[1], 2, now, 4);
        } else {
            restart_sums(&at, sums[1], biases);
            add_column(&at, sums[0], &now[0], 1, now, 0);
            add_column(&at, sums[1], &now[1], 0, now, 2);
            add_column(&at, sums[0], &now[1], 2, now, 4);
            take_columns(&at, now, flips);
            add_column(&at, sums[1], &now[0], 1, now, 0);
            add_column(&at, sums[1], &now[1], 2, now, 2);
        }
        EACH (pixel, 2) {
            EACH (i, 2)
                SIMD_EMIT("sqshl %0.4s, %1.4s, %2.4s", "=w"(done[2 * pixel + i]),
                          "w"(sums[pixel][i]), "w"(at.shifts[i]));
            if (pixel < 3 - stride)
                restart_sums(&at, sums[pixel], biases);
        }
        EACH (i, 4)
            IN_PLACE("sqdmulh %0.4s, %0.4s, %1.4s", done[i], at.fractions[i % 2]);
        add_column(&at, sums[0], &now[stride - 1], 0, stride == 2 ? now : NULL, 4);
        EACH (i, 2)
            SIMD_EMIT("uzp2 %0.8h, %1.8h, %2.8h", "=w"(done[2 * i]), "w"(done[2 * i]),
                      "w"(done[2 * i + 1]));
        if (stride == 1)
            add_column(&at, sums[1], &now[1], 0, NULL, 0);
        EACH (i, !is_plain * 2)
            IN_PLACE("sqadd %0.8h, %0.8h, %1.8h", done[2 * i], range.offset);
        if (stride == 1)
            add_column(&at, sums[0], &now[1], 1, NULL, 0);
        vu8 bytes[2];
        EACH (i, 2)
            SIMD_EMIT("sqrshrun %0.8b, %1.8h, #6", "=w"(bytes[i]), "w"(done[2 * i]));
        take_columns(&at, now, flips);
        EACH (i, !is_plain * 2)
            IN_PLACE("umin %0.8b, %0.8b, %1.8b", bytes[i], range.span);
        EACH (i, 2)
            SIMD_EMIT("add %0.8b, %1.8b, %2.8b", "=w"(bytes[i]), "w"(bytes[i]), "w"(range.low));
        /* The pixel after an odd last one goes under it. */
        memcpy(dst + (left > 1 ? step : 0), &bytes[1], HALF_CHANNELS);
        memcpy(dst, &bytes[0], HALF_CHANNELS);
    }
}

/* A last block that overlaps the one before by half or more has only its second half to do. */
SIMD_INLINE void slide_blocks(pass work, int stride, bool flips, bool is_plain)
{
    size_t channels = (size_t)work.layer->product.groups;
    for (size_t next = 0; next < channels; next += HALF_CHANNELS) {
        size_t index = next / U8_LANES;
        work.first = first_channel(index, channels);
        work.packed = ac_advance(work.part->packed, (ptrdiff_t)(index * work.layer->block_bytes));
        slide_pairs(&work, next >= work.first + HALF_CHANNELS, stride, flips, is_plain);
    }
}

#define DEFINE_SLIDE(name, stride, flips, is_plain)                                                \
    static void name(const pass *work)                                                             \
    {                                                                                              \
        slide_blocks(*work, stride, flips, is_plain);                                              \
    }

DEFINE_SLIDE(slide_by_1, 1, true, false)
DEFINE_SLIDE(slide_by_2, 2, true, false)
DEFINE_SLIDE(slide_plainly_by_1, 1, !HAS_DOTS, true)
DEFINE_SLIDE(slide_plainly_by_2, 2, !HAS_DOTS, true)

/* Returns false if the layer is not for this code. */
static bool convolve_in_pairs(const pass *work)
{
    const ac_depthwise_int8 *layer = work->layer;
    const ac_window *window = &layer->product.window;
    const ac_output_range *range = &layer->product.output.range;
    int64_t channels = layer->product.groups;
    if (window->size[0] != 3 || window->size[1] != 3 || window->dilation[1] != 1 ||
        window->stride[1] > 2 || (channels != HALF_CHANNELS && channels < U8_LANES) ||
        (KEEPS_ZERO_POINT && layer->weights.zero_point))
        return false;
    /* An out-of-order core hides the waits by itself, and does better with whole vectors. */
    if (!work->part->is_in_order && channels > HALF_CHANNELS)
        return false;
    if (is_plain_range(range->zero_point, range->low, range->high) &&
        !(HAS_DOTS && layer->src.flip))
        (window->stride[1] == 1 ? slide_plainly_by_1 : slide_plainly_by_2)(work);
    else
        (window->stride[1] == 1 ? slide_by_1 : slide_by_2)(work);
    return true;
}
