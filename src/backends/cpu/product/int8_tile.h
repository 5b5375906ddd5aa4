/* The shape of the 8-bit product's register tile, and one step of it, for each instruction set. */
#pragma once

#include "backends/cpu/product/product.h"
#include "simd/byte_products.h"
#include "simd/requantize_bytes.h"

/* A tile has up to ROWS x VECTORS sums. B has GROUP values of a column next to each other. A step
 * takes LONG_STEP values of each row while it can, and then STEP. */
#if defined(AC_SIMD_VNNI)
enum { ROWS = 6, GROUP = 4, STEP = 4, LONG_STEP = 4 };
#elif defined(AC_SIMD_I8MM)
enum { ROWS = 4, GROUP = 8, STEP = 8, LONG_STEP = 16 };
#elif defined(AC_SIMD_DOTPROD)
enum { ROWS = 4, GROUP = 4, STEP = 4, LONG_STEP = 16 };
#elif defined(AC_SIMD_PAIRS)
enum { ROWS = 4, GROUP = 2, STEP = 2, LONG_STEP = 8 };
#elif defined(AC_SIMD_NEON)
enum { ROWS = 4, GROUP = 1, STEP = 4, LONG_STEP = 4 };
#else
enum { ROWS = 4, GROUP = 2, STEP = 2, LONG_STEP = 2 };
#endif
enum { VECTORS = SIMD_REGISTERS / 8, FEWEST_VECTORS = MASKS_TAILS ? 1 : 2 };
enum { COLUMNS = VECTORS * F32_LANES, COLUMN_STEP = FEWEST_VECTORS * F32_LANES };

#if defined(SIMD_HAS_BYTE_DOT) || defined(AC_SIMD_PAIRS)
typedef uint8_t value;
#else
typedef int16_t value;
#endif
enum { WIDENS = sizeof(value) > 1 };

/* Calls `function` with a last argument that is a constant: the vectors for this many columns. */
#ifdef AC_SANITIZE /* where one copy is enough, and much quicker to compile */
#define WITH_VECTORS(columns, function, ...)                                                       \
    function(__VA_ARGS__, (int)ac_round_up(columns, COLUMN_STEP) / F32_LANES)
#else
#define WITH_VECTORS(columns, function, ...)                                                       \
    (VECTORS == 2 || (columns) > 3 * F32_LANES ? function(__VA_ARGS__, VECTORS)                    \
     : MASKS_TAILS && (columns) <= F32_LANES   ? function(__VA_ARGS__, FEWEST_VECTORS)             \
     : (columns) <= 2 * F32_LANES              ? function(__VA_ARGS__, 2)                          \
                                               : function(__VA_ARGS__, VECTORS - MASKS_TAILS))
#endif

typedef struct panel {
    vs32 biases[VECTORS];
    byte_multipliers multipliers;
    _Alignas(SIMD_BYTES) int8_t values[]; /* [depth / GROUP][whole vectors of columns][GROUP] */
} panel;

typedef struct tile {
    vs32 at[ROWS][VECTORS];
} tile;

void AC_SIMD(ac_int8_pack_b)(void *memory, const ac_product *product, const ac_product_weights *b,
                             int64_t first, int64_t columns);
void AC_SIMD(ac_int8_prepare_a)(ac_product_block *block, const ac_product *product, void *scratch);
size_t AC_SIMD(ac_int8_a_bytes)(const ac_product *product, size_t rows);
void AC_SIMD(ac_int8_copy_a)(const ac_product_runs *runs, uint8_t flip);

/* add_products() takes `count` values of each row from `k` on. Before the first step and after the
 * last, turn_tile() changes between rows of sums and the form in which the steps keep them. */
#if defined(AC_SIMD_I8MM)
/* One instruction makes two rows of two columns. A single row is taken twice. */
SIMD_INLINE void turn_tile(tile *sums, int rows, int vectors)
{
    EACH (pair, (rows + 1) / 2) {
        EACH (v, vectors) {
            vs32 *upper = &sums->at[2 * pair][v], *lower = &sums->at[2 * pair + 1][v];
            int64x2_t first = (int64x2_t)*upper, second = (int64x2_t)*lower;
            *upper = (vs32)vzip1q_s64(first, second);
            *lower = (vs32)vzip2q_s64(first, second);
        }
    }
}

SIMD_INLINE int64x2_t load_row(const value *row, int count)
{
    return (int64x2_t)(count == 16 ? vld1q_u8(row) : vcombine_u8(vld1_u8(row), vdup_n_u8(0)));
}

SIMD_INLINE void add_products(tile *sums, const value *const *a, size_t k, const int8_t *b,
                              int count, int rows, int vectors)
{
    int64x2_t pairs[ROWS / 2][2];
    EACH (pair, (rows + 1) / 2) {
        int64x2_t upper = load_row(a[2 * pair] + k, count);
        int64x2_t lower = load_row(a[2 * pair + (rows > 1)] + k, count);
        pairs[pair][0] = vzip1q_s64(upper, lower);
        pairs[pair][1] = vzip2q_s64(upper, lower);
    }
    EACH (group, count / GROUP) {
        EACH (v, vectors) {
            int8x16_t columns[2];
            EACH (half, 2)
                columns[half] = vld1q_s8(b + ((group * vectors + v) * 2 + half) * SIMD_BYTES);
            EACH (r, (rows + 1) / 2 * 2)
                __asm__("smmla %0.4s, %1.16b, %2.16b"
                        : "+w"(sums->at[r][v])
                        : "w"(pairs[r / 2][group]), "w"(columns[r % 2]));
        }
    }
}
#else
SIMD_INLINE void turn_tile(tile *sums, int rows, int vectors)
{
    (void)sums, (void)rows, (void)vectors;
}

#if defined(AC_SIMD_DOTPROD)
#define DOT_LANE(values, lane)                                                                     \
    do {                                                                                           \
        int8x16_t columns[VECTORS];                                                                \
        EACH (v, vectors)                                                                          \
            columns[v] = vld1q_s8(b + ((ptrdiff_t)(lane) * vectors + v) * SIMD_BYTES);             \
        EACH (i, rows * vectors)                                                                   \
            __asm__("sdot %0.4s, %1.16b, %2.4b[" #lane "]"                                         \
                    : "+w"(sums->at[i % rows][i / rows])                                           \
                    : "w"(columns[i / rows]), "w"((values)[i % rows]));                            \
    } while (0)

SIMD_INLINE void add_products(tile *sums, const value *const *a, size_t k, const int8_t *b,
                              int count, int rows, int vectors)
{
    if (count == STEP) {
        float groups[ROWS]; /* which are loaded straight into lane 0 */
        EACH (r, rows)
            memcpy(&groups[r], a[r] + k, sizeof *groups);
        DOT_LANE(groups, 0);
        return;
    }
    uint8x16_t groups[ROWS];
    EACH (r, rows)
        groups[r] = vld1q_u8(a[r] + k);
    DOT_LANE(groups, 0);
    DOT_LANE(groups, 1);
    DOT_LANE(groups, 2);
    DOT_LANE(groups, 3);
}
#elif defined(AC_SIMD_PAIRS)
/* A Cortex-A72 multiplies eight bytes in one pipe while the other adds eight products in pairs:
 * twice the rate of 16-bit products. A product is added by itself, so none can overflow. */
SIMD_INLINE void add_pair(vs32 sums[VECTORS], int16x8_t pair, const int8x16_t *columns, int vectors)
{
    EACH (v, vectors) {
        int16x8_t products;
        if (v % 2)
            __asm__("smull2 %0.8h, %1.16b, %2.16b"
                    : "=w"(products)
                    : "w"(columns[v / 2]), "w"(pair));
        else
            __asm__("smull %0.8h, %1.8b, %2.8b" : "=w"(products) : "w"(columns[v / 2]), "w"(pair));
        __asm__ volatile("sadalp %0.4s, %1.8h" : "+w"(sums[v]) : "w"(products));
    }
}

SIMD_INLINE void add_products(tile *sums, const value *const *a, size_t k, const int8_t *b,
                              int count, int rows, int vectors)
{
    int16x4_t pairs[ROWS];
    EACH (r, rows) {
        int16_t pair;
        memcpy(&pair, a[r] + k, sizeof pair);
        pairs[r] = count == STEP ? vdup_n_s16(pair) : (int16x4_t)vld1_u8(a[r] + k);
        __asm__("" : "+w"(pairs[r])); /* or gcc loads each pair into an integer register */
    }
    EACH (step, count / GROUP) {
        int8x16_t columns[VECTORS / 2];
        EACH (half, vectors / 2)
            columns[half] = vld1q_s8(b + (step * vectors / 2 + half) * SIMD_BYTES);
        EACH (r, rows)
            add_pair(sums->at[r], vdupq_n_s16(pairs[r][step]), columns, vectors);
    }
}
#elif defined(AC_SIMD_NEON)
#define ADD_LANE(sum, half, lane)                                                                  \
    sum = (vs32)vmlal_lane_s16((int32x4_t)(sum), half, values[r], lane)
#define MULTIPLY_LANE(lane)                                                                        \
    EACH (pair, vectors / 2) {                                                                     \
        int16x8_t wide = vmovl_s8(vld1_s8(b + ((ptrdiff_t)(lane) * vectors / 2 + pair) * 8));      \
        EACH (r, rows)                                                                             \
            ADD_LANE(sums->at[r][2 * pair], vget_low_s16(wide), lane);                             \
        EACH (r, rows)                                                                             \
            ADD_LANE(sums->at[r][2 * pair + 1], vget_high_s16(wide), lane);                        \
    }

SIMD_INLINE void add_products(tile *sums, const value *const *a, size_t k, const int8_t *b,
                              int count, int rows, int vectors)
{
    (void)count;
    int16x4_t values[ROWS];
    EACH (r, rows)
        values[r] = vld1_s16(a[r] + k);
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

SIMD_INLINE void add_products(tile *sums, const value *const *a, size_t k, const int8_t *b,
                              int count, int rows, int vectors)
{
    (void)count;
    vs32 columns[VECTORS];
    EACH (v, vectors)
        columns[v] = load_groups(b + v * F32_LANES * GROUP);
    EACH (r, rows) {
        int32_t group;
        memcpy(&group, a[r] + k, sizeof group);
        EACH (v, vectors)
            sums->at[r][v] = s32_add_dots(sums->at[r][v], s32_splat(group), columns[v]);
    }
}
#endif
#endif
