#include "runtime/inner_call.h"

#include "base/hash.h"
#include "base/text.h"
#include "runtime/choose.h"

typedef struct needs {
    bool is_f16, in_bands;
    const char *obstacle; /* a fault of ours, which must not pass for a slow implementation */
} needs;

static const char *admit(void *user, const ac_implementation *candidate)
{
    needs *wanted = user;
    if (candidate->f16 == (wanted->is_f16 ? AC_F16_WIDENED : AC_F16_ONLY) ||
        (wanted->in_bands && !candidate->run_rows))
        return "";
    if (candidate->state_size > AC_INNER_STATE_BYTES)
        wanted->obstacle = "the state of an inner call is larger than AC_INNER_STATE_BYTES";
    return wanted->obstacle;
}

/* Sizes may choose another implementation for a part, as well as another layout of the same. */
static uint64_t with_layout_of(uint64_t layout, const ac_implementation *part, const ac_call *call)
{
    const uint64_t words[] = {(uintptr_t)part, call->packed_layout, call->packed_bytes};
    return ac_hash(layout, words, sizeof words);
}

const char *ac_inner_plan(ac_call *outer, ac_inner_call *inner, ac_call request, bool in_bands)
{
    request.context = outer->context;
    request.state = inner->state;
    needs wanted = {request.inputs[0].info.type == AC_TYPE_F16, in_bands, NULL};
    char reasons[1];
    ac_text declined = ac_text_in(reasons, sizeof reasons);
    inner->implementation =
        ac_choose(&request, (ac_chooser){admit, &wanted, .declined = &declined});
    if (!inner->implementation || (in_bands && request.scratch_bytes))
        return wanted.obstacle ? wanted.obstacle : "no implementation takes one of its parts";
    if (request.packed_bytes && !inner->implementation->packs_only_weights)
        return "what one of its parts packs depends on sizes";
    if (request.packed_bytes)
        outer->packed_layout =
            with_layout_of(outer->packed_layout, inner->implementation, &request);
    inner->packed_bytes = request.packed_bytes;
    inner->packed_offset = ac_reserve(&outer->packed_bytes, request.packed_bytes);
    inner->scratch_bytes = request.scratch_bytes;
    inner->scratch_offset = ac_reserve(&outer->scratch_bytes, request.scratch_bytes);
    if (request.thread_scratch_bytes > outer->thread_scratch_bytes)
        outer->thread_scratch_bytes = request.thread_scratch_bytes;
    outer->extensions |= request.extensions;
    return NULL;
}

ac_call ac_inner_completed(const ac_call *outer, const ac_inner_call *inner, ac_call request)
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
    request = ac_inner_completed(outer, inner, request);
    if (inner->implementation->pack)
        inner->implementation->pack(&request);
}

ac_status ac_inner_run(const ac_call *outer, const ac_inner_call *inner, ac_call request)
{
    request = ac_inner_completed(outer, inner, request);
    return inner->implementation->run(&request);
}
