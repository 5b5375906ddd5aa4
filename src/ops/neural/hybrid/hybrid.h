#pragma once

#include <arm_compute/functions/hybrid.h>

#include "backends/cpu/hybrid_tables.h"
#include "ops/rules.h"

/* The inputs after AC_SRC and AC_WEIGHTS. */
enum { AC_HYBRID_SCALES = 2, AC_HYBRID_ZERO_POINTS, AC_HYBRID_BIAS, AC_HYBRID_RESIDUAL };

/* All but src and the residual. */
enum { AC_HYBRID_PACKED_INPUTS = (1 << AC_HYBRID_RESIDUAL) - (1 << AC_WEIGHTS) };

/* A call's sizes, with the defaults filled in. There is at least one block. */
typedef struct ac_hybrid_sizes {
    int64_t rows, columns, depth, block_size, blocks;
    int bits;
} ac_hybrid_sizes;

ac_hybrid_sizes ac_hybrid_sizes_from(int64_t rows, int64_t columns, int64_t depth, int block_size,
                                     int bits);
ac_hybrid_sizes ac_hybrid_sizes_of(const ac_call *call);

static inline ac_hybrid_block ac_hybrid_block_at(const ac_call *call, int bits, int64_t column,
                                                 int64_t block)
{
    return ac_hybrid_block_in(&call->inputs[AC_HYBRID_SCALES], &call->inputs[AC_HYBRID_ZERO_POINTS],
                              bits, column, block);
} /* of hybrid_fully_connected */

/* The rules for weights, scales and zero points: what is needed to find the sizes, and the rest. */
ac_status ac_hybrid_expect_format(const ac_call *call, int bits, int block_size);
ac_status ac_hybrid_expect_tables(const ac_call *call, ac_hybrid_sizes sizes);

extern const ac_implementation ac_hybrid_fully_connected_cpu, ac_hybrid_fully_connected_cl;
