#include "import/onnx/survey.h"

#include "import/model.h"
#include "import/onnx/node.h"
#include "import/onnx/schema.h"

enum { OLDEST_OPSET = 7, MAX_NAMES = 1 << 20, MAX_OPERANDS = 1 << 14, MAX_NESTING = 16 };

static bool are_whole(ac_span message, uint64_t number)
{
    AC_FOR_EACH_FIELD(field, message, number)
    if (field.type != AC_WIRE_BYTES || !ac_proto_is_whole(field.bytes))
        return false;
    return true;
}

static bool is_whole_graph(ac_span graph, int depth)
{
    if (depth > MAX_NESTING || !ac_proto_is_whole(graph) || !are_whole(graph, GRAPH_NODE) ||
        !are_whole(graph, GRAPH_INITIALIZER) || !are_whole(graph, GRAPH_INPUT) ||
        !are_whole(graph, GRAPH_OUTPUT))
        return false;
    AC_FOR_EACH_FIELD(node, graph, GRAPH_NODE)
    {
        size_t outputs = ac_proto_count(node.bytes, NODE_OUTPUT);
        if (!are_whole(node.bytes, NODE_ATTRIBUTE) || outputs == 0 ||
            ac_proto_count(node.bytes, NODE_INPUT) + outputs > MAX_OPERANDS)
            return false;
        AC_FOR_EACH_FIELD(attribute, node.bytes, NODE_ATTRIBUTE)
        AC_FOR_EACH_FIELD(inner, attribute.bytes, ATTRIBUTE_GRAPH)
        if (!is_whole_graph(inner.bytes, depth + 1))
            return false;
    }
    return true;
}

static void list_missing_operators(ac_span graph, ac_text *missing)
{
    AC_FOR_EACH_FIELD(node, graph, GRAPH_NODE)
    {
        AC_FOR_EACH_FIELD(attribute, node.bytes, NODE_ATTRIBUTE)
        list_missing_operators(ac_proto_bytes(attribute.bytes, ATTRIBUTE_GRAPH), missing);
        ac_span domain = ac_proto_bytes(node.bytes, NODE_DOMAIN),
                type = ac_proto_bytes(node.bytes, NODE_OPERATOR);
        if (!ac_onnx_has_operator(domain, type))
            ac_import_list_missing(missing, ac_onnx_is_standard(domain) ? (ac_span){0} : domain,
                                   type);
    }
}

static ac_status check_operators(ac_span graph)
{
    char names[AC_MISSING_NAMES_SIZE];
    ac_text missing = ac_text_in(names, sizeof names);
    list_missing_operators(graph, &missing);
    return ac_import_refuse_missing(&missing);
}

size_t ac_onnx_count_names(ac_span graph)
{
    size_t count = ac_proto_count(graph, GRAPH_INITIALIZER) + ac_proto_count(graph, GRAPH_INPUT);
    AC_FOR_EACH_FIELD(node, graph, GRAPH_NODE)
    count += ac_proto_count(node.bytes, NODE_OUTPUT);
    return count;
}

ac_status ac_onnx_survey_model(ac_span model, ac_onnx_survey *survey)
{
    ac_proto reader = {.rest = model};
    ac_proto_seek(&reader, MODEL_GRAPH);
    if (reader.is_damaged && reader.number == MODEL_GRAPH && reader.type == AC_WIRE_BYTES)
        return AC_INVALID("the model is cut short, at %zu bytes", model.size);
    *survey = (ac_onnx_survey){.graph = ac_proto_bytes(model, MODEL_GRAPH)};
    if (survey->graph.size == 0)
        return AC_INVALID("the file is not an ONNX model");
    if (!ac_proto_is_whole(model) || !is_whole_graph(survey->graph, 0))
        return AC_INVALID("the model is damaged or cut short");

    /* Merged models import the standard domain more than once; the newest counts. */
    AC_FOR_EACH_FIELD(opset, model, MODEL_OPSET)
    if (ac_onnx_is_standard(ac_proto_bytes(opset.bytes, OPSET_DOMAIN)))
        survey->opset =
            (int)ac_clamp((int64_t)ac_proto_bits(opset.bytes, OPSET_VERSION), survey->opset, 1000);
    AC_TRY(check_operators(survey->graph));
    if (survey->opset == 0)
        return AC_INVALID("the model is cut short, or names no opset");
    if (survey->opset < OLDEST_OPSET)
        return AC_UNSUPPORTED(
            "opset %d is older than %d; onnx.version_converter can upgrade the model",
            survey->opset, OLDEST_OPSET);
    if (ac_proto_count(survey->graph, GRAPH_SPARSE))
        return AC_UNSUPPORTED("sparse initializers are not supported");

    survey->names = ac_onnx_count_names(survey->graph);
    return survey->names <= MAX_NAMES
               ? AC_OK
               : AC_UNSUPPORTED("the model has more than %d tensors", MAX_NAMES);
}
