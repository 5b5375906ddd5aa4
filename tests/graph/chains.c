/* Chains and fused residuals of F16 and int8 layers give what the layers give one by one. */
#include "graph/graph.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

#include <arm_compute/utils/random.h>

typedef struct network {
    ac_graph *graph;
    ac_data_type type;
    random_state random;
} network;

static int pick(network *net, int low, int high)
{
    return random_int(&net->random, low, high);
}

static bool is_bytes(const network *net)
{
    return net->type != AC_TYPE_F16;
}

static ac_tensor_info values_of(network *net, ac_list shape)
{
    ac_tensor_info info = ac_array_info(net->type, shape);
    if (is_bytes(net))
        info.quantization = (ac_quantization){
            .scale = (float)pick(net, 20, 40) / 1000,
            .zero_point = pick(net, -20, 20) + (net->type == AC_TYPE_QASYMM8 ? 128 : 0)};
    return info;
}

static ac_tensor *result_of(network *net, ac_list shape)
{
    ac_tensor_info info = values_of(net, shape);
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_tensor(net->graph, "", &info, &tensor));
    return tensor;
}

static ac_tensor *weights_of(network *net, ac_list shape)
{
    ac_tensor_info info = ac_array_info(is_bytes(net) ? AC_TYPE_QSYMM8 : AC_TYPE_F16, shape);
    info.quantization.scale = is_bytes(net) ? 0.002f : 0;
    ac_tensor *tensor = test_tensor(ac_graph_context(net->graph), info, NULL);
    double bound = is_bytes(net) ? 0 : 0.3; /* 0 for all of the type's values */
    CHECK_OK(ac_tensor_fill_random(tensor, random_bits(&net->random), -bound, bound));
    CHECK_OK(ac_tensor_mark_constant(tensor));
    return tensor;
}

static ac_tensor *convolve(network *net, ac_tensor *x, int filters, int size, int groups,
                           int stride)
{
    const int64_t *in = ac_tensor_get_info(x)->shape;
    int pad = size / 2;
    ac_convolution_params params = {
        {stride, stride}, .padding = {pad, pad, pad, pad}, .groups = groups};
    ac_tensor *y =
        result_of(net, AC_LIST(in[0], (in[1] - 1) / stride + 1, (in[2] - 1) / stride + 1, filters));
    ac_tensor *weights = weights_of(net, AC_LIST(filters, size, size, in[3] / groups));
    CHECK_OK(
        ac_convolution_configure(x, weights, NULL, NULL, y, &params, ac_graph_node(net->graph)));
    return y;
}

static ac_tensor *add(network *net, ac_tensor *a, ac_tensor *b)
{
    ac_tensor *y = result_of(net, ac_tensor_info_shape(ac_tensor_get_info(a)));
    ac_arithmetic_params params = {.activation.kind =
                                       pick(net, 0, 1) ? AC_ACTIVATION_RELU : AC_ACTIVATION_NONE};
    bool swaps = pick(net, 0, 1);
    CHECK_OK(ac_arithmetic_addition_configure(swaps ? b : a, swaps ? a : b, y, &params,
                                              ac_graph_node(net->graph)));
    return y;
}

/* An inverted residual block, and then residuals of a depthwise and of a fully connected layer. */
static void build(network *net)
{
    int channels = pick(net, 8, 20), wide = 2 * pick(net, 8, 20);
    ac_tensor_info info =
        values_of(net, AC_LIST(pick(net, 1, 2), pick(net, 13, 20), pick(net, 9, 16), 3));
    ac_tensor *x;
    CHECK_OK(ac_graph_add_input(net->graph, "x", &info, &x));
    CHECK_OK(ac_tensor_fill_random(x, 1, 0, 0));
    x = convolve(net, x, channels, 3, 1, pick(net, 1, 2));
    ac_tensor *y = convolve(net, convolve(net, x, wide, 1, 1, 1), wide, 3, wide, 1);
    y = convolve(net, y, wide, 1, 2, 1);
    x = add(net, x, convolve(net, y, channels, 1, 1, 1));
    x = add(net, x, convolve(net, x, channels, pick(net, 0, 1) ? 3 : 5, channels, 1));
    y = result_of(net, ac_tensor_info_shape(ac_tensor_get_info(x)));
    CHECK_OK(ac_fully_connected_configure(x, weights_of(net, AC_LIST(channels, channels)), NULL,
                                          NULL, y, NULL, ac_graph_node(net->graph)));
    CHECK_OK(ac_graph_add_output(net->graph, add(net, x, y)));
}

static void check_that_a_clone_shares_packed_weights(ac_graph *graph)
{
    ac_graph *clone;
    CHECK_OK(ac_graph_clone(graph, &clone));
    test_defer(test_destroy_graph, clone);
    CHECK_OK(ac_graph_prepare(clone));
    const ac_vector *functions = &ac_stage_at(&graph->plan, 0)->functions;
    for (int i = 0; i < functions->count; i++) {
        const ac_function *own = ac_pointer_at(functions, i);
        const ac_function *copy = ac_pointer_at(&ac_stage_at(&clone->plan, 0)->functions, i);
        CHECK(!own->implementation->packed_inputs || copy->packed == own->packed);
    }
}

static array run(ac_context *context, ac_data_type type, uint64_t seed, unsigned disabled,
                 int functions)
{
    network net = {.type = type, .random = seed};
    CHECK_OK(ac_graph_create(context, &net.graph));
    test_defer(test_destroy_graph, net.graph);
    CHECK_OK(ac_graph_disable(net.graph, disabled));
    build(&net);
    CHECK_OK(ac_graph_run(net.graph));
    ac_graph_summary summary;
    CHECK_OK(ac_graph_summarize(net.graph, &summary));
    CHECK_EQUAL(summary.functions, functions);
    check_that_a_clone_shares_packed_weights(net.graph);
    return array_from_tensor(ac_graph_output(net.graph, 0));
}

static void check_type(ac_data_type type, double tolerance)
{
    FOR_EACH_CONTEXT (usual) {
        if (ac_context_target(usual) != AC_TARGET_CPU)
            test_leave_out();
        for (uint64_t seed = 1; seed <= (test_is_small() ? 3 : 12); seed++) {
            test_note("seed %d on %s", (int)seed, ac_isa_name(ac_context_isa(usual)));
            ac_context *context = test_shrunk_context(ac_context_isa(usual), seed % 2 ? 1 : 3);
            array apart = run(context, type, seed, AC_OPTIMIZATION_ALL, 10);
            array fused = run(context, type, seed, AC_OPTIMIZATION_CHAINS, 7);
            array chained = run(context, type, seed, AC_OPTIMIZATION_WINOGRAD, 4);
            array_check(&fused, &apart, tolerance);
            array_check(&chained, &apart, tolerance);
        }
    }
}

TEST(int8_layers_keep_their_bytes)
{
    check_type(AC_TYPE_QASYMM8, 0);
    check_type(AC_TYPE_QASYMM8_SIGNED, 0);
}

TEST(f16_layers_keep_their_values)
{
    check_type(AC_TYPE_F16, 1e-2);
}

TEST(a_quantised_residual_needs_the_scale_of_the_sum)
{
    network net = {.type = AC_TYPE_QASYMM8, .random = 1};
    ac_context *host = ac_context_host(test_context());
    ac_tensor *square = test_tensor(host, values_of(&net, AC_LIST(2, 2)), NULL);
    ac_tensor *dst = test_tensor(host, values_of(&net, AC_LIST(2, 2)), NULL);
    CHECK_ERROR(ac_fully_connected_configure(square, square, NULL, square, dst, NULL, NULL),
                AC_ERROR_INVALID, "needs sum_scale");
    CHECK_ERROR(ac_fully_connected_configure(
                    square, square, NULL, square, dst,
                    &(ac_fully_connected_params){.sum_scale = 1, .sum_zero_point = -5}, NULL),
                AC_ERROR_INVALID, "sum_scale: ");
}
