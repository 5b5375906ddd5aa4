/* The one way in which a call gets its implementation: the first of its operator's that accepts. */
#pragma once

#include "runtime/operator.h"

typedef struct ac_chooser {
    /* Gets the call ready for a candidate's `plan`, or returns why it cannot have that one. An
     * empty reason passes it over in silence, as one that was never in question. */
    const char *(*admit)(void *user, const ac_implementation *candidate);
    void *user;
    bool skips_plan;          /* the call has no work */
    struct ac_text *declined; /* gets each candidate's reason */
} ac_chooser;

/* NULL if all decline. The call has room for the state of any candidate that is admitted. */
const ac_implementation *ac_choose(ac_call *call, ac_chooser chooser);
