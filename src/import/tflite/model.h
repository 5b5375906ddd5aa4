#pragma once

#include "base/file.h"
#include "graph/graph.h"

/* After a failure, the caller rolls the graph back. */
ac_status ac_tflite_import(ac_graph *graph, ac_span model, ac_tensors given_inputs);
