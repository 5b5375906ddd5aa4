/* The register tile of the 4-bit product, and its integer sums over one piece of the depth, for
 * each instruction set. The weights are unsigned, and the rows' values signed.
 *
 * A vector of sums serves a `unit` of rows: F32_LANES columns of one row or, with i8mm, two columns
 * of two rows. */
#pragma once

#include "backends/cpu/product/hybrid_simd.h"
#include "simd/byte_products.h"

/* A tall tile has TALL_UNITS x TALL_VECTORS sums, and a lone unit takes all the panel's VECTORS. */
#if defined(AC_SIMD_I8MM)
enum { UNIT_ROWS = 2, VECTORS = 8, TALL_UNITS = 4, TALL_VECTORS = 2 };
#elif defined(AC_SIMD_AVX512)
enum { UNIT_ROWS = 1, VECTORS = 4, TALL_UNITS = 6, TALL_VECTORS = 2 };
#elif defined(AC_SIMD_AVX2) || (defined(AC_SIMD_NEON) && defined(__aarch64__))
enum { UNIT_ROWS = 1, VECTORS = 4, TALL_UNITS = 4, TALL_VECTORS = 2 };
#else
enum { UNIT_ROWS = 1, VECTORS = 4, TALL_UNITS = 2, TALL_VECTORS = 2 };
#endif
enum { VECTOR_COLUMNS = F32_LANES / UNIT_ROWS, COLUMNS = VECTORS * VECTOR_COLUMNS };
enum { WORD_BYTES = 4 * UNIT_ROWS, WORDS_IN_HALF = AC_SHORT_PIECE / 2 / WORD_BYTES };

/* x86 broadcasts as it loads. On NEON that would take an arithmetic pipe, so it loads vectors. */
#ifdef AC_SIMD_NEON
enum { TERM_LANES = F32_LANES };
#else
enum { TERM_LANES = 1 };
#endif

/* One piece of a unit's rows. */
typedef struct row_piece {
    int8_t values[AC_LONG_PIECE * UNIT_ROWS]; /* [half word][row][WORD_BYTES] */
    int32_t starts[TERM_LANES];               /* of the sums */
    float scales[TERM_LANES];
    float sums[TERM_LANES]; /* of the values, times their scale */
#ifndef AC_SIMD_NEON
    float offset; /* -SHIFTER x scale */
#endif
} row_piece;

SIMD_INLINE vu8 load_term(const void *term)
{
    if (TERM_LANES > 1)
        return simd_load(term);
    int32_t bits;
    memcpy(&bits, term, sizeof bits);
    return (vu8)s32_splat(bits);
}

/* Sums stay in 16 bits where there is no dot product: a lane gets 16 products of 15 x 128 at most.
 * begin_sum() and end_sum() together add `start`. A group is WORD_BYTES values of each row. */
#if defined(SIMD_HAS_BYTE_DOT)
typedef vs32 piece_sum;

SIMD_INLINE piece_sum begin_sum(const int32_t *start)
{
#ifdef AC_SIMD_NEON
    piece_sum sum; /* a load for each, since a copy would take an arithmetic pipe */
    SIMD_EMIT("ldr %q0, %1", "=w"(sum), "m"(*(const int32_t(*)[TERM_LANES])start));
    return sum;
#else
    return (vs32)load_term(start);
#endif
}

SIMD_INLINE vs32 end_sum(piece_sum sum, const int32_t *start)
{
    (void)start;
    return sum;
}
#elif defined(AC_SIMD_NEON)
typedef struct piece_sum {
    int16x8_t low, high;
} piece_sum;

SIMD_INLINE piece_sum begin_sum(const int32_t *start)
{
    (void)start;
    return (piece_sum){0};
}

SIMD_INLINE vs32 end_sum(piece_sum sum, const int32_t *start)
{
#ifdef __aarch64__
    int16x8_t pairs = vpaddq_s16(sum.low, sum.high);
#else
    int16x8_t pairs = vcombine_s16(vpadd_s16(vget_low_s16(sum.low), vget_high_s16(sum.low)),
                                   vpadd_s16(vget_low_s16(sum.high), vget_high_s16(sum.high)));
#endif
    return (vs32)vpadalq_s16((int32x4_t)load_term(start), pairs);
}
#else
typedef vs16 piece_sum;

SIMD_INLINE piece_sum begin_sum(const int32_t *start)
{
    (void)start;
    return (piece_sum){0};
}

SIMD_INLINE vs32 end_sum(piece_sum sum, const int32_t *start)
{
    return s16_dot_pairs(sum, s16_splat(1)) + (vs32)load_term(start);
}
#endif

/* In-order cores need their values well before the products; x86 has no registers to spare. sdot
 * picks a group's lane from a vector that holds four. */
#if defined(AC_SIMD_DOTPROD)
enum { LOADS_EARLY = true, TAKES_LANES = UNIT_ROWS == 1 };
#elif defined(AC_SIMD_NEON)
enum { LOADS_EARLY = SIMD_REGISTERS == 32, TAKES_LANES = false };
#else
enum { LOADS_EARLY = false, TAKES_LANES = false };
#endif

SIMD_INLINE vu8 load_group(const int8_t *values, int group)
{
#ifdef AC_SIMD_DOTPROD
    return simd_load(values + group * SIMD_BYTES);
#elif defined(AC_SIMD_NEON) && defined(__aarch64__)
    vu8 copies; /* which gcc would load, and then duplicate */
    SIMD_EMIT("ld1r {%0.4s}, %1", "=w"(copies), "Q"(*(const int8_t(*)[4])(values + group * 4)));
    return copies;
#else
    int32_t bytes;
    memcpy(&bytes, values + group * WORD_BYTES, sizeof bytes);
    return (vu8)s32_splat(bytes);
#endif
}

#define SDOT(lane)                                                                                 \
    __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[" #lane "]" : "+w"(sum) : "w"(weights), "w"(a))

/* The instructions are volatile, because gcc would reorder them until it ran out of registers. */
SIMD_INLINE piece_sum add_group(piece_sum sum, vu8 weights, vu8 a, int group, bool is_first)
{
    (void)group, (void)is_first;
#if defined(AC_SIMD_I8MM)
    __asm__ volatile("smmla %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(weights));
#elif defined(AC_SIMD_DOTPROD)
    switch (group) {
    case 0: SDOT(0); break;
    case 1: SDOT(1); break;
    case 2: SDOT(2); break;
    default: SDOT(3);
    }
#elif defined(AC_SIMD_VNNI)
    SIMD_EMIT("vpdpbusd %2, %1, %0", "+v"(sum), "v"(weights), "v"(a));
#elif defined(AC_SIMD_NEON) && defined(__aarch64__)
    if (is_first) {
        SIMD_EMIT("smull %0.8h, %1.8b, %2.8b", "=w"(sum.low), "w"(weights), "w"(a));
        SIMD_EMIT("smull2 %0.8h, %1.16b, %2.16b", "=w"(sum.high), "w"(weights), "w"(a));
    } else {
        SIMD_EMIT("smlal %0.8h, %1.8b, %2.8b", "+w"(sum.low), "w"(weights), "w"(a));
        SIMD_EMIT("smlal2 %0.8h, %1.16b, %2.16b", "+w"(sum.high), "w"(weights), "w"(a));
    }
#elif defined(AC_SIMD_NEON)
    int8x16_t w = (int8x16_t)weights, x = (int8x16_t)a;
    sum.low = is_first ? vmull_s8(vget_low_s8(w), vget_low_s8(x))
                       : vmlal_s8(sum.low, vget_low_s8(w), vget_low_s8(x));
    sum.high = is_first ? vmull_s8(vget_high_s8(w), vget_high_s8(x))
                        : vmlal_s8(sum.high, vget_high_s8(w), vget_high_s8(x));
#elif defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
    vs16 products;
    SIMD_EMIT("vpmaddubsw %2, %1, %0", "=v"(products), "v"(weights), "v"(a));
    if (is_first)
        return products;
    SIMD_EMIT("vpaddw %1, %0, %0", "+v"(sum), "v"(products));
#else
    sum +=
        ((vs16)weights & 15) * ((vs16)((vu16)a << 8) >> 8) + ((vs16)weights >> 8) * ((vs16)a >> 8);
#endif
    return sum;
}

SIMD_INLINE vu8 nibbles_of(vu8 bytes, bool high)
{
#ifdef AC_SIMD_NEON
    return high ? bytes >> 4 : bytes & 15;
#else
    return (high ? (vu8)((vu16)bytes >> 4) : bytes) & 15;
#endif
}

/* Sixteen steps of the depth: the first or the second half of a long piece. */
SIMD_INLINE void add_half(piece_sum sums[][VECTORS], const row_piece *a, const uint8_t *words,
                          int half, int units, int vectors)
{
    const int offset = half * AC_SHORT_PIECE * UNIT_ROWS;
    vu8 values[TALL_UNITS];
    EACH (word, WORDS_IN_HALF) {
        vu8 bytes[VECTORS];
        EACH (v, vectors)
            bytes[v] = SIMD_PINNED(
                u8_load(words + ((half * WORDS_IN_HALF + word) * VECTORS + v) * SIMD_BYTES));
        EACH (high, 2) {
            const int group = 2 * word + high;
            if (LOADS_EARLY && (group == 0 || !TAKES_LANES)) {
                EACH (u, units)
                    values[u] = SIMD_PINNED(load_group(a[u].values + offset, group));
            }
            vu8 weights[VECTORS];
            EACH (v, vectors)
                weights[v] = SIMD_PINNED(nibbles_of(bytes[v], high));
            EACH (u, units) {
                if (!LOADS_EARLY)
                    values[u] = load_group(a[u].values + offset, group);
                EACH (v, vectors)
                    sums[u][v] =
                        add_group(sums[u][v], weights[v], values[u], group, !half && !group);
            }
        }
    }
}
