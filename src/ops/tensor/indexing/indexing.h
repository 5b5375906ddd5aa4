/* Gathers and scatters are one walk: over a compact tensor, each of whose values has its place in
 * a second, indexed one. */
#pragma once

#include <arm_compute/functions/indexing.h>

#include "ops/tensor/move.h"

/* The operands of the loops. The indexed one has no stride where indices choose the place. */
enum { AC_COMPACT, AC_INDEXED, AC_INDICES };

/* The action of a gather. Those of scatters are their reductions. */
enum { AC_GATHER = -1 };

/* An operator's variant says which indices it takes. */
enum {
    AC_INDICES_FROM_EITHER_END,
    AC_INDICES_FROM_START, /* a negative one is outside */
    AC_INDICES_ANY,        /* as the first, but one that is outside is skipped, and no error */
};

typedef struct ac_indexing {
    const ac_operand *compact, *indexed, *indices;
    int action;
    ac_loop spread;  /* axes whose steps never write the same place */
    ac_loop ordered; /* the others, walked in C order */

    /* A place is named by `depth` indices, `index_stride` apart, for axes from `first_axis` on. */
    int first_axis, depth;
    ptrdiff_t index_stride;
} ac_indexing;

/* An empty walk, then its axes from the outermost, and then the run on the call's target. */
ac_indexing ac_indexing_begin(int action, const ac_operand *compact, const ac_operand *indexed,
                              const ac_operand *indices);
void ac_indexing_axis(ac_indexing *walk, int64_t size, ptrdiff_t compact, ptrdiff_t indexed,
                      ptrdiff_t indices);
ac_status ac_indexing_run(const ac_call *call, ac_indexing *walk);

ac_status ac_indexing_cpu(const ac_call *call, const ac_indexing *walk);
ac_status ac_indexing_cl(const ac_call *call, const ac_indexing *walk);

#define AC_INDEX_TYPES (AC_TYPES(S32) | AC_TYPES(S64))

extern const ac_implementation ac_triangle_cpu, ac_triangle_cl;
