/* A model's inputs and outputs, around its nodes. */
#include "import/onnx/model.h"

#include <arm_compute/functions/reshape.h>

#include "import/onnx/importer.h"
#include "import/onnx/node.h"
#include "import/onnx/schema.h"
#include "import/onnx/survey.h"

/* Bytes that folding may take even if the model has no constants. */
enum { FREE_FOLDING = 64 << 20 };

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

static ac_status add_alias(ac_onnx_importer *self, ac_span name, ac_tensor *tensor,
                           ac_tensor **alias)
{
    AC_TRY(ac_graph_add_tensor(self->graph, ac_c_name_of(name).text, NULL, alias));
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

static ac_status add_input(ac_onnx_importer *self, ac_span value, ac_tensor *given,
                           bool *has_free_sizes)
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
    AC_TRY(ac_graph_add_input(self->graph, ac_c_name_of(name).text, &info, &input));
    ac_value_in(&self->graph->source, input)->declared = declared;
    *has_free_sizes |= !ac_shape_fits(shape, declared);
    return ac_names_add(&self->names, name, input);
}

static ac_status add_inputs(ac_onnx_importer *self, ac_span graph, ac_tensors given,
                            bool *has_free_sizes)
{
    int index = 0;
    AC_FOR_EACH_FIELD(value, graph, GRAPH_INPUT)
    {
        ac_span name = ac_proto_bytes(value.bytes, VALUE_NAME);
        if (ac_names_find(&self->names, name))
            continue; /* older exporters list their weights as inputs too */
        AC_TRY(
            ac_blame(ac_c_name_of(name).text,
                     add_input(self, value.bytes, index < given.count ? given.items[index] : NULL,
                               has_free_sizes)));
        index++;
    }
    if (given.count > index)
        return AC_INVALID("the model has %d inputs, but is given %d", index, given.count);
    return AC_OK;
}

static ac_status add_output(ac_onnx_importer *self, ac_span value)
{
    ac_span name = ac_proto_bytes(value, VALUE_NAME);
    ac_tensor *output;
    AC_TRY(ac_names_get(&self->names, name, &output));
    if (!ac_value_in(&self->graph->source, output))
        AC_TRY(add_alias(self, name, output, &output));
    return ac_graph_add_output(self->graph, output);
}

static ac_status add_model(ac_onnx_importer *self, ac_span graph, ac_tensors given_inputs)
{
    bool has_free_sizes = false;
    AC_TRY(ac_onnx_add_initializers(self, graph));
    AC_TRY(add_inputs(self, graph, given_inputs, &has_free_sizes));
    AC_TRY(ac_onnx_add_nodes(self, graph));
    if (ac_proto_count(graph, GRAPH_OUTPUT) == 0)
        return AC_INVALID("the model has no output");
    AC_FOR_EACH_FIELD(value, graph, GRAPH_OUTPUT)
    AC_TRY(add_output(self, value.bytes));

    /* With 1 for each free size the shapes may not work out, which says nothing about the model. */
    ac_status planned = ac_graph_plan(self->graph);
    return planned == AC_ERROR_INVALID && has_free_sizes ? AC_OK : planned;
}

ac_status ac_onnx_import(ac_graph *graph, ac_span model, const char *path, ac_tensors given_inputs)
{
    ac_onnx_survey survey;
    AC_TRY(ac_onnx_survey_model(model, &survey));
    ac_onnx_importer self = {graph, ac_graph_context(graph), path, .opset = survey.opset};
    AC_TRY(ac_names_create(self.context, survey.names, &self.names));
    size_t limit = graph->folding_limit;
    graph->folding_limit = ac_size_add(limit, FREE_FOLDING);
    ac_status status = add_model(&self, survey.graph, given_inputs);
    if (status != AC_OK)
        graph->folding_limit = limit;
    ac_names_destroy(&self.names);
    return status;
}
