/* How many launches of a graph's run only copy or convert values, on a mobile GPU. */
#include "backends/opencl/context.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <stdlib.h>
#include <string.h>

static int copies;

/* Nothing is built or run. */
static ac_status count_launch(ac_cl_context *cl, const ac_cl_launch *launch, const size_t *grid,
                              const size_t *group)
{
    static const char *const sources[] = {"strided_copy.cl", "join_parts.cl", "cast.cl",
                                          "quantized_table.cl"};
    (void)cl, (void)grid, (void)group;
    for (int i = 0; i < COUNT(sources); i++)
        copies += !launch->call->rehearsal && strcmp(launch->source->name, sources[i]) == 0;
    return AC_OK;
}

static ac_status keep_group(ac_cl_context *cl, ac_cl_launch *launch)
{
    (void)cl, (void)launch;
    return AC_OK;
}

static ac_graph *counted_graph(void)
{
    ac_context *context = test_own_opencl_context();
    ac_cl_context *cl = ac_cl_context_of(context);
    context->host->threshold_shift = 0;
    cl->device.kind = AC_CL_MOBILE_GPU;
    cl->submit = count_launch;
    cl->fit_group = keep_group;
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    return graph;
}

static int copies_of_a_run(ac_graph *graph)
{
    ac_tensor *input = ac_graph_input(graph, 0);
    size_t bytes = ac_tensor_info_dense_size(ac_tensor_get_info(input));
    CHECK_OK(ac_tensor_write(input, test_allocate(bytes), bytes));
    CHECK_OK(ac_graph_prepare(graph));
    copies = 0;
    CHECK_OK(ac_graph_run(graph));
    return copies;
}

static ac_tensor *fresh(ac_graph *graph)
{
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_tensor(graph, "", NULL, &tensor));
    return tensor;
}

/* Five heads on an NCHW input, whose results are flattened and joined. */
static int copies_of_a_detector(ac_data_type precision)
{
    ac_graph *graph = counted_graph();
    ac_tensor_info info = nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 1, 6, 6, 8);
    ac_tensor *input, *parts[5], *whole = fresh(graph);
    CHECK_OK(ac_graph_add_input(graph, "input", &info, &input));
    for (int i = 0; i < COUNT(parts); i++) {
        ac_tensor *weights =
            test_tensor(ac_graph_context(graph), nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 4, 1, 1, 8),
                        (float[32]){1});
        CHECK_OK(ac_tensor_mark_constant(weights));
        ac_tensor *head = fresh(graph), *turned = fresh(graph);
        CHECK_OK(
            ac_convolution_configure(input, weights, NULL, NULL, head, NULL, ac_graph_node(graph)));
        CHECK_OK(ac_permute_configure(head, turned, &(ac_permute_params){AC_LIST(0, 2, 3, 1)},
                                      ac_graph_node(graph)));
        CHECK_OK(ac_reshape_configure(turned, parts[i] = fresh(graph),
                                      &(ac_reshape_params){AC_LIST(-1, 2)}, ac_graph_node(graph)));
    }
    CHECK_OK(ac_concatenate_configure(parts, COUNT(parts), whole, NULL, ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, whole));
    CHECK_OK(ac_graph_set_precision(graph, precision));
    return copies_of_a_run(graph);
}

TEST(four_parts_share_a_launch_and_halves_are_cast_once_at_each_end)
{
    CHECK_EQUAL(copies_of_a_detector(AC_TYPE_F16), 1 + 2 + 1);
}

TEST(published_models_launch_few_copies)
{
    static const struct {
        const char *name;
        ac_data_type precision;
        int most;
    } models[] = {
        {"fastestdet.onnx", AC_TYPE_F32, 19},
        {"fastestdet.onnx", AC_TYPE_F16, 24},
        {"ultraface_rfb_320.onnx", AC_TYPE_F32, 5},
        {"ultraface_rfb_320.onnx", AC_TYPE_F16, 7},
        {"shufflenet_v2_int8.onnx", AC_TYPE_F32, 16},
        {"mobilenet_v2_1.0_224_quant.tflite", AC_TYPE_F32, 0},
    };
    test_opencl_context();
    const char *folder = getenv("AC_TEST_DATA");
    if (!folder)
        test_skip("AC_TEST_DATA is not set");
    for (int i = 0; i < COUNT(models); i++) {
        ac_graph *graph = counted_graph();
        CHECK_OK(ac_graph_import(graph, test_format("%s/models/%s", folder, models[i].name), NULL));
        CHECK_OK(ac_graph_set_precision(graph, models[i].precision));
        int count = copies_of_a_run(graph);
        test_note("%s in %s launches %d", models[i].name, ac_data_type_name(models[i].precision),
                  count);
        CHECK(count <= models[i].most);
    }
}
