/* The inner loop of a tile for cores that issue in order, where the order of instructions decides
 * the speed. Each is a volatile statement, which compilers leave in its place.
 *
 * These cores load 64 bits a cycle, and nothing issues beside a 128-bit load. So a vector of B
 * comes in three pieces: its low half, its high half into an integer register, and an insertion.
 * The A55 does any of them beside a product. The A53 does the integer load beside a product, and
 * the other two beside each other.
 *
 * Before including this, define in_order_sum, the type of a vector of sums; IN_ORDER_LANES, the
 * steps of the depth in 64 bits of A; and IN_ORDER_PRODUCT, the instruction up to its lane. Without
 * that, B is bytes that are widened and multiplied by 16-bit values, which only the A53 needs. */
#pragma once

#include "backends/cpu/product/prefetch.h"

enum { IN_ORDER_MOST_ROWS = 8, IN_ORDER_MOST_VECTORS = 4, PIECES = 3 };

/* The vectors of sums that a vector of B serves in each row. */
#ifdef IN_ORDER_PRODUCT
enum { PARTS = 1 };
#else
enum { PARTS = 4 };
#endif

/* A turn of the loop takes IN_ORDER_LANES steps of the depth. */
typedef struct in_order_turn {
    const uint8_t *a[IN_ORDER_MOST_ROWS], *b;
    const int32_t *offsets; /* NULL, or for each step where its float is in every row of A */
    int64_t offset;
    vu8 a_values[IN_ORDER_MOST_ROWS];
    vu8 b_values[IN_ORDER_LANES * IN_ORDER_MOST_VECTORS + 2];
    uint64_t high_half;
} in_order_turn;

/* With one step in a turn, A is gathered. */
enum { GATHERS = IN_ORDER_LANES == 1 };

SIMD_INLINE void load_offset(in_order_turn *turn)
{
    __asm__ volatile("ldrsw %0, [%1], #4" : "=r"(turn->offset), "+r"(turn->offsets));
}

/* A lane of 16 bits must be in one of the first sixteen registers. */
#if IN_ORDER_LANES == 4
#define A_REGISTER "x"
#else
#define A_REGISTER "w"
#endif

SIMD_INLINE void load_a(in_order_turn *turn, int row)
{
    if (GATHERS)
        __asm__ volatile("ldr %s0, [%1, %2, lsl #2]"
                         : "+" A_REGISTER(turn->a_values[row])
                         : "r"(turn->a[row]), "r"(turn->offset));
    else
        __asm__ volatile("ldr %d0, [%1], #8"
                         : "+" A_REGISTER(turn->a_values[row]), "+r"(turn->a[row]));
}

/* Where a turn has a multiple of four vectors of B, they go round four registers, and none has to
 * be copied for the next turn. */
SIMD_INLINE vu8 *b_vector(in_order_turn *turn, int vector, int count)
{
    return &turn->b_values[count % 4 ? vector : vector % 4];
}

/* Pieces start two vectors before their use, but none from `end` on is read. */
SIMD_INLINE void load_piece(in_order_turn *turn, int piece, int count, int end)
{
    int vector = piece / PIECES;
    if (piece % PIECES == 0 && vector < end && vector >= 2 && count % 4 == 0)
        __asm__ volatile("ldr %d0, [%1], #8" : "+w"(*b_vector(turn, vector, count)), "+r"(turn->b));
    else if (piece % PIECES == 0 && vector < end)
        __asm__ volatile("ldr %d0, [%1], #8" : "=w"(turn->b_values[vector]), "+r"(turn->b));
    else if (piece % PIECES == 1 && vector - 1 < end)
        __asm__ volatile("ins %0.d[1], %1"
                         : "+w"(*b_vector(turn, vector - 1, count))
                         : "r"(turn->high_half));
    else if (piece % PIECES == 2 && vector < end)
        __asm__ volatile("ldr %0, [%1], #8" : "=r"(turn->high_half), "+r"(turn->b));
}

#define WITH_LANE(lane, instruction, sum, b, a)                                                    \
    switch (lane) {                                                                                \
    case 0: __asm__ volatile(instruction "[0]" : "+w"(sum) : "w"(b), A_REGISTER(a)); break;        \
    case 1: __asm__ volatile(instruction "[1]" : "+w"(sum) : "w"(b), A_REGISTER(a)); break;        \
    case 2: __asm__ volatile(instruction "[2]" : "+w"(sum) : "w"(b), A_REGISTER(a)); break;        \
    default: __asm__ volatile(instruction "[3]" : "+w"(sum) : "w"(b), A_REGISTER(a));              \
    }

typedef struct factors {
    vu8 halves[2];
} factors;

SIMD_INLINE factors factors_of(vu8 b)
{
    factors ready = {{b}};
#ifndef IN_ORDER_PRODUCT
    __asm__ volatile("sxtl %0.8h, %1.8b" : "=w"(ready.halves[0]) : "w"(b));
    __asm__ volatile("sxtl2 %0.8h, %1.16b" : "=w"(ready.halves[1]) : "w"(b));
#endif
    return ready;
}

SIMD_INLINE void add_product(in_order_sum *sum, const factors *b, int part, vu8 a, int lane)
{
#ifdef IN_ORDER_PRODUCT
    WITH_LANE(lane, IN_ORDER_PRODUCT, *sum, b->halves[part], a)
#else
    if (part % 2 == 0)
        WITH_LANE(lane, "smlal %0.4s, %1.4h, %2.h", *sum, b->halves[part / 2], a)
    else
        WITH_LANE(lane, "smlal2 %0.4s, %1.8h, %2.h", *sum, b->halves[part / 2], a)
#endif
}

/* What fills the places that no load needs: the block's prefetching into L2, then A's and B's
 * into L1. */
SIMD_INLINE void prefetch_in_place(in_order_turn *turn, prefetcher *ahead, int place, int rows,
                                   int b_vectors)
{
#define PREFETCH(pointer, bytes)                                                                   \
    __asm__ volatile("prfm pldl1keep, [%0, #" #bytes "]" ::"r"(pointer))
    int b_line = place - 2 - rows,
        b_lines = (b_vectors * SIMD_BYTES + AC_ALIGNMENT - 1) / AC_ALIGNMENT;
    if (GATHERS)
        return; /* direct convolution has just copied A, and its B is small */
    if (place == 0)
        __asm__ volatile("prfm pldl2keep, [%0]" ::"r"(ahead->address));
    else if (place == 1)
        __asm__ volatile("add %0, %0, %1" : "+r"(ahead->address) : "r"(ahead->step));
    else if (b_line < 0)
        PREFETCH(turn->a[place - 2], 64);
    else if (b_line < b_lines && b_line % 2 == 0)
        PREFETCH(turn->b, 256);
    else if (b_line < b_lines)
        PREFETCH(turn->b, 320);
}

SIMD_INLINE void take_turn(in_order_sum sums[][IN_ORDER_MOST_VECTORS], in_order_turn *turn,
                           prefetcher *ahead, bool is_last, int rows, int vectors,
                           ac_core_kind core)
{
    const int groups = IN_ORDER_LANES * vectors; /* of a product for each row */
    const int count = groups / PARTS, end = is_last ? count : count + 2;
    /* Each product has a place beside it. Those of the last group are for A. */
    const int places = (groups - 1) * rows, pieces = count * PIECES;
    EACH (i, count) {
        if (GATHERS && !is_last && i == 0)
            load_offset(turn);
        factors b = factors_of(*b_vector(turn, i, count));
        if (core == AC_CORE_A53) {
            load_piece(turn, (i + 2) * PIECES, count, end);
            load_piece(turn, (i + 2) * PIECES + 1, count, end);
        }
        EACH (n, PARTS * rows) {
            int place = i * PARTS * rows + n, group = place / rows, r = n % rows;
            int piece = place * pieces / places; /* the A55's are spread evenly */
            add_product(&sums[r][group % vectors], &b, n / rows, turn->a_values[r],
                        group / vectors);
            if (core == AC_CORE_A53 && n == 0)
                load_piece(turn, (i + 2) * PIECES + 2, count, end);
            else if (core == AC_CORE_A53 && place < places)
                prefetch_in_place(turn, ahead, place - i - 1, rows, count);
            else if (place < places && (place + 1) * pieces / places > piece)
                load_piece(turn, 2 * PIECES + piece, count, end);
            else if (place < places)
                prefetch_in_place(turn, ahead, place - piece, rows, count);
            if (place >= places && !is_last)
                load_a(turn, r);
        }
    }
    if (!is_last && count % 4) {
        turn->b_values[0] = turn->b_values[count];
        turn->b_values[1] = turn->b_values[count + 1];
    }
}

/* Adds the products of `turns`, which is at least 1. `turn` has its pointers. A turn needs two
 * vectors of B, and places for their pieces: four rows, or six if it has only two vectors. */
SIMD_INLINE void take_turns(in_order_sum sums[][IN_ORDER_MOST_VECTORS], in_order_turn *turn,
                            size_t turns, prefetcher *ahead, int rows, int vectors,
                            ac_core_kind core)
{
    const int count = IN_ORDER_LANES * vectors / PARTS;
    /* The loads do not say what they read, and some seem to use the old value of a register. */
    __asm__ volatile("" : "=w"(turn->b_values[2]), "=w"(turn->b_values[3]) : : "memory");
    if (GATHERS)
        load_offset(turn);
    load_piece(turn, 0, count, 2);
    load_piece(turn, 2, count, 2);
    EACH (r, rows) {
        __asm__ volatile("" : "=" A_REGISTER(turn->a_values[r]));
        load_a(turn, r);
    }
    EACH (piece, PIECES)
        load_piece(turn, PIECES + piece, count, 2);
    while (--turns)
        take_turn(sums, turn, ahead, false, rows, vectors, core);
    take_turn(sums, turn, ahead, true, rows, vectors, core);
}

/* For a matrix product: all the whole turns in `bytes` of each row of A, from `first` on. Returns
 * how many steps of the depth those are. */
SIMD_INLINE size_t add_in_order(in_order_sum sums[][IN_ORDER_MOST_VECTORS], const void *const *a,
                                size_t first, size_t bytes, const void *b, prefetcher *ahead,
                                int rows, int vectors, ac_core_kind core)
{
    size_t turns = bytes / sizeof(uint64_t);
    if (core == AC_CORE_OUT_OF_ORDER || turns == 0)
        return 0;
    in_order_turn turn;
    turn.b = b;
    EACH (r, rows)
        turn.a[r] = (const uint8_t *)a[r] + first;
    take_turns(sums, &turn, turns, ahead, rows, vectors, core);
    return turns * IN_ORDER_LANES;
}

/* Tiles of one or two rows only wait for their loads, so some tiles of five give up a row, and
 * all the rest make tiles of four. Returns the rows for whole tiles. */
SIMD_INLINE size_t rows_for_whole_tiles(size_t rows, int tile_rows)
{
    size_t in_fours = (5 - rows % 5) % 5 * 4;
    return tile_rows == 5 && in_fours <= rows ? rows - in_fours : rows;
}
