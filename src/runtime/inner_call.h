/* Lets an implementation hand a part of its work to another operator, on its own target. */
#pragma once

#include "runtime/operator.h"

enum { AC_INNER_STATE_BYTES = 1024 };

/* A part of the outer implementation's state. */
typedef struct ac_inner_call {
    const ac_implementation *implementation;
    size_t packed_offset, packed_bytes, scratch_offset, scratch_bytes;
    _Alignas(16) char state[AC_INNER_STATE_BYTES];
} ac_inner_call;

/* `request` has only an operator, its parameters and its operands. Nothing is copied or converted
 * for it, so those are valid, and dense unless they are packed. This chooses an implementation,
 * which must have `run_rows` if the call runs `in_bands`, and reserves its memory in the outer
 * call's. */
const char *ac_inner_plan(ac_call *outer, ac_inner_call *inner, ac_call request, bool in_bands);

/* The request with its state and memory, ready for the implementation. */
ac_call ac_inner_completed(const ac_call *outer, const ac_inner_call *inner, ac_call request);
void ac_inner_pack(const ac_call *outer, const ac_inner_call *inner, ac_call request);
ac_status ac_inner_run(const ac_call *outer, const ac_inner_call *inner, ac_call request);
