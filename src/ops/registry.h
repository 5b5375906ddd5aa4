/* Every operator, by name. This is the one private header that the tool includes, so it also
 * passes on the description of the processor. */
#pragma once

#include <arm_compute/core/print.h>
#include <arm_compute/runtime/function.h>

#include "backends/cpu/topology.h"

struct ac_operator;

/* In the order of operator_list.h; NULL after the last. */
const struct ac_operator *ac_registry_at(int index);

/* A failure suggests similar names. */
ac_status ac_registry_find(const char *name, const struct ac_operator **op);

typedef struct ac_signature {
    const char *name;
    const char *inputs, *outputs;          /* as in ac_operator */
    int input_count, output_count;         /* one that repeats counts once */
    int required_inputs, required_outputs; /* up to the last that is not optional */
    bool inputs_repeat, updates_outputs;
} ac_signature;

ac_signature ac_registry_signature(const struct ac_operator *op);

typedef struct ac_implementation_id {
    const char *name; /* NULL after the last */
    ac_target target;
    const void *identity; /* the same in each operator that shares it */
} ac_implementation_id;

ac_implementation_id ac_registry_implementation(const struct ac_operator *op, int index);

/* The index of a function's implementation; -1 if its outputs are views. */
int ac_registry_chosen(const ac_function *function);

/* What a context's kernels may use of the processor, and the bytes that their blocks fit. */
typedef struct ac_context_facts {
    unsigned features;
    int64_t l1, l2;
} ac_context_facts;

ac_context_facts ac_registry_context_facts(const ac_context *context);

/* Lines for its operands, its keys with what they take, and its implementations. */
void ac_registry_print(ac_output output, const struct ac_operator *op);

void ac_registry_print_output_name(ac_output output, const struct ac_operator *op, int index);

typedef struct ac_named_call {
    const struct ac_operator *op;
    const char *params;         /* `key=value` text, or NULL */
    const char *implementation; /* the only one to try, or NULL */
    ac_tensor *const *inputs, *const *outputs;
    int input_count, output_count;
} ac_named_call;

/* Whether the parameters can be read, and the implementation exists. Tensors play no part. */
ac_status ac_registry_check_text(const ac_named_call *call);

/* How many outputs, optional ones too, the parameters and the inputs ask for. */
ac_status ac_registry_count_outputs(const ac_named_call *call, int *count);

ac_status ac_registry_configure(const ac_named_call *call, ac_function **function);
