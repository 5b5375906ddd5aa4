#include "ops/neural/quantized/inner_call.h"

#include "runtime/context.h"

#include <string.h>

const char *ac_inner_plan(ac_call *outer, ac_inner_call *inner, ac_call request)
{
    const char *reason = "it has no integer product";
    request.context = outer->context;
    request.state = inner->state;
    for (const ac_implementation *const *each = request.op->implementations; *each; each++) {
        if (!(*each)->is_quantized || (*each)->target != ac_context_target(outer->context) ||
            (*each)->state_size > sizeof inner->state)
            continue;
        ac_call trial = request;
        memset(inner->state, 0, sizeof inner->state);
        reason = (*each)->plan(&trial);
        if (reason)
            continue;
        inner->implementation = *each;
        inner->packed_bytes = trial.packed_bytes;
        inner->packed_offset = ac_reserve(&outer->packed_bytes, trial.packed_bytes);
        inner->scratch_bytes = trial.scratch_bytes;
        inner->scratch_offset = ac_reserve(&outer->scratch_bytes, trial.scratch_bytes);
        if (trial.thread_scratch_bytes > outer->thread_scratch_bytes)
            outer->thread_scratch_bytes = trial.thread_scratch_bytes;
        return NULL;
    }
    return reason;
}

static ac_call completed(const ac_call *outer, const ac_inner_call *inner, ac_call request)
{
    request.context = outer->context;
    request.state = (void *)inner->state;
    request.packed = ac_address_plus(outer->packed, inner->packed_offset);
    request.packed_bytes = inner->packed_bytes;
    request.scratch = ac_address_plus(outer->scratch, inner->scratch_offset);
    request.scratch_bytes = inner->scratch_bytes;
    request.thread_scratch = outer->thread_scratch;
    request.thread_scratch_bytes = outer->thread_scratch_bytes;
    request.rehearsal = outer->rehearsal;
    return request;
}

void ac_inner_pack(const ac_call *outer, const ac_inner_call *inner, ac_call request)
{
    request = completed(outer, inner, request);
    inner->implementation->pack(&request);
}

ac_status ac_inner_run(const ac_call *outer, const ac_inner_call *inner, ac_call request)
{
    request = completed(outer, inner, request);
    return inner->implementation->run(&request);
}
