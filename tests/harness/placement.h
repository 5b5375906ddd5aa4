/* Puts an array into a tensor in one of the ways that users do, and notices stray writes. */
#pragma once

#include "harness/array.h"
#include "harness/random.h"

typedef enum placement_kind {
    PLACE_DENSE,
    PLACE_PADDED,
    PLACE_VIEW,
    PLACE_AFTER_GUARD,  /* wrapped, right after a page that faults */
    PLACE_BEFORE_GUARD, /* wrapped, with its last element right before one */
    PLACE_STRIDED,      /* the same, with odd strides */
    PLACEMENT_KINDS,
} placement_kind;

typedef struct placement {
    ac_tensor *tensor;
    size_t bytes; /* of all the memory in and around it */
    void *snapshot;
} placement;

/* Every byte starts as 0xff, which is NaN to a kernel that reads it. */
placement place(ac_context *context, ac_tensor_info info, placement_kind kind,
                random_state *random);

void placement_remember(placement *placed);

/* Fails if any byte has changed since. For an output, the elements do not count, and are lost. */
void placement_check(const placement *placed, bool is_output);
