/* The matrix product for GPUs with fast local memory. A work-group of 16 x 16 items has a block of
 * up to 2 x 2 squares of 64, and each item a 4 x 4 tile of each square. While they multiply one
 * slice of the depth, the next is on its way from global memory. */
#include "gemm_factors.cl"

#define SQUARE 64
#define SLICE 16
#define MOST 2 /* squares along a side */

typedef REALS(4) real4;

/* `count` is a constant after inlining, so the squares beyond it vanish from the code. */
#define EACH_SQUARE(i, count)                                                                      \
    UNROLL                                                                                         \
    for (int i = 0; i < MOST; i++)                                                                 \
        if (i < (count))

/* A place in the depth, which moves on without dividing. */
typedef struct {
    int k, channel;
    int2 tap;
} depth_cursor;

INLINE depth_cursor cursor_at(factors in, int k)
{
    int tap = (uint)k / max(in.channels, 1), y = (uint)tap / in.taps_across;
    return (depth_cursor){k, k - tap * in.channels, (int2)(tap - y * in.taps_across, y)};
}

INLINE depth_cursor advance(factors in, depth_cursor at, int distance)
{
    at.k += distance;
    for (at.channel += distance; at.channel >= in.channels && at.k < in.end;
         at.channel -= in.channels)
        at.tap = at.tap.x + 1 < in.taps_across ? at.tap + (int2)(1, 0) : (int2)(0, at.tap.y + 1);
    return at;
}

/* Four values of a row of A. */
INLINE real4 fetch_a(factors in, int3 patch, depth_cursor at, bool is_aligned)
{
    if (is_aligned)
        return at.k < in.end ? LOAD_ALIGNED_REALS(4, channels_at(in, patch, at.tap * in.dilation) +
                                                         at.channel)
                             : 0;
    REAL values[4];
    UNROLL
    for (int i = 0; i < 4; i++, at = advance(in, at, 1))
        values[i] = at.k < in.end
                        ? LOAD_REALS(1, channels_at(in, patch, at.tap * in.dilation) + at.channel)
                        : 0;
    return vload4(0, values);
}

INLINE real4 fetch_b(factors in, output out, int k, int column)
{
    return k < in.end && column < out.columns ? LOAD_ALIGNED_REALS(4, weights_at(in, k, column))
                                              : 0;
}

/* In local memory, each step of a slice has this many quads. The spare one spreads A's transposing
 * stores over the banks. */
#define QUADS(squares) ((squares) * 16 + 1)

INLINE void store_transposed(local REAL *column, int step, real4 values)
{
    column[0] = values.s0;
    column[step] = values.s1;
    column[2 * step] = values.s2;
    column[3 * step] = values.s3;
}

INLINE void multiply_slice(real4 sums[MOST][MOST][4], int down, int across, const local real4 *a,
                           const local real4 *b)
{
    UNROLL
    for (int k = 0; k < SLICE; k++) {
        EACH_SQUARE (i, down) {
            real4 rows = a[k * QUADS(down) + i * 16];
            EACH_SQUARE (j, across) {
                real4 columns = b[k * QUADS(across) + j * 16];
                sums[i][j][0] = mad((real4)rows.s0, columns, sums[i][j][0]);
                sums[i][j][1] = mad((real4)rows.s1, columns, sums[i][j][1]);
                sums[i][j][2] = mad((real4)rows.s2, columns, sums[i][j][2]);
                sums[i][j][3] = mad((real4)rows.s3, columns, sums[i][j][3]);
            }
        }
    }
}

INLINE void end_run(float4 totals[MOST][MOST][4], real4 sums[MOST][MOST][4], int down, int across)
{
    EACH_SQUARE (i, down) {
        EACH_SQUARE (j, across) {
            UNROLL
            for (int r = 0; r < 4; r++)
                END_RUN(4, totals[i][j][r], sums[i][j][r]);
        }
    }
}

INLINE void multiply(factors in, output out, int down, int across, local real4 *a, local real4 *b)
{
    uint item = get_local_id(0);
    int left = get_group_id(0) * across * SQUARE, top = get_group_id(1) * down * SQUARE;
    /* 32 neighbours take 8 x 4 tiles, which reads the least of local memory. */
    int tile_x = item % 8 + item / 128 * 8, tile_y = item / 8 % 16;
    bool is_aligned =
        ((size_t)in.a.data | in.a.strides.y | in.channels * SIZE_OF(T)) % (4 * SIZE_OF(T)) == 0;

    real4 sums[MOST][MOST][4] = {{{(real4)0}}}, next_a[MOST], next_b[MOST];
    float4 totals[MOST][MOST][4] = {{{(float4)0}}};
    int3 patches[MOST];
    EACH_SQUARE (i, down)
        patches[i] = patch_of(in, min(top + i * SQUARE + (int)item / 4, out.rows - 1));

    depth_cursor at = cursor_at(in, in.begin + item % 4 * 4);
    for (int k = in.begin;; k += SLICE, at = advance(in, at, SLICE)) {
        EACH_SQUARE (i, down)
            next_a[i] = fetch_a(in, patches[i], at, is_aligned);
        EACH_SQUARE (j, across)
            next_b[j] = fetch_b(in, out, k + item / 16, left + j * SQUARE + item % 16 * 4);
        if (k > in.begin)
            multiply_slice(sums, down, across, a + tile_y, b + tile_x);
        if (k >= in.end)
            break;
        if (IS_HALF && (k - in.begin) % RUN == 0)
            end_run(totals, sums, down, across);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_SQUARE (i, down)
            store_transposed((local REAL *)&a[item % 4 * 4 * QUADS(down) + i * 16] + item / 4,
                             4 * QUADS(down), next_a[i]);
        EACH_SQUARE (j, across)
            b[item / 16 * QUADS(across) + j * 16 + item % 16] = next_b[j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    EACH_SQUARE (i, down) {
        EACH_SQUARE (j, across) {
            UNROLL
            for (int r = 0; r < 4; r++)
                store_sums(out, top + i * SQUARE + tile_y * 4 + r, left + j * SQUARE + tile_x * 4,
                           TOTAL_OF(4, totals[i][j][r], sums[i][j][r]));
        }
    }
}

#define DEFINE_KERNEL(name, down, across)                                                          \
    kernel __attribute__((reqd_work_group_size(256, 1, 1))) void name(OUTPUT, FACTORS)             \
    {                                                                                              \
        local real4 a_slice[SLICE * QUADS(down)], b_slice[SLICE * QUADS(across)];                  \
        int batch = (uint)get_group_id(2) / size.w, split = get_group_id(2) - batch * size.w;      \
        OPEN_OUTPUT(out, batch, split);                                                            \
        OPEN_FACTORS(in, batch, split);                                                            \
        multiply(in, out, down, across, a_slice, b_slice);                                         \
    }

DEFINE_KERNEL(multiply_small_block, 1, 1)
DEFINE_KERNEL(multiply_large_block, 2, 2)
