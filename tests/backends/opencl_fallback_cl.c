/* An operator that has no OpenCL implementation. */
#include "harness/contexts.h"
#include "harness/test.h"
#include "runtime/operator.h"

enum { LENGTH = 5 };

static ac_status infer(ac_call *call)
{
    call->outputs[0].info = ac_info_like(&call->inputs[0].info);
    return AC_OK;
}

static ac_status run(const ac_call *call)
{
    const float *src = call->inputs[0].at.data;
    float *dst = call->outputs[0].at.data;
    for (int i = 0; i < LENGTH; i++)
        dst[i] = src[LENGTH - 1 - i];
    return AC_OK;
}

static const ac_implementation on_cpu = {.name = "loop", .run = run};
static const ac_operator mirror = {"mirror", "src", "dst", .infer = infer,
                                   .implementations = AC_IMPLEMENTATIONS(&on_cpu)};

TEST(a_lone_function_never_falls_back)
{
    ac_context *context = test_opencl_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(LENGTH)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_configure(&mirror, AC_TENSORS(src), AC_TENSORS(dst), NULL, test_function()),
                AC_ERROR_UNSUPPORTED, "mirror: there is no opencl implementation");
}

TEST(a_node_falls_back_between_nodes_on_the_device)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(test_opencl_context(), &graph));
    test_defer(test_destroy_graph, graph);
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(LENGTH));
    ac_tensor *input, *mirrored;
    CHECK_OK(ac_graph_add_input(graph, "input", &info, &input));
    ac_layers net = {.graph = graph};
    ac_tensor *rectified = ac_layer_relu(&net, input);
    CHECK_OK(ac_graph_add_tensor(graph, "mirrored", NULL, &mirrored));
    CHECK_OK(ac_configure(&mirror, AC_TENSORS(rectified), AC_TENSORS(mirrored), NULL,
                          ac_graph_node(graph)));
    ac_tensor *output = ac_layer_add(&net, mirrored, rectified);
    CHECK_OK(ac_graph_add_output(graph, output));

    for (int frame = 1; frame <= 2; frame++) {
        const float values[LENGTH] = {(float)frame, -2, 3, 4, 50};
        const int expected[LENGTH] = {50 + frame, 4, 6, 4, 50 + frame};
        CHECK_OK(ac_tensor_write(input, values, sizeof values));
        CHECK_OK(ac_graph_run(graph));
        const float *actual = test_values(output);
        for (int i = 0; i < LENGTH; i++)
            CHECK_EQUAL(actual[i], expected[i]);
    }
    ac_graph_summary summary;
    CHECK_OK(ac_graph_summarize(graph, &summary));
    CHECK_EQUAL(summary.host_functions, 1);
}
