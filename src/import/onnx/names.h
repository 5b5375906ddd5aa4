/* From the names in a model to tensors, of which the table holds a reference each. */
#pragma once

#include "import/protobuf.h"
#include "runtime/tensor.h"

typedef struct ac_names {
    ac_context *context;
    struct ac_named {
        ac_span name;
        ac_tensor *tensor;
    } *slots;
    size_t capacity;
    const struct ac_names *outer; /* where other names are looked up, or NULL */
} ac_names;

/* With room for `count` names, which must outlive it. */
ac_status ac_names_create(ac_context *context, size_t count, ac_names *names);
void ac_names_destroy(ac_names *names);

ac_tensor *ac_names_find(const ac_names *names, ac_span name);
ac_status ac_names_get(const ac_names *names, ac_span name, ac_tensor **tensor);
ac_status ac_names_add(ac_names *names, ac_span name, ac_tensor *tensor);
