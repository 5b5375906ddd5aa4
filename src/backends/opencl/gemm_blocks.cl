/* The matrix product for GPUs with fast local memory. A work-group of 16 x 16 items has a block of
 * one or 2 x 2 squares of 64, and each item a 4 x 4 tile of each square. While they multiply one
 * slice of the depth, the next is on its way from global memory. */
#include "gemm_common.cl"

#define SQUARE 64
#define SLICE 16
#define MOST 2 /* squares along a side */

/* Vector loads that may assume alignment are one instruction, and the others four. */
INLINE float4 load_aligned(const global T *address)
{
#if SIZE_OF(T) == 4
    return *(const global float4 *)address;
#else
    return vloada_half4(0, address);
#endif
}

/* Four values of a row of A, from k on. */
INLINE float4 fetch_a(factors in, int3 patch, int k, bool is_aligned)
{
    if (k >= in.end)
        return 0;
    if (is_aligned) {
        int tap = (uint)k / in.channels;
        return load_aligned(channels_at(in, patch, tap_offset(in, tap)) + (k - tap * in.channels));
    }
    float values[4];
    UNROLL
    for (int i = 0; i < 4; i++, k++) {
        int tap = (uint)k / in.channels;
        values[i] =
            k < in.end
                ? LOAD(T, channels_at(in, patch, tap_offset(in, tap)) + (k - tap * in.channels))
                : 0;
    }
    return vload4(0, values);
}

INLINE float4 fetch_b(factors in, output out, int k, int column)
{
    return k < in.end && column < out.columns ? load_aligned(weights_at(in, k, column)) : 0;
}

/* A slice lies as [SLICE][squares x 16 + 1] quads: the spare one spreads A's transposing stores
 * over the banks. */
INLINE int quad_index(int squares, int k, int square, int quad)
{
    return k * (squares * 16 + 1) + square * 16 + quad;
}

#define EACH_SQUARE(i)                                                                             \
    UNROLL                                                                                         \
    for (int i = 0; i < MOST; i++)                                                                 \
        if (i < squares)

INLINE void multiply_slice(float4 sums[MOST][MOST][4], int squares, const local float4 *a,
                           const local float4 *b, int2 tile)
{
    UNROLL
    for (int k = 0; k < SLICE; k++) {
        float4 rows[MOST], columns[MOST];
        EACH_SQUARE (i) {
            rows[i] = a[quad_index(squares, k, i, tile.y)];
            columns[i] = b[quad_index(squares, k, i, tile.x)];
        }
        EACH_SQUARE (i) {
            EACH_SQUARE (j) {
                sums[i][j][0] = fma(rows[i].s0, columns[j], sums[i][j][0]);
                sums[i][j][1] = fma(rows[i].s1, columns[j], sums[i][j][1]);
                sums[i][j][2] = fma(rows[i].s2, columns[j], sums[i][j][2]);
                sums[i][j][3] = fma(rows[i].s3, columns[j], sums[i][j][3]);
            }
        }
    }
}

/* `squares` is a constant, so that the squares beyond it vanish from the code. */
INLINE void multiply(factors in, output out, int squares, local float4 *a, local float4 *b)
{
    int item = get_local_id(0);
    int2 corner = (int2)(get_group_id(0), get_group_id(1)) * squares * SQUARE;
    /* 32 neighbours take 8 x 4 tiles, which reads the least of local memory. */
    int2 tile = (int2)(item % 8 + item / 128 * 8, item / 8 % 16);
    bool is_aligned =
        ((size_t)in.a.data | in.a.strides.y | in.channels * SIZE_OF(T)) % (4 * SIZE_OF(T)) == 0;

    float4 sums[MOST][MOST][4] = {{{(float4)0}}}, next_a[MOST], next_b[MOST];
    int3 patches[MOST];
    EACH_SQUARE (i)
        patches[i] = patch_of(in, min(corner.y + i * SQUARE + item / 4, out.rows - 1));

    for (int k = in.begin; k < in.end + SLICE; k += SLICE) {
        EACH_SQUARE (i) {
            next_a[i] = fetch_a(in, patches[i], k + item % 4 * 4, is_aligned);
            next_b[i] = fetch_b(in, out, k + item / 16, corner.x + i * SQUARE + item % 16 * 4);
        }
        if (k > in.begin)
            multiply_slice(sums, squares, a, b, tile);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_SQUARE (i) {
            local float *column =
                (local float *)&a[quad_index(squares, item % 4 * 4, i, 0)] + item / 4;
            int step = 4 * quad_index(squares, 1, 0, 0);
            column[0] = next_a[i].s0;
            column[step] = next_a[i].s1;
            column[2 * step] = next_a[i].s2;
            column[3 * step] = next_a[i].s3;
            b[quad_index(squares, item / 16, i, item % 16)] = next_b[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    EACH_SQUARE (i) {
        EACH_SQUARE (j) {
            UNROLL
            for (int r = 0; r < 4; r++)
                store_sums(out, corner.y + i * SQUARE + tile.y * 4 + r,
                           corner.x + j * SQUARE + tile.x * 4, sums[i][j][r]);
        }
    }
}

#define DEFINE_KERNEL(name, squares)                                                               \
    kernel __attribute__((reqd_work_group_size(256, 1, 1))) void name(OUTPUT, FACTORS)             \
    {                                                                                              \
        local float4 a_slice[SLICE * (squares * 16 + 1)], b_slice[SLICE * (squares * 16 + 1)];     \
        int batch = (uint)get_group_id(2) / size.w, split = get_group_id(2) - batch * size.w;      \
        OPEN_OUTPUT(out, batch, split);                                                            \
        OPEN_FACTORS(in, batch, split);                                                            \
        multiply(in, out, squares, a_slice, b_slice);                                              \
    }

DEFINE_KERNEL(multiply_small_block, 1)
DEFINE_KERNEL(multiply_large_block, 2)
