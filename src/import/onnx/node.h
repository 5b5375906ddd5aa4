/* What a converter works with. It turns one ONNX node into functions, each time the graph plans,
 * and so knows the shapes of the node's inputs.
 *
 * The first error sticks: later calls do nothing and return zeros or NULL, so a converter checks
 * only what it must not compute with. A node with an attribute that its converter never asked for
 * is refused, so that none is ignored by mistake. */
#pragma once

#include "graph/lowering.h"
#include "import/onnx/constant.h"
#include "ops/rules.h"

typedef struct ac_onnx_node ac_onnx_node;

/* Returns output 0, and sets any others in node->outputs. */
typedef ac_tensor *ac_onnx_converter(ac_onnx_node *node);

typedef struct ac_onnx_operator {
    const char *name; /* NULL ends a table */
    ac_onnx_converter *convert;
    const ac_operator *op; /* for a converter that serves several rows */
    int variant;           /* likewise */

    /* Where the size of an output depends on data, `convert` gives this many hidden tensors, and
     * `finish`, which can read their values, gets them as its inputs. */
    int hidden;
    ac_onnx_converter *finish;
} ac_onnx_operator;

struct ac_onnx_node {
    const ac_onnx_operator *row;
    int opset;
    ac_tensors inputs;
    ac_tensor **outputs;
    int output_count;
    ac_status status;

    ac_lowering *lowering;
    ac_span proto;
    uint64_t attributes_read;
};

/* NULL if there is no converter. */
const ac_onnx_operator *ac_onnx_find_operator(ac_span name);
extern const ac_onnx_operator ac_onnx_activations[], ac_onnx_attention[], ac_onnx_branches[],
    ac_onnx_detection[], ac_onnx_elementwise[], ac_onnx_generators[], ac_onnx_indexing[],
    ac_onnx_neural[], ac_onnx_normalizations[], ac_onnx_pooling[], ac_onnx_products[],
    ac_onnx_rearranging[], ac_onnx_recurrent[], ac_onnx_reductions[], ac_onnx_resizing[],
    ac_onnx_shapes[];

/* What decides whether the then branch of an If is taken, and the else branch. */
extern const ac_onnx_operator ac_onnx_gates[2];

/* The parameters of a graph's node: this, and then the NodeProto. */
typedef struct ac_onnx_params {
    const ac_onnx_operator *row;
    ac_onnx_converter *convert;
    int opset;
    bool is_gated; /* it is in a branch, whose gate is an extra, last input */
    size_t proto_size;
    uint8_t proto[];
} ac_onnx_params;

ac_expander ac_onnx_expand;

/* Both return NULL. */
ac_tensor *ac_onnx_check(ac_onnx_node *node, ac_status status);
#define AC_ONNX_FAIL(node, failure) ((node)->status == AC_OK ? ac_onnx_check(node, failure) : NULL)

/* Inputs. An absent one is NULL; asking for its info is an error, and gives a scalar's. */
ac_tensor *ac_onnx_input(const ac_onnx_node *node, int index);
const ac_tensor_info *ac_onnx_info(ac_onnx_node *node, int index);

/* Whether an input is absent or constant, so that reading it costs no stage. */
bool ac_onnx_is_known(const ac_onnx_node *node, int index);

/* Does nothing if the node has fewer outputs. */
void ac_onnx_set_output(ac_onnx_node *node, int index, ac_tensor *tensor);

/* The values of a small input of any type. The graph plans again when they change. */
ac_list ac_onnx_input_list(ac_onnx_node *node, int index);
double ac_onnx_input_scalar(ac_onnx_node *node, int index, double absent);
int ac_onnx_input_reals(ac_onnx_node *node, int index, double *values, int capacity);

/* Attributes. */
ac_span ac_onnx_attribute(ac_onnx_node *node, const char *name); /* empty if absent */
bool ac_onnx_has(ac_onnx_node *node, const char *name);          /* also for harmless ones */
int ac_onnx_int(ac_onnx_node *node, const char *name, int absent);
float ac_onnx_float(ac_onnx_node *node, const char *name, float absent);
ac_data_type ac_onnx_type_attribute(ac_onnx_node *node, const char *name, ac_data_type absent);
ac_list ac_onnx_list(ac_onnx_node *node, const char *name);
int ac_onnx_reals(ac_onnx_node *node, const char *name, double *values, int capacity);

/* For a parameter that the function would take as its default if it were 0. */
float ac_onnx_nonzero(ac_onnx_node *node, const char *name, float absent);

/* The place of a string attribute among choices between spaces; the first is the default. */
int ac_onnx_choice(ac_onnx_node *node, const char *name, const char *choices);

/* A list that was an attribute in early opsets, and is an input in later ones. */
ac_list ac_onnx_list_or_input(ac_onnx_node *node, const char *name, int index);
int ac_onnx_reals_or_input(ac_onnx_node *node, const char *name, int index, double *values,
                           int capacity);

/* An axis of input `index`, from 0. */
int ac_onnx_axis(ac_onnx_node *node, int index, int64_t axis);

/* Records a function, and returns its first output. */
ac_tensor *ac_onnx_apply(ac_onnx_node *node, const ac_operator *op, ac_tensors inputs,
                         const void *params);
ac_tensor *ac_onnx_apply_into(ac_onnx_node *node, const ac_operator *op, ac_tensors inputs,
                              const void *params, ac_tensor **outputs, int output_count);

/* The converter of a function that takes the node's inputs as they are, and no parameters. */
ac_onnx_converter ac_onnx_plain;

/* No sizes for NULL. */
ac_list ac_onnx_shape_of(const ac_tensor *tensor);
