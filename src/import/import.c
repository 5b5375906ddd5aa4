#include <arm_compute/core/file_type.h>
#include <arm_compute/graph/import.h>

#include "import/model.h"
#include "import/onnx/model.h"
#include "import/tflite/model.h"

static ac_status import_contents(ac_graph *graph, ac_span contents, const char *path,
                                 const ac_import_params *params)
{
    ac_file_identity identity = ac_file_identify(contents.data, contents.size);
    if (identity.type != AC_FILE_UNKNOWN && identity.type != AC_FILE_TFLITE)
        return AC_INVALID("not a model: the file is %s", identity.description);

    ac_graph_mark before = ac_graph_mark_of(graph);
    size_t limit = graph->folding_limit;
    graph->folding_limit = ac_size_add(limit, AC_FREE_FOLDING);
    ac_tensors given = {params->input_count, params->inputs};
    ac_status status = identity.type == AC_FILE_TFLITE
                           ? ac_tflite_import(graph, contents, given)
                           : ac_onnx_import(graph, contents, params->data ? NULL : path, given);
    if (status != AC_OK) {
        ac_graph_roll_back(graph, before);
        graph->folding_limit = limit;
    }
    return status;
}

ac_status ac_graph_import(ac_graph *graph, const char *path, const ac_import_params *params)
{
    AC_REQUIRE(graph);
    params = params ? params : &(const ac_import_params){0};
    if (params->input_count > 0)
        AC_REQUIRE(params->inputs);
    if (params->data) {
        ac_span contents = {params->data, params->size};
        return ac_blame(path ? path : "model", import_contents(graph, contents, path, params));
    }

    AC_REQUIRE(path);
    ac_span contents;
    AC_TRY(ac_blame(path, ac_file_map(path, &contents)));
    ac_status status = import_contents(graph, contents, path, params);
    ac_file_unmap(contents);
    return ac_blame(path, status);
}
