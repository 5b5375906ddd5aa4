/* Moving quantised values and then dequantising them equals moving the real numbers. */
#include "ops/real_values.h"

typedef struct move {
    const char *name, *params;
    int inputs, outputs; /* the second input of a gather is indices; any other is the first again */
} move;

static const move moves[] = {
    {"reshape", "shape=2,-1", 1, 1},
    {"flatten", "", 1, 1},
    {"permute", "order=0,2,3,1", 1, 1},
    {"copy", "", 1, 1},
    {"tile", "repeats=1,2,1,2", 1, 1},
    {"broadcast", "shape=2,4,8,4,6", 1, 1},
    {"slice", "starts=1,0 ends=7,5 steps=1,2 axes=1,3", 1, 1},
    {"reverse", "axes=1,2", 1, 1},
    {"pad", "before=0,1,2,0 after=0,0,1,3", 1, 1},
    {"pad", "before=0,0,1,1 after=0,0,1,1 value=1.5", 1, 1},
    {"space_to_depth", "block=2", 1, 1},
    {"depth_to_space", "block=2", 1, 1},
    {"space_to_batch", "block=2 padding=1", 1, 1},
    {"batch_to_space", "block=2", 1, 1},
    {"im2col", "size=3 padding=1", 1, 1},
    {"upsample", "stride=2 padding=1", 1, 1},
    {"channel_shuffle", "groups=2", 1, 1},
    {"split", "axis=1", 1, 2},
    {"unstack", "axis=0", 1, 4},
    {"concatenate", "axis=1", 2, 1},
    {"stack", "axis=1", 2, 1},
    {"gather", "axis=1", 2, 1},
};

static ac_tensor *add_tensor(ac_graph *graph)
{
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_tensor(graph, "tensor", NULL, &tensor));
    return tensor;
}

static ac_tensor *dequantized(ac_graph *graph, ac_tensor *src)
{
    ac_tensor *dst = add_tensor(graph);
    CHECK_OK(ac_dequantization_configure(src, dst, NULL, ac_graph_node(graph)));
    return dst;
}

/* The last output. */
static ac_tensor *moved(ac_graph *graph, const move *how, ac_tensor *src, ac_tensor *indices)
{
    ac_tensor *inputs[] = {src, how == &moves[COUNT(moves) - 1] ? indices : src}, *outputs[4];
    for (int i = 0; i < how->outputs; i++)
        outputs[i] = add_tensor(graph);
    CHECK_OK(ac_configure_by_name(how->name, inputs, how->inputs, outputs, how->outputs,
                                  how->params, ac_graph_node(graph)));
    return outputs[how->outputs - 1];
}

static void check_move(ac_context *context, const move *how, const array *values)
{
    static const int32_t places[] = {5, 0, -1};
    ac_graph *graph;
    ac_tensor *input, *indices;
    ac_tensor_info indices_info = ac_array_info(AC_TYPE_S32, AC_LIST(3));
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(ac_graph_add_input(graph, "input", &values->info, &input));
    CHECK_OK(ac_graph_add_input(graph, "indices", &indices_info, &indices));
    CHECK_OK(ac_tensor_write(input, values->values, (size_t)values->count));
    CHECK_OK(ac_tensor_write(indices, places, sizeof places));

    /* After a pooling, an NCHW tensor lies in memory as NHWC. */
    ac_tensor *src = add_tensor(graph);
    CHECK_OK(ac_pooling_configure(input, src, &(ac_pooling_params){.size = {1, 1}},
                                  ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, dequantized(graph, moved(graph, how, src, indices))));
    CHECK_OK(ac_graph_add_output(graph, moved(graph, how, dequantized(graph, input), indices)));
    CHECK_OK(ac_graph_run(graph));
    array actual = array_from_tensor(ac_graph_output(graph, 0));
    array expected = array_from_tensor(ac_graph_output(graph, 1));
    array_check(&actual, &expected, 0);
}

TEST(rearranging_in_a_graph_keeps_the_quantization)
{
    FOR_EACH_CONTEXT (context) {
        for (int i = 0; i < COUNT(moves); i++) {
            test_note("%s %s", moves[i].name, moves[i].params);
            sweep s = {.random = (uint64_t)i};
            ac_tensor_info info = nhwc_info(sweep_byte_type(&s), AC_LAYOUT_NCHW, 4, 4, 6, 8);
            info.quantization = (ac_quantization){.scale = 0.25f, .zero_point = 37};
            check_move(context, &moves[i], sweep_input(&s, info));
        }
    }
}
