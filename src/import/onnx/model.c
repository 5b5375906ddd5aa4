/* Adds a model's tensors to a graph, and a deferred node for each of its nodes. */
#include "import/onnx/model.h"

#include <arm_compute/functions/reshape.h>

#include "graph/graph.h"
#include "import/onnx/names.h"
#include "import/onnx/node.h"
#include "import/onnx/schema.h"
#include "import/onnx/survey.h"

#include <stdio.h>
#include <string.h>

enum { MAX_HIDDEN = 4 };

/* Folding may take this many bytes, and this many times the size of the model's constants. */
enum { FREE_FOLDING = 64 << 20, FOLDING_PER_BYTE = 8 };

typedef struct importer {
    ac_graph *graph;
    ac_context *context;
    const char *path;
    ac_onnx_survey model;
    ac_names names;
    bool has_free_sizes;
} importer;

typedef struct c_name {
    char text[1024];
} c_name;

static c_name c_name_of(ac_span name)
{
    c_name result;
    snprintf(result.text, sizeof result.text, "%.*s",
             (int)ac_min((int64_t)name.size, sizeof result.text),
             name.data ? (const char *)name.data : "");
    return result;
}

static ac_status add_constant(importer *self, ac_span name, ac_status loaded,
                              ac_tensor *const *tensor)
{
    AC_TRY(ac_blame(c_name_of(name).text, loaded));
    self->graph->folding_limit = ac_size_add(
        self->graph->folding_limit, ac_size_multiply((*tensor)->storage->bytes, FOLDING_PER_BYTE));
    ac_status status = ac_names_add(&self->names, name, *tensor);
    ac_tensor_destroy(*tensor);
    return status;
}

/* As a tensor of the importer's own, with its layout. */
static ac_status expand_alias(ac_lowering *lowering, const void *params, ac_tensors inputs,
                              ac_tensor **outputs, int output_count)
{
    (void)params, (void)output_count;
    ac_onnx_node node = {.lowering = lowering};
    outputs[0] = ac_onnx_apply(&node, &ac_op_reshape, inputs,
                               &(ac_reshape_params){ac_onnx_shape_of(inputs.items[0])});
    return node.status;
}

static ac_status add_alias(importer *self, ac_span name, ac_tensor *tensor, ac_tensor **alias)
{
    AC_TRY(ac_graph_add_tensor(self->graph, c_name_of(name).text, NULL, alias));
    ac_node node = {.expand = expand_alias,
                    .params = "",
                    .input_count = 1,
                    .output_count = 1,
                    .inputs = &tensor,
                    .outputs = alias};
    return ac_graph_add_deferred(self->graph, &node);
}

/* Free sizes are -1, and so is the count of a shape that is not declared. */
static ac_status read_declaration(ac_span value, ac_data_type *type, ac_list *shape)
{
    ac_span tensor = ac_proto_bytes(ac_proto_bytes(value, VALUE_TYPE), TYPE_TENSOR);
    if (tensor.size == 0)
        return AC_UNSUPPORTED("sequences, maps and optionals are not supported");
    *shape = (ac_list){.count = ac_proto_count(tensor, TENSOR_TYPE_SHAPE) ? 0 : -1};
    AC_FOR_EACH_FIELD(axis, ac_proto_bytes(tensor, TENSOR_TYPE_SHAPE), SHAPE_DIMENSION)
    {
        if (shape->count == AC_MAX_RANK)
            return AC_UNSUPPORTED("it has more than %d axes", AC_MAX_RANK);
        int64_t size = (int64_t)ac_proto_bits(axis.bytes, DIMENSION_VALUE);
        shape->values[shape->count++] =
            ac_proto_count(axis.bytes, DIMENSION_VALUE) ? ac_max(size, -1) : -1;
    }
    return ac_onnx_type((int64_t)ac_proto_bits(tensor, TENSOR_TYPE_ELEMENT), type);
}

static ac_status add_input(importer *self, ac_span value, ac_tensor *given)
{
    ac_span name = ac_proto_bytes(value, VALUE_NAME);
    ac_data_type type;
    ac_list declared;
    ac_tensor *input;
    AC_TRY(read_declaration(value, &type, &declared));
    if (given) {
        AC_TRY(ac_tensor_check(given, "ac_graph_import"));
        if (given->info.type != type || given->info.channels != 1 ||
            !ac_shape_fits(declared, ac_onnx_shape_of(given)))
            return AC_INVALID("it is %s %s, but is given %s", ac_data_type_name(type),
                              ac_describe_list(declared).text, ac_describe(&given->info).text);
        AC_TRY(add_alias(self, name, given, &input));
        return ac_names_add(&self->names, name, input);
    }

    ac_list shape = {.count = (int)ac_max(declared.count, 0)};
    for (int axis = 0; axis < shape.count; axis++)
        shape.values[axis] = declared.values[axis] < 0 ? 1 : declared.values[axis];
    ac_tensor_info info = ac_onnx_array(type, shape);
    AC_TRY(ac_graph_add_input(self->graph, c_name_of(name).text, &info, &input));
    ac_value_in(&self->graph->source, input)->declared = declared;
    self->has_free_sizes |= !ac_shape_fits(shape, declared);
    return ac_names_add(&self->names, name, input);
}

static ac_status add_inputs(importer *self, ac_tensors given)
{
    int index = 0;
    AC_FOR_EACH_FIELD(value, self->model.graph, GRAPH_INPUT)
    {
        ac_span name = ac_proto_bytes(value.bytes, VALUE_NAME);
        if (ac_names_find(&self->names, name))
            continue; /* older exporters list their weights as inputs too */
        AC_TRY(ac_blame(
            c_name_of(name).text,
            add_input(self, value.bytes, index < given.count ? given.items[index] : NULL)));
        index++;
    }
    if (given.count > index)
        return AC_INVALID("the model has %d inputs, but is given %d", index, given.count);
    return AC_OK;
}

static ac_status find_tensor(const importer *self, ac_span name, ac_tensor **tensor)
{
    *tensor = ac_names_find(&self->names, name);
    return *tensor ? AC_OK
                   : AC_INVALID("'%.*s' is used before any node writes it", AC_SPAN_TEXT(name));
}

/* An empty name stands for an operand that is left out. */
static ac_status connect_operands(importer *self, ac_span proto, ac_node *node)
{
    ac_tensor **next = node->inputs;
    AC_FOR_EACH_FIELD(name, proto, NODE_INPUT)
    {
        if (name.bytes.size)
            AC_TRY(find_tensor(self, name.bytes, next));
        next++;
    }
    AC_FOR_EACH_FIELD(name, proto, NODE_OUTPUT)
    {
        if (name.bytes.size) {
            AC_TRY(ac_graph_add_tensor(self->graph, c_name_of(name.bytes).text, NULL, next));
            AC_TRY(ac_names_add(&self->names, name.bytes, *next));
        }
        next++;
    }
    return AC_OK;
}

static ac_status add_halves(importer *self, ac_node whole)
{
    ac_onnx_params *params = whole.params;
    const char *name = ac_graph_tensor_name(self->graph, whole.outputs[0]);
    ac_tensor *hidden[MAX_HIDDEN];
    for (int i = 0; i < params->row->hidden; i++)
        AC_TRY(ac_graph_add_tensor(self->graph, name, NULL, &hidden[i]));
    ac_node first = whole, second = whole;
    first.outputs = second.inputs = hidden;
    first.output_count = second.input_count = params->row->hidden;
    AC_TRY(ac_graph_add_deferred(self->graph, &first));
    params->convert = params->row->finish;
    return ac_graph_add_deferred(self->graph, &second);
}

/* The node keeps a copy of its message, so that the file is not needed when the graph plans. */
static ac_status add_node(importer *self, ac_span proto)
{
    size_t inputs = ac_proto_count(proto, NODE_INPUT), outputs = ac_proto_count(proto, NODE_OUTPUT);
    size_t params_size = sizeof(ac_onnx_params) + proto.size, bytes = params_size;
    size_t operands = ac_reserve(&bytes, (inputs + outputs) * sizeof(ac_tensor *));
    ac_onnx_params *params = ac_context_new(self->context, bytes);
    if (!params)
        return AC_ERROR_OUT_OF_MEMORY;
    const ac_onnx_operator *row = ac_onnx_find_operator(ac_proto_bytes(proto, NODE_OPERATOR));
    *params = (ac_onnx_params){row, row->convert, self->model.opset, proto.size};
    memcpy(params->proto, proto.data, proto.size);

    ac_node node = {.expand = ac_onnx_expand,
                    .params = params,
                    .params_size = params_size,
                    .input_count = (int)inputs,
                    .output_count = (int)outputs,
                    .inputs = ac_advance(params, operands)};
    node.outputs = node.inputs + inputs;
    ac_status status = connect_operands(self, proto, &node);
    if (status == AC_OK)
        status = row->finish ? add_halves(self, node) : ac_graph_add_deferred(self->graph, &node);
    ac_context_delete(self->context, params);
    return ac_blame(row->name, status);
}

static ac_status add_output(importer *self, ac_span value)
{
    ac_span name = ac_proto_bytes(value, VALUE_NAME);
    ac_tensor *output;
    AC_TRY(find_tensor(self, name, &output));
    if (!ac_value_in(&self->graph->source, output))
        AC_TRY(add_alias(self, name, output, &output));
    return ac_graph_add_output(self->graph, output);
}

static ac_status add_model(importer *self, ac_tensors given_inputs)
{
    ac_span graph = self->model.graph;
    ac_tensor *constant;
    AC_FOR_EACH_FIELD(tensor, graph, GRAPH_INITIALIZER)
    AC_TRY(add_constant(self, ac_proto_bytes(tensor.bytes, TENSOR_NAME),
                        ac_onnx_load_tensor(self->context, tensor.bytes, self->path, &constant),
                        &constant));
    AC_TRY(add_inputs(self, given_inputs));
    AC_FOR_EACH_FIELD(node, graph, GRAPH_NODE)
    {
        if (!ac_span_equals(ac_proto_bytes(node.bytes, NODE_OPERATOR), "Constant")) {
            AC_TRY(add_node(self, node.bytes));
            continue;
        }
        ac_span attribute = ac_proto_bytes(node.bytes, NODE_ATTRIBUTE);
        AC_TRY(add_constant(self, ac_proto_bytes(node.bytes, NODE_OUTPUT),
                            ac_onnx_load_attribute(self->context, attribute, self->path, &constant),
                            &constant));
    }
    if (ac_proto_count(graph, GRAPH_OUTPUT) == 0)
        return AC_INVALID("the model has no output");
    AC_FOR_EACH_FIELD(value, graph, GRAPH_OUTPUT)
    AC_TRY(add_output(self, value.bytes));

    /* With 1 for each free size the shapes may not work out, which says nothing about the model. */
    ac_status planned = ac_graph_plan(self->graph);
    return planned == AC_ERROR_INVALID && self->has_free_sizes ? AC_OK : planned;
}

ac_status ac_onnx_import(ac_graph *graph, ac_span model, const char *path, ac_tensors given_inputs)
{
    importer self = {.graph = graph, .context = ac_graph_context(graph), .path = path};
    AC_TRY(ac_onnx_survey_model(model, &self.model));
    AC_TRY(ac_names_create(self.context, self.model.names, &self.names));
    size_t limit = graph->folding_limit;
    graph->folding_limit = ac_size_add(limit, FREE_FOLDING);
    ac_status status = add_model(&self, given_inputs);
    if (status != AC_OK)
        graph->folding_limit = limit;
    ac_names_destroy(&self.names);
    return status;
}
