#include "harness/allocator.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <arm_compute/utils/random.h>

#include <string.h>

enum { CHANNELS = 8 };

static ac_status load_seeded(void *user, const char *name, ac_tensor *weights)
{
    (void)user;
    uint64_t seed = 0;
    for (const char *letter = name; *letter; letter++)
        seed = 31 * seed + (uint64_t)*letter;
    return ac_tensor_fill_random(weights, seed, strstr(name, "running_var") ? 0.1 : -0.3, 0.3);
}

static ac_tensor *shown(ac_layers *net, ac_tensor *x, bool show)
{
    if (show && net->status == AC_OK)
        net->status = ac_graph_add_output(net->graph, x);
    return x;
}

/* With `unfused` every tensor is an output, which leaves the passes nothing to do. */
static ac_status build_block(ac_graph *graph, ac_tensor_info info, bool unfused)
{
    ac_layers net = {.graph = graph, .load = load_seeded};
    ac_convolution_layer layer = {.filters = CHANNELS, .size = 3, .padding = 1, .bias = true};
    ac_tensor *x = NULL, *shortcut;
    AC_TRY(ac_graph_add_input(graph, "input", &info, &x));
    x = shown(&net, ac_layer_convolution(&net, x, "conv1", layer), unfused);
    x = shown(&net, ac_layer_batch_normalization(&net, x, "bn1", 0), unfused);
    shortcut = x = shown(&net, ac_layer_relu(&net, x), unfused);
    ac_layer_softmax(&net, x); /* dead */
    x = shown(&net, ac_layer_convolution(&net, x, "conv2", layer), unfused);
    x = shown(&net, ac_layer_batch_normalization(&net, x, "bn2", 0), unfused);
    x = shown(&net, ac_layer_add(&net, shortcut, x), unfused);
    x = shown(&net, ac_layer_relu(&net, x), unfused);
    x = shown(&net, ac_layer_pooling(&net, x, (ac_pooling_layer){.kind = AC_POOLING_AVERAGE}),
              unfused);
    shown(&net, ac_layer_fully_connected(&net, x, "fc", 5), true);
    return net.status;
}

static ac_graph *block(ac_context *context, ac_layout layout, int size, bool unfused)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(build_block(graph, nhwc_info(AC_TYPE_F32, layout, 2, size, size, 3), unfused));
    return graph;
}

static array result_of(ac_graph *graph)
{
    CHECK_OK(ac_tensor_fill_random(ac_graph_input(graph, 0), 1, 0, 0));
    CHECK_OK(ac_graph_run(graph));
    return array_from_tensor(ac_graph_output(graph, ac_graph_output_count(graph) - 1));
}

static ac_graph_summary summary_of(ac_graph *graph)
{
    ac_graph_summary summary;
    CHECK_OK(ac_graph_summarize(graph, &summary));
    return summary;
}

TEST(fusion_keeps_the_result)
{
    FOR_EACH_CONTEXT (context) {
        for (ac_layout layout = AC_LAYOUT_NHWC; layout <= AC_LAYOUT_NCHW; layout++) {
            ac_graph *fused = block(context, layout, 5, false),
                     *plain = block(context, layout, 5, true);
            CHECK_EQUAL(summary_of(plain).functions, 10);
            CHECK_EQUAL(summary_of(fused).functions, 5); /* the last copies to the output */
            CHECK_EQUAL(summary_of(fused).host_functions, 0);
            array actual = result_of(fused), expected = result_of(plain);
            array_check(&actual, &expected, 1e-5);
        }
    }
}

TEST(a_new_input_size_plans_again)
{
    ac_graph *graph = block(test_context(), AC_LAYOUT_NHWC, 4, false);
    result_of(graph);
    CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(2, 7, 7, 3)));
    array actual = result_of(graph),
          expected = result_of(block(test_context(), AC_LAYOUT_NHWC, 7, false));
    array_check(&actual, &expected, 1e-5);

    CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(2, 7, 7, 4)));
    CHECK_ERROR(ac_graph_run(graph), AC_ERROR_INVALID,
                "conv1: convolution: weights have 3 input channels");
}

TEST(a_clone_and_a_new_plan_pack_nothing_again)
{
    enum { SIZE = 300 };
    static allocations counts;
    ac_context_options options = counting_options(&counts);
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(8, SIZE));
    ac_context *context;
    ac_graph *graph, *clone;
    ac_tensor *x;
    CHECK_OK(ac_context_create_cpu(&options, &context));
    CHECK_OK(ac_graph_create(context, &graph));
    ac_context_destroy(context);
    CHECK_OK(ac_graph_add_input(graph, "x", &info, &x));
    ac_layers net = {.graph = graph, .load = load_seeded};
    x = ac_layer_batch_normalization(&net, ac_layer_fully_connected(&net, x, "fc", SIZE), "bn", 0);
    CHECK_OK(ac_graph_add_output(graph, x));
    array expected = result_of(graph);

    size_t before = counts.bytes;
    CHECK_OK(ac_graph_clone(graph, &clone));
    test_defer(test_destroy_graph, clone);
    CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(9, SIZE)));
    result_of(graph);
    ac_graph_destroy(graph);
    array actual = result_of(clone);
    array_check(&actual, &expected, 0);
    CHECK(counts.bytes - before < SIZE * SIZE * sizeof(float));
}

TEST(any_function_is_a_node_and_ends_bind_to_the_callers_memory)
{
    static uint8_t frames[2][6][7] = {{{255}}, {[3][3] = 255}}, result[6][7];
    ac_context *context = test_context();
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 6, 7);
    ac_graph *graph;
    ac_tensor *photo, *same, *blurred, *frame, *memory;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(ac_graph_add_input(graph, "photo", &info, &photo));
    CHECK_OK(ac_graph_add_tensor(graph, "same", &info, &same));
    CHECK_OK(ac_graph_add_tensor(graph, "blurred", NULL, &blurred));
    CHECK_OK(ac_scale_configure(photo, same, NULL, ac_graph_node(graph)));
    CHECK_OK(ac_gaussian5x5_configure(same, blurred, NULL, ac_graph_node(graph)));
    CHECK_ERROR(ac_gaussian5x5_configure(photo, same, NULL, ac_graph_node(graph)), AC_ERROR_INVALID,
                "'same' already has its values");
    CHECK_ERROR(ac_graph_run(graph), AC_ERROR_INVALID, "no output");
    CHECK_OK(ac_graph_add_output(graph, ac_graph_find(graph, "blurred")));

    CHECK_OK(ac_tensor_wrap(context, &info, frames[0], sizeof frames[0], &frame));
    CHECK_OK(ac_tensor_wrap(context, &info, result, sizeof result, &memory));
    CHECK_OK(ac_graph_bind(graph, photo, test_keep(frame)));
    CHECK_OK(ac_graph_bind(graph, blurred, test_keep(memory)));
    CHECK_OK(ac_graph_run(graph));
    CHECK_EQUAL(result[0][0], 255 * 11 * 11 / 256);
    CHECK_OK(ac_tensor_rebind(frame, frames[1], sizeof frames[1]));
    CHECK_OK(ac_graph_run(graph));
    CHECK_EQUAL(result[3][3], 255 * 6 * 6 / 256);
    CHECK_ERROR(ac_tensor_read(same, result, sizeof result), AC_ERROR_INVALID, "make it an output");
}

TEST(the_first_error_of_the_layers_sticks)
{
    ac_graph *graph = block(test_context(), AC_LAYOUT_NHWC, 2, false);
    ac_layers net = {.graph = graph, .load = load_seeded};
    ac_layers_scope(&net, "stage%d.", 2);
    ac_convolution_layer large = {.filters = 1, .size = 3};
    ac_tensor *x = ac_layer_convolution(&net, ac_graph_input(graph, 0), "conv", large);
    CHECK(ac_layer_fully_connected(&net, ac_layer_relu(&net, x), "fc", 3) == NULL);
    CHECK_ERROR(net.status, AC_ERROR_INVALID, "stage2.conv: convolution: the kernel covers 3x3");
}
