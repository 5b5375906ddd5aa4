/* The matrix product for mobile GPUs: a tile in each work-item's registers, and nothing in local
 * memory, since their caches share what neighbouring items load. A step takes four values from each
 * row of A and four rows of B, so that eight loads feed 64 products, or 128 in half. */
#include "gemm_output.cl"
#include "real.cl"
#include "tile_walk.cl"

#if IS_HALF
#define COLUMNS 8
#else
#define COLUMNS 4
#endif

#define QUAD_BYTES (4 * SIZE_OF(T))
#define RUN_BYTES (RUN * SIZE_OF(T))
#define B_STEP (PANEL * SIZE_OF(T))

typedef REALS(COLUMNS) tile_row;

/* The float totals of long sums of halves would not fit the registers beside the tile, so each
 * work-item has eight quads of memory for them, and goes there once in RUN products. The loops over
 * them stay loops, or an optimiser would keep all their addresses in registers. */
INLINE global float4 *total_at(uintptr_t totals, int4 grid, int index)
{
    uint item = ((uint)get_global_id(2) * grid.y + (uint)get_global_id(1)) * grid.x +
                (uint)get_global_id(0);
    return (global float4 *)(totals + (ulong)item * 128 + index * 16);
}

#define TOTAL(index) (*total_at((uintptr_t)totals_buffer + totals_offset, grid, index))

#define WEIGHTS(k) LOAD_ALIGNED_REALS(COLUMNS, AT(T, zeros + (b + k * B_STEP)))
#define MULTIPLY_FOUR(r)                                                                           \
    if (r < ROWS) {                                                                                \
        const global T *from = AT(T, a##r + done);                                                 \
        REALS(4) x = IS_A_ALIGNED ? LOAD_ALIGNED_REALS(4, from) : LOAD_REALS(4, from);             \
        sums##r = mad((tile_row)x.s1, b1, mad((tile_row)x.s0, b0, sums##r));                       \
        sums##r = mad((tile_row)x.s3, b3, mad((tile_row)x.s2, b2, sums##r));                       \
    }
#define MULTIPLY_ONE(r)                                                                            \
    if (r < ROWS)                                                                                  \
    sums##r = mad((tile_row)LOAD_REALS(1, AT(T, a##r + done)), b0, sums##r)
#define STORE_ROW(r)                                                                               \
    if (r < ROWS && row + r < out.rows) {                                                          \
        float4 total = QUAD_OF(COLUMNS, sums##r, part);                                            \
        if (IS_LONG && turn > turn_mask)                                                           \
            total += TOTAL(2 * r + part);                                                          \
        store_row(out, row + r, first, total, biases);                                             \
    }

/* `depths` is the bytes of the channels, of a split's part of them, of a panel and of a batch's
 * panels. A split has its channels of every tap. IS_A_ALIGNED also says that they are whole quads,
 * and IS_LONG that there are more than RUN products of halves; a run then has
 * turn_mask + 1 turns. */
kernel void multiply_tile(GRID, OUTPUT, MATRIX(a), BUFFER(zeros), int4 depths, int panels,
                          int turn_mask, WALK, BUFFER(totals), CONSTANT(ROWS), CONSTANT(IS_BATCH),
                          CONSTANT(IS_A_ALIGNED), CONSTANT(IS_LONG))
{
    GUARD_GRID();
    int column = get_global_id(0) * COLUMNS, row = get_global_id(1) * ROWS;
    int batch = IS_BATCH ? get_global_id(2) : 0, split = 0, skipped = 0;
    uint bytes = depths.x;
    if (ENDING == TO_PARTIALS) {
        batch = IS_BATCH ? quotient(batch, size.w) : 0;
        split = get_global_id(2) - batch * size.w;
        skipped = min(split * depths.y, depths.x);
        bytes = min(depths.y, depths.x - skipped);
    }
    uintptr_t pixels = (uintptr_t)a_buffer + a_offset + (uint)(batch * a_strides.z + skipped);
    uintptr_t zeros = (uintptr_t)zeros_buffer + zeros_offset;
    /* The panels lie this far behind the zeros, so one address serves both. */
    uint b = panels + batch * depths.w + (uint)column / PANEL * depths.z + skipped * PANEL +
             (uint)column % PANEL * SIZE_OF(T);
    OPEN_WALK();
    tap_cursor at = first_tap(walk, HAS_TAPS, row);
    tile_row sums0 = 0, sums1 = 0, sums2 = 0, sums3 = 0;

    /* A turn takes a tap, or a run of its channels. `done` counts bytes of A. */
    uint done = 0, turn = 0;
    do {
        FIND_ROWS(at, pixels, zeros);
        uint end = IS_LONG ? min(bytes, done + RUN_BYTES) : bytes;
        /* Taps of odd channels are mostly an image's three, so they go one by one. */
        for (; IS_A_ALIGNED ? done < end : !HAS_TAPS && done + QUAD_BYTES <= end;
             done += QUAD_BYTES) {
            tile_row b0 = WEIGHTS(0), b1 = WEIGHTS(1), b2 = WEIGHTS(2), b3 = WEIGHTS(3);
            EACH_ROW(MULTIPLY_FOUR);
            b += 4 * B_STEP;
        }
        for (; !IS_A_ALIGNED && done < end; done += SIZE_OF(T)) {
            tile_row b0 = WEIGHTS(0);
            EACH_ROW(MULTIPLY_ONE);
            b += B_STEP;
        }
        if (!IS_LONG || done == bytes) {
            at = next_tap(walk, at);
            b += (depths.x - done) * PANEL;
            done = 0;
        }
        if (IS_LONG && (++turn & turn_mask) == 0) {
            KEEP_ROLLED
            for (int i = 0; i < 8; i += 2) {
                float4 low = QUAD_OF(COLUMNS, sums0, 0), high = QUAD_OF(COLUMNS, sums0, 1);
                if (turn > turn_mask + 1)
                    low += TOTAL(i), high += TOTAL(i + 1);
                TOTAL(i) = low, TOTAL(i + 1) = high;
                sums0 = sums1, sums1 = sums2, sums2 = sums3, sums3 = 0;
            }
        }
    } while ((HAS_TAPS || IS_LONG) && is_a_tap(walk, at));

    OPEN_OUTPUT(out, batch, split);
    UNROLL
    for (int part = 0; part < COLUMNS / 4; part++) {
        int first = column + 4 * part;
        if (part == 0 || first < out.columns) {
            float4 biases = biases_at(out, first);
            EACH_ROW(STORE_ROW);
        }
    }
}
