/* Reads a hybrid function's weights, scales and zero points on the host, at any strides. Integers
 * come as signed ones: those of U8 less the middle of their range. */
#pragma once

#include "runtime/operator.h"

typedef struct ac_hybrid_integers {
    const uint8_t *bytes;
    size_t stride;
    int bits;
    int flip; /* makes a stored value an unsigned one */
} ac_hybrid_integers;

/* Whether scales or zero points are one value for all columns and blocks. */
static inline bool ac_hybrid_is_single(const ac_operand *table)
{
    return table->info.rank == 0 || (table->info.rank == 1 && table->info.shape[0] == 1);
}

static inline ac_hybrid_integers ac_hybrid_integers_of(const ac_operand *table, int bits,
                                                       int64_t column)
{
    return (ac_hybrid_integers){
        .bytes = ac_hybrid_is_single(table) ? table->at.data : ac_row(table, column),
        .stride = table->info.rank == 2 ? table->info.strides[1] : 0,
        .bits = bits,
        .flip = table->info.type == AC_TYPE_S8 ? 1 << (bits - 1) : 0,
    };
}

static inline int ac_hybrid_integer_at(ac_hybrid_integers row, size_t index)
{
    if (row.bits == 8)
        return (row.bytes[index * row.stride] ^ row.flip) - 128;
    return ((row.bytes[index / 2 * row.stride] >> index % 2 * 4 & 15) ^ row.flip) - 8;
}

typedef struct ac_hybrid_block {
    float scale;
    int zero_point;
} ac_hybrid_block;

/* The zero points may be NULL or absent. */
static inline ac_hybrid_block ac_hybrid_block_in(const ac_operand *scales,
                                                 const ac_operand *zero_points, int bits,
                                                 int64_t column, int64_t block)
{
    const void *scale = scales->at.data;
    if (!ac_hybrid_is_single(scales))
        scale = ac_advance(ac_row(scales, column), block * scales->info.strides[1]);
    ac_hybrid_block found = {.scale = (float)ac_scalar_load(scales->info.type, scale)};
    if (zero_points && zero_points->present)
        found.zero_point = ac_hybrid_integer_at(ac_hybrid_integers_of(zero_points, bits, column),
                                                ac_hybrid_is_single(zero_points) ? 0 : block);
    return found;
}
