/* A list of nodes, in an order in which they can run, and the tensors between them. A graph is one
 * recording; planning replays it into others, which the passes then rewrite. */
#pragma once

#include "runtime/function.h"

typedef struct ac_recording ac_recording;
typedef struct ac_node ac_node;
struct ac_lowering;

/* What a recording knows about one of its own tensors. */
typedef struct ac_value {
    ac_recorder recorder; /* first, so that a tensor leads here */
    ac_recording *recording;
    ac_tensor *tensor;
    int index;
    bool has_given_info; /* and so keeps it in every plan */
    ac_node *producer;   /* NULL for an input or a folded constant */

    /* In a graph. */
    bool is_input, is_output, is_bound;
    ac_list declared;   /* the shapes that an input can take */
    ac_tensor *lowered; /* what stands for it in the plan */

    /* In a plan. */
    bool is_kept;   /* needed after its stage, so not in the arena and never fused away */
    bool is_placed; /* a pass chose its strides, and perhaps memory in the arena that it shares */
    bool is_sensitive; /* a tiny error in it could become a large one; see plain_sums.c */
    int readers;
    ac_layout layout;     /* as lowered, which an importer may have set by hand */
    uint64_t identity;    /* the same in every plan, for calibration; 0 if a pass made the value */
    ac_tensor *quantized; /* of a folded constant: a quantised one with the same values */

    char name[];
} ac_value;

/* Stands for a node whose functions can be chosen only when shapes or values are known, as an
 * importer's can. It records those functions, and sets each output to any tensor. */
typedef ac_status ac_expander(struct ac_lowering *lowering, const void *params, ac_tensors inputs,
                              ac_tensor **outputs, int output_count);

struct ac_node {
    const ac_operator *op; /* or ... */
    ac_expander *expand;
    void *params;
    size_t params_size;
    int input_count, output_count;
    ac_tensor **inputs, **outputs; /* one array, with a reference to each; NULL where absent */
    const char *name;
    int place; /* in the recording */
};

struct ac_recording {
    ac_context *context;
    ac_vector nodes;  /* of ac_node *; NULL where a pass removed one */
    ac_vector values; /* of ac_value * */
    ac_status (*record)(ac_recorder *recorder, const ac_request *request, ac_function *function);
};

/* Keeps only the first nodes and values. */
void ac_recording_truncate(ac_recording *recording, int nodes, int values);
void ac_recording_clear(ac_recording *recording);

ac_status ac_recording_add_value(ac_recording *recording, const char *name,
                                 const ac_tensor_info *info, ac_tensor **tensor);

/* A value that shows a constant's memory under a resolved info. */
ac_status ac_recording_add_view(ac_recording *recording, ac_tensor *constant,
                                const ac_tensor_info *info, ac_tensor **tensor);

/* Appends a copy of `model`, whose arrays of inputs and outputs may lie apart. */
ac_status ac_recording_add_node(ac_recording *recording, const ac_node *model);

/* Appends the node of a configure call. */
ac_status ac_recording_add_call(ac_recording *recording, const ac_request *request,
                                const ac_function *function);

void ac_recording_remove(ac_recording *recording, ac_node *node);

/* A pass that does this to every node in turn can record new ones between them. */
ac_status ac_move_to_end(ac_recording *recording, ac_node *node);

/* Removes `replaced`, and puts another node in its place. */
void ac_recording_move(ac_recording *recording, ac_node *node, ac_node *replaced);

static inline ac_node *ac_node_at(const ac_recording *recording, int place)
{
    return ((ac_node **)recording->nodes.items)[place];
}

static inline ac_value *ac_value_at(const ac_recording *recording, int index)
{
    return ((ac_value **)recording->values.items)[index];
}

/* NULL for no tensor, or one that is not this recording's. */
static inline ac_value *ac_value_in(const ac_recording *recording, const ac_tensor *tensor)
{
    ac_value *value = tensor ? (ac_value *)tensor->recorder : NULL;
    return value && value->recording == recording ? value : NULL;
}

/* What stands in for such a tensor must keep its info too: its node may depend on that, as a
 * reshape without parameters does. */
static inline bool ac_has_given_info(const ac_recording *recording, const ac_tensor *tensor)
{
    const ac_value *value = ac_value_in(recording, tensor);
    return value && value->has_given_info;
}

/* With those that follow from its parameters, or from its having a view. */
static inline bool ac_has_trait(const ac_node *node, enum ac_trait trait)
{
    const ac_operator *op = node->op;
    return (op->traits | (op->view ? AC_TRAIT_SELECTS : 0) |
            (op->traits_for ? op->traits_for(node->params) : 0)) &
           trait;
}

/* Puts a tensor, or NULL, in one of a node's places. */
void ac_node_set(ac_tensor **place, ac_tensor *tensor);

ac_request ac_node_request(const ac_node *node);
