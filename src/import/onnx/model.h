#pragma once

#include <arm_compute/graph/graph.h>

#include "import/protobuf.h"
#include "runtime/operator.h"

/* `path` is where external data is looked for, or NULL for a model in memory. */
ac_status ac_onnx_import(ac_graph *graph, ac_span model, const char *path, ac_tensors given_inputs);
