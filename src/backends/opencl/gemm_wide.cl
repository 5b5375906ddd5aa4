/* The matrix product for a CPU's driver: a tile of whole panels' rows in each work-item's vector
 * registers, by which each value of A is broadcast straight from memory. */
#include "gemm_factors.cl"

#define ROWS 6

typedef REALS(PANEL) tile_row;

INLINE void end_run(float16 *totals, tile_row *sums)
{
    UNROLL
    for (int r = 0; r < ROWS; r++)
        END_RUN(PANEL, totals[r], sums[r]);
}

/* `rows` is a constant, so that the rows beyond it vanish from the code. */
INLINE void multiply(factors in, output out, int rows)
{
    int column = get_global_id(0) * PANEL, row = get_global_id(1) * rows;
    tile_row sums[ROWS];
    float16 totals[ROWS];
    int3 patches[ROWS];
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        sums[r] = 0;
        totals[r] = 0;
        patches[r] = patch_of(in, min(row + r, out.rows - 1));
    }

    const global T *b = weights_at(in, in.begin, column), *a[ROWS];
    int tap = in.begin / max(in.channels, 1), channel = in.begin - tap * in.channels;
    int summed = 0;
    for (; tap * in.channels < in.end; tap++, channel = 0) {
        int2 offset = tap_offset(in, tap);
        UNROLL
        for (int r = 0; r < ROWS; r++)
            a[r] = channels_at(in, patches[r], offset);
        int end = min(in.channels, in.end - tap * in.channels);
        do {
            int stop = IS_HALF ? min(end, channel + RUN) : end;
            if (IS_HALF && (summed += stop - channel) > RUN) {
                end_run(totals, sums);
                summed = stop - channel;
            }
            for (; channel < stop; channel++, b += PANEL) {
                tile_row weights = LOAD_REALS(PANEL, b);
                UNROLL
                for (int r = 0; r < ROWS; r++)
                    if (r < rows)
                        sums[r] = mad((tile_row)LOAD_REALS(1, a[r] + channel), weights, sums[r]);
            }
        } while (IS_HALF && channel < end);
    }

    /* The stack is as quick as anything here, and unrolling would only slow the build. */
    float tile[ROWS * PANEL];
    UNROLL
    for (int r = 0; r < ROWS; r++)
        vstore16(TOTAL_OF(PANEL, totals[r], sums[r]), r, tile);
    KEEP_ROLLED
    for (int i = 0; i < rows * 4; i++)
        store_sums(out, row + i / 4, column + i % 4 * 4, vload4(i, tile));
}

#define DEFINE_KERNEL(name, rows)                                                                  \
    kernel void name(GRID, OUTPUT, FACTORS)                                                        \
    {                                                                                              \
        GUARD_GRID();                                                                              \
        int batch = (uint)get_global_id(2) / size.w, split = get_global_id(2) - batch * size.w;    \
        OPEN_OUTPUT(out, batch, split);                                                            \
        OPEN_FACTORS(in, batch, split);                                                            \
        multiply(in, out, rows);                                                                   \
    }

DEFINE_KERNEL(multiply_wide_tile, ROWS)
DEFINE_KERNEL(multiply_wide_row, 1)
