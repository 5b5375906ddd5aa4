/* FULLY_CONNECTED, BATCH_MATMUL and EMBEDDING_LOOKUP on floats, with quantised weights as input 1.
 * The weights stay integers, and their scales become one more input of the node. */
#pragma once

#include "import/hybrid.h"
#include "import/tflite/node.h"

enum { AC_TFLITE_SCALES_INPUT = 3 };

/* Whether a node with these parameters, whose values are floats, can keep these weights. */
bool ac_tflite_can_be_hybrid(const ac_tflite_params *params, const ac_tensor *weights);

/* For a node that is. `src` has the depth as its last axis. */
ac_tensor *ac_tflite_multiply_hybrid(ac_import_node *node, ac_tensor *src);

ac_import_converter ac_tflite_embedding_lookup;
