/* The matrix product with a tile in each work-item's registers, and nothing in local memory. On
 * Mali and Adreno the caches share what neighbouring items load. */
#include "gemm_common.cl"

/* STEP values of a row of A come in one load. A CPU broadcasts each straight from memory. */
#ifdef CPU_TILE
#define ROWS 6
#define COLUMNS 16
#define STEP 1
#else
#define ROWS 4
#define COLUMNS 4
#define STEP 4
#endif

typedef REALS(COLUMNS) tile_row;

#define DEFINE_STEP(name, length)                                                                  \
    INLINE void name(tile_row *sums, int rows, const global T **a, int channel, const global T *b) \
    {                                                                                              \
        tile_row weights[length];                                                                  \
        UNROLL                                                                                     \
        for (int i = 0; i < length; i++)                                                           \
            weights[i] = LOAD_REALS(COLUMNS, b + i * PANEL);                                       \
        UNROLL                                                                                     \
        for (int r = 0; r < ROWS; r++) {                                                           \
            if (r >= rows)                                                                         \
                continue;                                                                          \
            REAL values[length];                                                                   \
            PASTE(v, store, length, )(LOAD_REALS(length, a[r] + channel), 0, values);              \
            UNROLL                                                                                 \
            for (int i = 0; i < length; i++)                                                       \
                sums[r] = mad((tile_row)values[i], weights[i], sums[r]);                           \
        }                                                                                          \
    }

DEFINE_STEP(whole_step, STEP)
DEFINE_STEP(single_step, 1)

INLINE void end_run(VECTOR(float, COLUMNS) * totals, tile_row *sums)
{
    UNROLL
    for (int r = 0; r < ROWS; r++)
        END_RUN(COLUMNS, totals[r], sums[r]);
}

/* `rows` is a constant, so that the rows beyond it vanish from the code. */
INLINE void multiply(factors in, output out, int rows)
{
    int column = get_global_id(0) * COLUMNS, row = get_global_id(1) * rows;
    tile_row sums[ROWS];
    VECTOR(float, COLUMNS) totals[ROWS];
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
            for (; channel + STEP <= stop; channel += STEP, b += STEP * PANEL)
                whole_step(sums, rows, a, channel, b);
            for (; STEP > 1 && channel < stop; channel++, b += PANEL)
                single_step(sums, rows, a, channel, b);
        } while (IS_HALF && channel < end);
    }

#ifdef CPU_TILE /* where the stack is as quick as anything, and unrolling only slows the build */
    float tile[ROWS * COLUMNS];
    UNROLL
    for (int r = 0; r < ROWS; r++)
        vstore16(TOTAL_OF(COLUMNS, totals[r], sums[r]), r, tile);
#pragma unroll 1
    for (int i = 0; i < rows * 4; i++)
        store_sums(out, row + i / 4, column + i % 4 * 4, vload4(i, tile));
#else
    UNROLL
    for (int r = 0; r < ROWS; r++)
        if (r < rows)
            store_sums(out, row + r, column, TOTAL_OF(COLUMNS, totals[r], sums[r]));
#endif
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

DEFINE_KERNEL(multiply_tile, ROWS)
DEFINE_KERNEL(multiply_row, 1)
