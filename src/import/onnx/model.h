#pragma once

#include <arm_compute/graph/graph.h>

#include "import/source.h"
#include "runtime/operator.h"

ac_status ac_onnx_import(ac_graph *graph, ac_import_source *source, ac_tensors given_inputs);
