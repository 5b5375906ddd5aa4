/* What the cache of constants may use again. tests/python/test_weights.py has imported models. */
#include "graph/graph.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <arm_compute/graph/layers.h>

#include <string.h>

typedef struct sum_params {
    float first;
    bool second, third; /* the third lies where the second's padding could */
    float fourth;
} sum_params;

static int computations;

static ac_status infer(ac_call *call)
{
    call->outputs[0].info = ac_info_like(&call->inputs[0].info);
    return AC_OK;
}

static float sum_of(const ac_call *call)
{
    const sum_params *params = call->params;
    computations++;
    return *(const float *)call->inputs[1].at.data + params->first + (float)params->second +
           2 * (float)params->third + params->fourth;
}

static const char *plan(ac_call *call)
{
    call->packed_bytes = sizeof(float);
    return NULL;
}

static void pack(const ac_call *call)
{
    *(float *)call->packed.data = sum_of(call);
}

static ac_status run(const ac_call *call)
{
    memcpy(call->outputs[0].at.data, call->packed.data, sizeof(float));
    return AC_OK;
}

/* Gives the weight plus all its parameters. It is folded if src is constant, and packed if not. */
#define SUM(...)                                                                                   \
    {.name = "sum",                                                                                \
     .inputs = "src weight",                                                                       \
     .outputs = "dst",                                                                             \
     .fields = (const ac_field[]){__VA_ARGS__},                                                    \
     .infer = infer,                                                                               \
     .implementations = implementations}

static const ac_implementation *const implementations[] = {
    &(const ac_implementation){.name = "scalar",
                               .packed_inputs = 1 << 1,
                               .packs_only_weights = true,
                               .plan = plan,
                               .pack = pack,
                               .run = run},
    NULL};
static const ac_operator half_described =
    SUM(AC_FLOAT_FIELD(sum_params, first), AC_BOOL_FIELD(sum_params, second), {0});
static const ac_operator described = SUM(
    AC_FLOAT_FIELD(sum_params, first), AC_BOOL_FIELD(sum_params, second),
    AC_BOOL_FIELD(sum_params, third), AC_FLOAT_FIELD(sum_params, fourth), AC_END_OF_ALL_MEMBERS);

static ac_graph *new_graph(void)
{
    ac_graph *graph;
    ac_tensor *input;
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(1));
    CHECK_OK(ac_graph_create(test_context(), &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(ac_graph_add_input(graph, "x", &info, &input));
    computations = 0;
    return graph;
}

static ac_tensor *constant_of(ac_graph *graph, float value)
{
    return ac_layer_constant(&(ac_layers){.graph = graph}, AC_LIST(1), &value);
}

static void add_sum(ac_graph *graph, const ac_operator *op, bool folds, ac_tensor *weight,
                    const sum_params *params)
{
    ac_tensor *dst, *src = folds ? weight : ac_graph_input(graph, 0);
    CHECK_OK(ac_graph_add_tensor(graph, "sum", NULL, &dst));
    CHECK_OK(
        ac_configure(op, AC_TENSORS(src, weight), AC_TENSORS(dst), params, ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, dst));
}

static void check_outputs(ac_graph *graph, const float *expected)
{
    CHECK_OK(ac_graph_run(graph));
    for (int i = 0; i < ac_graph_output_count(graph); i++) {
        void *value;
        CHECK_OK(ac_tensor_map(ac_graph_output(graph, i), AC_ACCESS_READ, &value));
        CHECK(*(const float *)value == expected[i]);
        CHECK_OK(ac_tensor_unmap(ac_graph_output(graph, i)));
    }
}

TEST(calls_that_differ_only_in_an_undescribed_parameter_get_their_own_results)
{
    static const sum_params params[] = {{0}, {.third = true}, {.fourth = 8}, {.fourth = 16}};
    for (int folds = 0; folds < 2; folds++) {
        ac_graph *graph = new_graph();
        ac_tensor *weight = constant_of(graph, 100);
        for (int i = 0; i < COUNT(params); i++)
            add_sum(graph, &half_described, folds, weight, &params[i]);
        check_outputs(graph, (const float[]){100, 102, 108, 116});

        /* The first call's other members are zero, so it alone has an entry. */
        CHECK_OK(ac_graph_disable(graph, AC_OPTIMIZATION_CHAINS)); /* which plans afresh */
        check_outputs(graph, (const float[]){100, 102, 108, 116});
        CHECK_EQUAL(computations, 4 + 3);
    }
}

TEST(equal_calls_are_computed_once_whatever_their_padding_holds)
{
    for (int folds = 0; folds < 2; folds++) {
        ac_graph *graph = new_graph(), *clone;
        ac_tensor *weight = constant_of(graph, 100);
        for (int i = 0; i < 3; i++) {
            sum_params *params = memset(test_allocate(sizeof *params), i, sizeof *params);
            params->first = params->fourth = 4;
            params->second = false;
            params->third = i == 2;
            add_sum(graph, &described, folds, weight, params);
        }
        const float expected[] = {108, 108, 110};
        check_outputs(graph, expected);
        CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(2)));
        check_outputs(graph, expected);
        CHECK_OK(ac_graph_clone(graph, &clone));
        test_defer(test_destroy_graph, clone);
        check_outputs(clone, expected);
        CHECK_EQUAL(computations, 2);
    }
}

static ac_storage *filled(ac_graph *graph, ac_data_type type, int64_t count, const void *values)
{
    ac_tensor_info info = ac_array_info(type, AC_LIST(count));
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_input(graph, "", &info, &tensor));
    CHECK_OK(ac_cache_fill(&graph->plan.cache, tensor, values));
    CHECK(tensor->storage->constant);
    return tensor->storage;
}

TEST(small_constants_match_by_their_values_and_large_ones_do_not)
{
    static const float zeros[2048], one[] = {0, 1}, negative[] = {0, -0.0f};
    ac_graph *graph = new_graph();
    ac_storage *first = filled(graph, AC_TYPE_F32, 2, zeros);
    CHECK(filled(graph, AC_TYPE_F32, 2, zeros + 2) == first);
    CHECK(filled(graph, AC_TYPE_F32, 2, one) != first);
    CHECK(filled(graph, AC_TYPE_F32, 2, negative) != first);
    CHECK(filled(graph, AC_TYPE_S32, 2, zeros) != first);
    CHECK(filled(graph, AC_TYPE_F32, 1, zeros) != first);
    int entries = graph->plan.cache.entries.count;
    filled(graph, AC_TYPE_F32, COUNT(zeros), zeros);
    CHECK_EQUAL(graph->plan.cache.entries.count, entries);
}
