#pragma once

#include <arm_compute/functions/concatenate.h>

#include "runtime/operator.h"

/* A concatenation of channels and then a channel_shuffle, whose parameters it takes. Each part
 * holds whole groups. Only a graph makes this, so it is not in the registry. */
extern const ac_operator ac_op_shuffled_concatenate;

enum { AC_JOIN_MOST_PARTS = 4 };

/* Some neighbouring parts, none of them empty, and the piece of the output that they fill. */
typedef struct ac_join {
    ac_operand dst, parts[AC_JOIN_MOST_PARTS]; /* of one rank */
    int axis, count;
    int64_t tables[AC_JOIN_MOST_PARTS]; /* where each part's is in call->packed, or -1 for none */
} ac_join;

/* Copies all the parts in one launch, unless a launch for each would be better. */
ac_status ac_join_cl(const ac_call *call, const ac_join *join, bool *is_done);
