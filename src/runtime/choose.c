#include "runtime/choose.h"

#include "base/text.h"
#include "core/quantization.h"
#include "runtime/context.h"

#include <string.h>

static bool needs_quantized(const ac_call *call)
{
    for (const ac_implementation *const *each = call->op->implementations; *each; each++)
        if ((*each)->is_quantized)
            return ac_type_in(call->inputs[0].info.type, AC_QUANTIZED_TYPES);
    return false;
}

static const char *try_candidate(ac_call *call, const ac_implementation *candidate,
                                 const ac_chooser *chooser)
{
    if (candidate->target != ac_context_target(call->context) ||
        candidate->is_quantized != needs_quantized(call))
        return "";
    const char *reason = chooser->admit(chooser->user, candidate);
    if (reason)
        return reason;
    memset(call->state, 0, candidate->state_size);
    call->packed_bytes = call->scratch_bytes = call->thread_scratch_bytes = 0;
    call->packed_layout = call->extensions = 0;
    call->code = candidate->code;
    return candidate->plan && !chooser->skips_plan ? candidate->plan(call) : NULL;
}

__attribute__((cold)) const ac_implementation *ac_choose(ac_call *call, ac_chooser chooser)
{
    for (const ac_implementation *const *each = call->op->implementations; *each; each++) {
        const char *reason = try_candidate(call, *each, &chooser);
        if (!reason)
            return *each;
        if (*reason)
            ac_text_append(chooser.declined, "%s%s: %s", chooser.declined->length ? "; " : "",
                           (*each)->name, reason);
    }
    return NULL;
}
