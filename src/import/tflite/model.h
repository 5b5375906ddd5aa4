#pragma once

#include "graph/graph.h"
#include "import/source.h"

/* After a failure, the caller rolls the graph back. */
ac_status ac_tflite_import(ac_graph *graph, ac_import_source *source, ac_tensors given_inputs);
