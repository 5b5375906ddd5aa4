/* Chains, parts of concatenations and overwritten inputs change where values lie, and nothing else.
 * Each random graph is compared with a twin whose every tensor is an output. */
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

#include <arm_compute/utils/random.h>

typedef struct network {
    ac_graph *graph;
    random_state random;
    bool shows_all;
} network;

typedef struct trial {
    ac_context *context;
    ac_tensor_info input;
    ac_tensor *(*build)(network *net, ac_tensor *x);
    uint64_t seed;
    ac_graph_summary optimised, plain;
} trial;

static int pick(network *net, int low, int high)
{
    return random_int(&net->random, low, high);
}

static int channel_axis(const ac_tensor *x)
{
    return ac_tensor_get_info(x)->layout == AC_LAYOUT_NCHW ? 1 : 3;
}

static int channels_of(const ac_tensor *x)
{
    return (int)ac_tensor_get_info(x)->shape[channel_axis(x)];
}

static ac_tensor *constant(network *net, ac_tensor_info info)
{
    ac_tensor *tensor = test_tensor(ac_graph_context(net->graph), info, NULL);
    CHECK_OK(ac_tensor_fill_random(tensor, random_bits(&net->random), -0.5, 0.5));
    CHECK_OK(ac_tensor_mark_constant(tensor));
    return tensor;
}

static ac_tensor *fresh(network *net)
{
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_tensor(net->graph, "", NULL, &tensor));
    return tensor;
}

static ac_tensor *shown(network *net, ac_tensor *x)
{
    if (net->shows_all)
        CHECK_OK(ac_graph_add_output(net->graph, x));
    return x;
}

static ac_tensor *convolve(network *net, ac_tensor *x, int filters, int size, ac_tensor *residual,
                           ac_convolution_params params)
{
    int channels = channels_of(x) / (params.groups ? params.groups : 1);
    ac_tensor *weights = constant(
        net, nhwc_info(AC_TYPE_F32, ac_tensor_get_info(x)->layout, filters, size, size, channels));
    ac_tensor *bias =
        pick(net, 0, 3) ? constant(net, ac_array_info(AC_TYPE_F32, AC_LIST(filters))) : NULL;
    ac_tensor *y = fresh(net);
    params.activation.kind = pick(net, 0, 1) ? AC_ACTIVATION_RELU : AC_ACTIVATION_SILU;
    CHECK_OK(ac_convolution_configure(x, weights, bias, residual, y, &params,
                                      ac_graph_node(net->graph)));
    return shown(net, y);
}

static ac_tensor *project(network *net, ac_tensor *x, int filters, ac_tensor *residual)
{
    return convolve(net, x, filters, 1, residual, (ac_convolution_params){0});
}

static ac_tensor *pool(network *net, ac_tensor *x, ac_pooling_params params)
{
    ac_tensor *y = fresh(net);
    CHECK_OK(ac_pooling_configure(x, y, &params, ac_graph_node(net->graph)));
    return shown(net, y);
}

static ac_tensor *join(network *net, ac_tensor *const *parts, int count)
{
    ac_tensor *y = fresh(net);
    ac_concatenate_params params = {channel_axis(parts[0])};
    CHECK_OK(ac_concatenate_configure(parts, count, y, &params, ac_graph_node(net->graph)));
    return shown(net, y);
}

static array run(const trial *t, bool shows_all, ac_graph_summary *summary)
{
    network net = {.random = t->seed, .shows_all = shows_all};
    CHECK_OK(ac_graph_create(t->context, &net.graph));
    test_defer(test_destroy_graph, net.graph);
    ac_tensor *input;
    CHECK_OK(ac_graph_add_input(net.graph, "input", &t->input, &input));
    ac_tensor *output = t->build(&net, input);
    if (!shows_all)
        CHECK_OK(ac_graph_add_output(net.graph, output));
    CHECK_OK(ac_tensor_fill_random(input, t->seed, -1, 1));
    CHECK_OK(ac_graph_run(net.graph));
    CHECK_OK(ac_graph_summarize(net.graph, summary));
    return array_from_tensor(output);
}

static void compare(void *argument)
{
    trial *t = argument;
    test_note("seed %d on %s", (int)t->seed, ac_context_device_name(t->context));
    array actual = run(t, false, &t->optimised), expected = run(t, true, &t->plain);
    array_check(&actual, &expected, 1e-5);
}

/* Padding may be wider than the kernel, and a stride too. */
static ac_convolution_params random_window(network *net, int groups)
{
    return (ac_convolution_params){
        .stride = {pick(net, 0, 5) ? 1 : pick(net, 2, 4), 1},
        .dilation = {pick(net, 0, 3) ? 1 : 2, 1},
        .padding = {pick(net, 1, 5), pick(net, 0, 2), pick(net, 3, 4), pick(net, 0, 2)},
        .groups = groups,
    };
}

static ac_tensor *wide_layers(network *net, ac_tensor *x)
{
    x = convolve(net, x, pick(net, 20, 36), 3, NULL, random_window(net, 1));
    for (int blocks = test_is_small() ? 1 : pick(net, 0, 3); blocks > 0; blocks--) {
        ac_tensor *shortcut = pick(net, 0, 2) ? NULL : x;
        int channels = channels_of(x);
        ac_convolution_params same = {.padding = {1, 1, 1, 1}, .groups = channels};
        x = convolve(net, x, channels, 3, NULL, shortcut ? same : random_window(net, channels));
        x = project(net, x, shortcut ? channels : pick(net, 20, 36), shortcut);
    }
    ac_pooling_params params = {
        pick(net, 0, 1), {3, 3}, {2, 2}, .padding = {1, 1, 1, 1}, .round_up = pick(net, 0, 1)};
    return pick(net, 0, 1) ? pool(net, x, params) : project(net, x, 4, NULL);
}

TEST(large_tensors_pass_through_chains_in_bands)
{
    int trials = 0, chained = 0;
    for (uint64_t seed = 1; seed <= (test_is_small() ? 1 : 12); seed++) {
        bool threaded = seed % 3 == 0;
        ac_tensor_info input =
            nhwc_info(AC_TYPE_F32, seed % 2, threaded ? 5 : 1 + (seed % 4 == 0), 29, 250, 3);
        ac_context *context;
        for (int i = 0; (context = test_context_at(i, threaded)); i++) {
            if (ac_context_target(context) != AC_TARGET_CPU)
                test_leave_out();
            trial t = {context, input, wide_layers, .seed = seed};
            test_in_scope(compare, &t);
            trials++;
            chained += t.optimised.functions < t.plain.functions;
        }
    }
    CHECK(chained > trials / 2);
}

/* Each step takes any of the tensors so far, so parts are shared, repeated and nested. */
static ac_tensor *tangle(network *net, ac_tensor *x)
{
    ac_tensor *made[16] = {x};
    for (int count = 1; count < COUNT(made); count++) {
        ac_tensor *last = made[count - 1], *any[3];
        for (int i = 0; i < COUNT(any); i++)
            any[i] = made[pick(net, count > 4 ? count - 4 : 0, count - 1)];
        ac_tensor *y = NULL;
        switch (channels_of(last) > 40 ? 0 : pick(net, 0, 6)) {
        case 0: y = project(net, last, 4 * pick(net, 1, 2), NULL); break;
        case 1: y = project(net, last, channels_of(any[0]), any[0]); break;
        case 2: y = project(net, any[0], pick(net, 1, 5), NULL); break;
        case 3: y = join(net, (ac_tensor *[]){any[0], last, any[1]}, pick(net, 2, 3)); break;
        case 4: y = join(net, any, pick(net, 1, 3)); break;
        case 5:
            CHECK_OK(ac_softmax_configure(any[0], y = fresh(net), NULL, ac_graph_node(net->graph)));
            shown(net, y);
            break;
        default:
            CHECK_OK(ac_reshape_configure(
                any[0], y = fresh(net),
                &(ac_reshape_params){ac_tensor_info_shape(ac_tensor_get_info(any[0]))},
                ac_graph_node(net->graph)));
            shown(net, y);
        }
        made[count] = y;
    }
    return project(net, join(net, made + COUNT(made) - 4, 4), 3, NULL);
}

TEST(shared_memory_keeps_the_result)
{
    FOR_EACH_CONTEXT (context) {
        for (uint64_t seed = 1; seed <= (test_is_small() ? 6 : 100); seed++) {
            ac_tensor_info input = nhwc_info(AC_TYPE_F32, seed % 2, 1 + seed % 3 / 2, 3, 2, 4);
            test_in_scope(compare, &(trial){context, input, tangle, .seed = seed});
        }
    }
}

static ac_tensor *dense_block(network *net, ac_tensor *x)
{
    ac_tensor *parts[4] = {project(net, x, 8, NULL)};
    for (int count = 1; count < COUNT(parts); count++)
        parts[count] = project(net, join(net, parts, count), 4, NULL);
    return project(net, join(net, parts, COUNT(parts)), 4, NULL);
}

static ac_tensor *shortcuts(network *net, ac_tensor *x)
{
    x = project(net, x, 256, NULL);
    for (int i = 0; i < 2; i++)
        x = project(net, project(net, x, 16, NULL), 256, x);
    return project(net, x, 16, NULL);
}

TEST(a_dense_block_copies_nothing)
{
    FOR_EACH_CONTEXT (context) {
        trial t = {context, nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 2, 3, 5, 4), dense_block,
                   .seed = 1};
        compare(&t);
        CHECK_EQUAL(t.optimised.functions, 5);
    }
}

TEST(a_sum_overwrites_its_shortcut)
{
    enum { SIZE = 12, WIDE_BYTES = SIZE * SIZE * 256 * sizeof(float) };
    trial t = {test_context_at(0, false), nhwc_info(AC_TYPE_F32, AC_LAYOUT_NHWC, 1, SIZE, SIZE, 16),
               shortcuts, .seed = 1};
    if (ac_context_target(t.context) != AC_TARGET_CPU)
        test_leave_out();
    compare(&t);
    CHECK(t.optimised.arena_bytes < 2 * WIDE_BYTES);
}

static ac_tensor *reshape(network *net, ac_tensor *x, ac_list shape)
{
    ac_tensor *y = fresh(net);
    CHECK_OK(ac_reshape_configure(x, y, &(ac_reshape_params){shape}, ac_graph_node(net->graph)));
    return shown(net, y);
}

/* Up to five parts. One in four concatenations has a part that ends within a group. */
static ac_tensor *join_groups(network *net, ac_tensor *x, int members)
{
    ac_tensor *parts[5];
    int count = pick(net, 2, COUNT(parts)), moved = members > 1 && pick(net, 0, 3) == 0;
    for (int i = 0; i < count; i++)
        parts[i] = project(net, x, members * pick(net, 1, 4) + moved * ((i == 0) - (i == 1)), NULL);
    return join(net, parts, count);
}

static ac_tensor *shuffled_parts(network *net, ac_tensor *x)
{
    int members = pick(net, 1, 5);
    ac_tensor *whole = join_groups(net, x, members), *y = fresh(net);
    ac_channel_shuffle_params params = {channels_of(whole) / members};
    CHECK_OK(ac_channel_shuffle_configure(whole, y, &params, ac_graph_node(net->graph)));
    shown(net, y);
    return pick(net, 0, 1) ? y : project(net, y, 3, NULL);
}

static ac_tensor *alternating_parts(network *net, ac_tensor *x)
{
    int ways = pick(net, 2, 3);
    ac_tensor *whole = join_groups(net, x, ways), *swapped = fresh(net);
    const int64_t *shape = ac_tensor_get_info(whole)->shape;
    CHECK_OK(ac_permute_configure(reshape(net, whole, AC_LIST(-1, ways, shape[2] * shape[3])),
                                  swapped, &(ac_permute_params){AC_LIST(1, 0, 2)},
                                  ac_graph_node(net->graph)));
    return reshape(net, shown(net, swapped), AC_LIST(ways, shape[0], -1, shape[2], shape[3]));
}

TEST(a_device_shuffles_channels_as_it_joins_them)
{
    int merged = 0;
    for (uint64_t seed = 1; seed <= (test_is_small() ? 8 : 40); seed++) {
        bool alternates = seed % 2;
        ac_layout layout = alternates || seed % 4 ? AC_LAYOUT_NCHW : AC_LAYOUT_NHWC;
        trial t = {test_opencl_context(), nhwc_info(AC_TYPE_F32, layout, 1 + seed % 3 / 2, 3, 2, 4),
                   alternates ? alternating_parts : shuffled_parts, .seed = seed};
        test_in_scope(compare, &t);
        merged += !alternates && t.optimised.functions < t.plain.functions;
    }
    CHECK(merged > 0);
}
