/* Without a dot product of bytes, A is widened to 16 bits, so that nothing can saturate. */
#include "backends/cpu/gemm_int8.h"
#include "simd/requantize.h"

/* A tile has ROWS x VECTORS sums. One step takes STEP values of each row, and B has GROUP values of
 * a column next to each other. */
#if defined(AC_SIMD_VNNI)
enum { ROWS = 6, VECTORS = 4, GROUP = 4, STEP = 4 };
typedef uint8_t value;
#elif defined(AC_SIMD_DOT)
enum { ROWS = 4, VECTORS = 4, GROUP = 4, STEP = 16 };
typedef int8_t value;
#elif defined(AC_SIMD_NEON)
enum { ROWS = 4, VECTORS = SIMD_REGISTERS / 8, GROUP = 1, STEP = 4 };
typedef int16_t value;
#else
enum { ROWS = 4, VECTORS = SIMD_REGISTERS / 8, GROUP = 2, STEP = 2 };
typedef int16_t value;
#endif
enum { COLUMNS = VECTORS * F32_LANES };

#define EACH(index, count)                                                                         \
    AC_UNROLL                                                                                      \
    for (int index = 0; (index) < (count); (index)++) /* NOLINT(bugprone-macro-parentheses) */

typedef struct tile {
    vs32 at[ROWS][VECTORS];
} tile;

#if defined(AC_SIMD_DOT)
#define DOT_LANE(lane)                                                                             \
    EACH(v, vectors)                                                                               \
    {                                                                                              \
        int8x16_t column = vld1q_s8(b + ((lane) * COLUMNS + v * F32_LANES) * GROUP);               \
        EACH(r, ROWS) sums->at[r][v] = vdotq_laneq_s32(sums->at[r][v], column, rows[r], lane);     \
    }

SIMD_INLINE void step(tile *sums, const value *a, size_t depth, const int8_t *b, int vectors)
{
    int8x16_t rows[ROWS];
    EACH(r, ROWS) rows[r] = vld1q_s8(a + r * depth);
    DOT_LANE(0) DOT_LANE(1) DOT_LANE(2) DOT_LANE(3)
}
#elif defined(AC_SIMD_NEON)
#define ADD_PRODUCT(sum, half, lane)                                                               \
    sum = (vs32)vmlal_lane_s16((int32x4_t)(sum), half, rows[r], lane)
#define MULTIPLY_LANE(lane)                                                                        \
    EACH(pair, vectors / 2)                                                                        \
    {                                                                                              \
        int16x8_t wide = vmovl_s8(vld1_s8(b + (lane) * COLUMNS + pair * U16_LANES));               \
        EACH(r, ROWS) ADD_PRODUCT(sums->at[r][2 * pair], vget_low_s16(wide), lane);                \
        EACH(r, ROWS) ADD_PRODUCT(sums->at[r][2 * pair + 1], vget_high_s16(wide), lane);           \
    }

SIMD_INLINE void step(tile *sums, const value *a, size_t depth, const int8_t *b, int vectors)
{
    int16x4_t rows[ROWS];
    EACH(r, ROWS) rows[r] = vld1_s16(a + r * depth);
    MULTIPLY_LANE(0) MULTIPLY_LANE(1) MULTIPLY_LANE(2) MULTIPLY_LANE(3)
}
#else
SIMD_INLINE vs32 load_groups(const int8_t *b)
{
#if defined(AC_SIMD_VNNI)
    return (vs32)simd_load(b);
#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    return (vs32)X86(cvtepi8_epi16)(x86_load_half(b));
#else
    return (vs32)((vs16)(u8_load_widened((const uint8_t *)b) << 8) >> 8);
#endif
}

SIMD_INLINE vs32 add_dots(vs32 sums, vs32 a, vs32 b)
{
#if defined(AC_SIMD_VNNI)
    /* With the intrinsic, gcc 12 copies every sum to another register and back. */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
#else
    return sums + s16_dot_pairs((vs16)a, (vs16)b);
#endif
}

SIMD_INLINE void step(tile *sums, const value *a, size_t depth, const int8_t *b, int vectors)
{
    vs32 columns[VECTORS];
    EACH(v, vectors) columns[v] = load_groups(b + (ptrdiff_t)v * F32_LANES * GROUP);
    EACH(r, ROWS)
    {
        int32_t group;
        memcpy(&group, a + r * depth, sizeof group);
        EACH(v, vectors) sums->at[r][v] = add_dots(sums->at[r][v], s32_splat(group), columns[v]);
    }
}
#endif

/* Only the first `vectors` of each row are computed; the others are zero. */
SIMD_INLINE void multiply_tile(tile *result, const ac_gemm_int8_block *block, size_t row,
                               int vectors)
{
    size_t depth = block->depth;
    const value *a = (const value *)block->a + row * depth, *end = a + depth;
    const int8_t *b = block->panel;
    tile sums;
    EACH(r, ROWS) EACH(v, VECTORS) sums.at[r][v] = s32_splat(0);
    do {
        step(&sums, a, depth, b, vectors);
        b += (ptrdiff_t)STEP * COLUMNS;
        a += STEP;
    } while (a < end);
    EACH(r, ROWS) EACH(v, VECTORS) result->at[r][v] = sums.at[r][v];
}

/* A function of its own has all the registers. */
__attribute__((noinline)) static void sum_tile(tile *sums, const ac_gemm_int8_block *block,
                                               size_t row)
{
    if (VECTORS == 4 && block->columns <= COLUMNS / 2)
        multiply_tile(sums, block, row, 2);
    else
        multiply_tile(sums, block, row, VECTORS);
}

SIMD_INLINE void store_sums(int32_t *dst, const vs32 *sums, size_t columns)
{
    if (columns == COLUMNS) {
        EACH(v, VECTORS) s32_store(dst + (ptrdiff_t)v * F32_LANES, sums[v]);
        return;
    }
    EACH(v, VECTORS)
    {
        size_t first = (size_t)v * F32_LANES;
        if (first < columns)
            s32_store_first(dst + first, sums[v], columns - first);
    }
}

SIMD_INLINE void store_bytes(uint8_t *dst, const vs32 *sums, const fixed_multiplier *multipliers,
                             ac_output_range range, size_t columns)
{
    vs32 values[4] = {0};
    EACH(v, VECTORS) values[v] = s32_requantize(sums[v], multipliers[v]);
    vu8 bytes = u8_from_requantized(values, range.zero_point, range.low, range.high);
    if (columns == COLUMNS)
        memcpy(dst, &bytes, COLUMNS);
    else
        u8_store_first(dst, bytes, columns);
}

SIMD_INLINE void multiply_block(const ac_gemm_int8_block *block, bool requantizes)
{
    const ac_gemm_int8_block own = *block; /* which stores cannot alias */
    char *dst = own.dst;
    for (size_t first = 0; first < own.rows; first += ROWS) {
        tile products;
        sum_tile(&products, block, first);

        vs32 bias[VECTORS];
        fixed_multiplier multipliers[VECTORS];
        EACH(v, VECTORS) bias[v] = s32_load(own.bias + (ptrdiff_t)v * F32_LANES);
        if (requantizes) {
            const float *given = own.multipliers;
            EACH(v, VECTORS)
            multipliers[v] = fixed_multiplier_of(f32_load(given + (ptrdiff_t)v * F32_LANES));
        }

        size_t rows = own.rows - first < ROWS ? own.rows - first : ROWS;
        for (size_t r = 0; r < rows; r++, dst += own.dst_stride) {
            vs32 sums[VECTORS];
            EACH(v, VECTORS) sums[v] = s32_add_wrapping(products.at[r][v], bias[v]);
            if (own.row_terms) {
                EACH(v, VECTORS)
                sums[v] = s32_add_wrapping(sums[v], s32_splat(own.row_terms[first + r]));
            }
            if (requantizes)
                store_bytes((uint8_t *)dst, sums, multipliers, own.range, own.columns);
            else
                store_sums((int32_t *)dst, sums, own.columns);
        }
    }
}

static void multiply(const ac_gemm_int8_block *block)
{
    if (block->multipliers)
        multiply_block(block, true);
    else
        multiply_block(block, false);
}

SIMD_INLINE void put_values(value *values, vu8 bytes, size_t count)
{
    if (sizeof(value) == 1) {
        simd_store(values, bytes);
        return;
    }
    s16_store((int16_t *)values, (vs16)(u8_widen_low(bytes) << 8) >> 8);
    if (count > U16_LANES)
        s16_store((int16_t *)values + U16_LANES, (vs16)(u8_widen_high(bytes) << 8) >> 8);
}

static void gather(void *values, const uint8_t *bytes, size_t count, uint8_t flip)
{
    value *to = values;
    if (count < U8_LANES) {
        put_values(to, u8_load_first(bytes, count) ^ flip, count);
        return;
    }
    size_t last = count - U8_LANES; /* that vector overlaps the one before */
    for (size_t done = 0; done < last; done += U8_LANES)
        put_values(to + done, u8_load(bytes + done) ^ flip, U8_LANES);
    put_values(to + last, u8_load(bytes + last) ^ flip, U8_LANES);
}

static int32_t sum(const void *values, size_t count)
{
    vs32 sums = {0};
    for (size_t done = 0, bytes = count * sizeof(value); done < bytes; done += SIMD_BYTES) {
        vu8 some = u8_load_first((const uint8_t *)values + done, bytes - done);
#if defined(AC_SIMD_VNNI)
        sums = add_dots(sums, (vs32)some, (vs32)u8_splat(1));
#elif defined(AC_SIMD_DOT)
        sums = vdotq_s32(sums, (int8x16_t)some, vdupq_n_s8(1));
#else
        sums += s16_dot_pairs((vs16)some, s16_splat(1));
#endif
    }
    int32_t total = 0;
    for (int lane = 0; lane < F32_LANES; lane++)
        total += sums[lane];
    return total;
}

#if defined(AC_SIMD_I8MM)
#define KERNEL ac_gemm_int8_i8mm
#elif defined(AC_SIMD_VNNI) || defined(AC_SIMD_DOT)
#define KERNEL ac_gemm_int8_byte_dot
#else
#define KERNEL AC_SIMD(ac_gemm_int8)
#endif

const ac_gemm_int8_kernel KERNEL = {
    .multiply = multiply,
    .gather = gather,
    .sum = sum,
    .tile_rows = ROWS,
    .panel_columns = COLUMNS,
    .group = GROUP,
    .depth_step = STEP,
    .value_size = sizeof(value),
    .is_unsigned = (value)-1 > 0,
};
