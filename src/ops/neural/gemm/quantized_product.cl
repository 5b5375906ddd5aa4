/* Quantised convolution, and so matrix products: a tile of 4 x 4 sums in each work-item's
 * registers.
 *
 * A word is four channels of a tap. The weights are panels of [word of the depth][PANEL] words,
 * with the signs that the dot product takes. Where their zero point is then not 0, the kernel also
 * sums each row of A, and takes that many zero points off in the end. */
#include "dot_product.cl"
#include "quantized_output.cl"
#include "tile_walk.cl"

#define PANEL 16
#define B_STEP (PANEL * 4)
#define ONES 0x01010101u

/* The first `step` bytes from an address, or `count` if that is fewer. The rest are 0. */
INLINE uint4 load_words(uintptr_t address, int step, bool is_aligned, int count)
{
    if (step == 16)
        return *AT(uint4, address);
    if (step == 8)
        return (uint4)(*AT(uint2, address), 0, 0);
    uint word = as_uint(load_bytes(AT(uchar, address), count, is_aligned));
    return (uint4)(is_aligned || count >= 4 ? word : word & ((1u << 8 * count) - 1), 0, 0, 0);
}

#define WEIGHTS(k) (4 * k < STEP ? *AT(uint4, padding + b + k * B_STEP) : 0)
#define ADD_WORD(r, word, weights)                                                                 \
    sums##r = add_dots(word, weights, sums##r);                                                    \
    if (SUMS_ROWS)                                                                                 \
    row_sums.s##r = add_dot(word, ONES, row_sums.s##r)
#define MULTIPLY(r)                                                                                \
    if (r < ROWS) {                                                                                \
        uint4 words = load_words(a##r + done, STEP, IS_SRC_ALIGNED, channels - done);              \
        ADD_WORD(r, words.s0, b0);                                                                 \
        if (STEP > 4) {                                                                            \
            ADD_WORD(r, words.s1, b1);                                                             \
        }                                                                                          \
        if (STEP > 8) {                                                                            \
            ADD_WORD(r, words.s2, b2);                                                             \
            ADD_WORD(r, words.s3, b3);                                                             \
        }                                                                                          \
    }
#define STORE_ROW(r)                                                                               \
    if (r < ROWS && row + r < counts.s0)                                                           \
    store_quantized(out, row + r, add_wrapping(sums##r, -weight_zero_point * row_sums.s##r))

/* `counts` is the rows, a group's input and output channels, and the bytes of a panel. The panels
 * lie `panels` bytes behind the padding. STEP is the channels of a step: 4, or 8 or 16 where the
 * input is so aligned. */
kernel void quantized_product(GRID, BUFFER(src), BUFFER(padding), int panels, int4 counts,
                              int weight_zero_point, WALK, QUANTIZED_OUTPUT, CONSTANT(ROWS),
                              CONSTANT(HAS_GROUPS), CONSTANT(STEP), CONSTANT(IS_SRC_ALIGNED),
                              CONSTANT(SUMS_ROWS))
{
    GUARD_GRID();
    uint row = get_global_id(1) * ROWS, group = HAS_GROUPS ? get_global_id(2) : 0,
         channels = counts.s1;
    uint quad = group * grid.x + (uint)get_global_id(0);
    uintptr_t pixels = (uintptr_t)src_buffer + src_offset + group * channels;
    uintptr_t padding = (uintptr_t)padding_buffer + padding_offset;
    uint b = panels + quad / (PANEL / 4) * counts.s3 + quad % (PANEL / 4) * 16;
    OPEN_WALK();
    tap_cursor at = first_tap(walk, HAS_TAPS, row);
    int4 sums0 = 0, sums1 = 0, sums2 = 0, sums3 = 0, row_sums = 0;
    do {
        FIND_ROWS(at, pixels, padding);
        for (uint done = 0; done < channels; done += STEP, b += STEP / 4 * B_STEP) {
            uint4 b0 = WEIGHTS(0), b1 = WEIGHTS(1), b2 = WEIGHTS(2), b3 = WEIGHTS(3);
            EACH_ROW(MULTIPLY);
        }
        at = next_tap(walk, at);
    } while (HAS_TAPS && is_a_tap(walk, at));

    int column = get_global_id(0) * 4;
    OPEN_QUANTIZED_OUTPUT(out, quad, group * counts.s2 + column, counts.s2 - column);
    EACH_ROW(STORE_ROW);
}
