#pragma once

#include "backends/cpu/cpu.h"
#include "ops/neural/hybrid/hybrid.h"

/* The other inputs are where hybrid_fully_connected has them. */
enum { AC_GATHERED_INDICES };

/* The same function, for a model's operator whose indices must not be negative. */
extern const ac_operator ac_op_gather_dequantized_from_start;

/* `rows` counts the indices, and `columns` the rows of the weights. */
ac_hybrid_sizes ac_gathered_sizes_of(const ac_call *call);

/* The least index that the call takes. */
static inline int64_t ac_least_gathered_index(const ac_call *call)
{
    return call->op == &ac_op_gather_dequantized_from_start
               ? 0
               : -call->inputs[AC_WEIGHTS].info.shape[0];
}

/* Dequantises `count` dense integers of one block. */
typedef void ac_block_kernel(float *dst, ac_hybrid_integers integers, size_t count,
                             ac_hybrid_block block);
AC_DECLARE_KERNEL(ac_block_kernel, ac_dequantize_block);

extern const ac_implementation ac_gather_dequantized_cpu, ac_gather_dequantized_cl;
