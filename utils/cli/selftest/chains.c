/* Only a graph makes a convolution_chain, so its cases are small networks. Each must give what
 * portable C gives when it runs the layers one by one. */
#include "selftest.h"

/* Tensors must be too large for the cache, or a graph does not chain their layers. */
enum { CHANNELS = 12, ROWS = 140, COLUMNS = 83, MOST_LAYERS = 3 };

static const struct chain {
    const char *name;
    ac_convolution_layer layers[MOST_LAYERS];
    bool adds_input, pools;
} chains[] = {
    {"pointwise, depthwise, pointwise and a residual",
     {{.filters = 14, .size = 1, .bias = true, .activation.kind = AC_ACTIVATION_RELU},
      {.filters = 14, .size = 3, .padding = 1, .groups = 14},
      {.filters = CHANNELS, .size = 1}},
     .adds_input = true},
    {"wide and narrow groups",
     {{.filters = 36, .size = 1, .groups = 2},
      {.filters = 36, .size = 3, .padding = 1, .groups = 18, .bias = true},
      {.filters = 6, .size = 1, .stride = 2, .groups = 2}},
     .pools = false},
    {"few channels and a pooling", {{.filters = 13, .size = 2, .groups = 1}}, .pools = true},
};

const char *selftest_chain_name(int index)
{
    return index < (int)(sizeof chains / sizeof *chains) ? chains[index].name : NULL;
}

static ac_status load_random(void *seed, const char *name, ac_tensor *weights)
{
    (void)name;
    return ac_tensor_fill_random(weights, ++*(uint64_t *)seed, -0.5, 0.5);
}

static ac_status run_chain(const struct chain *chain, ac_graph *graph, int rows)
{
    uint64_t seed = 0;
    ac_layers net = {
        .graph = graph, .load = load_random, .user = &seed, .without_transforms = true};
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(1, rows, COLUMNS, CHANNELS));
    ac_tensor *input;
    AC_TRY(ac_graph_add_input(graph, "input", &info, &input));
    ac_tensor *x = input;
    for (int i = 0; i < MOST_LAYERS && chain->layers[i].filters; i++)
        x = ac_layer_convolution(&net, x, "convolution", chain->layers[i]);
    if (chain->adds_input)
        x = ac_layer_add(&net, x, input);
    if (chain->pools)
        x = ac_layer_pooling(&net, x, (ac_pooling_layer){.size = 3, .stride = 2});
    AC_TRY(net.status);
    AC_TRY(ac_graph_add_output(graph, x));
    AC_TRY(ac_tensor_fill_random(input, 0, -1, 1));
    return ac_graph_run(graph);
}

static ac_status compare_graphs(const struct chain *chain, ac_graph *tested, ac_graph *reference)
{
    int rows = ROWS * ac_context_threads(ac_graph_context(tested));
    AC_TRY(ac_graph_disable(reference, AC_OPTIMIZATION_ALL));
    AC_TRY(run_chain(chain, tested, rows));
    AC_TRY(run_chain(chain, reference, rows));
    ac_graph_summary summary;
    AC_TRY(ac_graph_summarize(tested, &summary));
    if (summary.functions != 1)
        return ac_fail(AC_ERROR_INVALID, "it ran as %d functions, and not as one",
                       summary.functions);
    return ac_tensor_check_close(ac_graph_output(tested, 0), ac_graph_output(reference, 0), 1e-4);
}

ac_status selftest_chain(int index, const char *without, ac_context *portable)
{
    /* Two threads are enough to cut it into bands, and more would need a larger image. */
    ac_context_options options = {.threads = 2, .without = without, .verbose = -1};
    ac_context *context;
    AC_TRY(ac_context_create_cpu(&options, &context));
    ac_graph *tested = NULL, *reference = NULL;
    ac_status status = ac_graph_create(context, &tested);
    if (status == AC_OK)
        status = ac_graph_create(portable, &reference);
    if (status == AC_OK)
        status = compare_graphs(&chains[index], tested, reference);
    ac_graph_destroy(tested);
    ac_graph_destroy(reference);
    ac_context_destroy(context);
    return status;
}
