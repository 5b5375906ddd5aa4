/* A graph that is refitted to a new shape gives what a fresh one gives, and says in its log when it
 * has to start again. tests/python/test_shapes.py has imported models. */
#include <arm_compute/utils/random.h>

#include "harness/allocator.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include "graph/graph.h"

static ac_tensor *new_tensor(ac_graph *graph)
{
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_tensor(graph, "", NULL, &tensor));
    return tensor;
}

static ac_tensor *convolve(ac_graph *graph, ac_tensor *src, int64_t channels, int64_t size)
{
    ac_context *context = ac_graph_context(graph);
    ac_list shape = AC_LIST(channels, size, size, ac_tensor_get_info(src)->shape[3]);
    ac_tensor *weights = test_tensor(context, ac_array_info(AC_TYPE_F32, shape), NULL);
    CHECK_OK(ac_tensor_fill_random(weights, (uint64_t)channels, -1, 1));
    CHECK_OK(ac_tensor_mark_constant(weights));
    int half = (int)size / 2;
    ac_tensor *dst = new_tensor(graph);
    CHECK_OK(ac_convolution_configure(src, weights, NULL, NULL, dst,
                                      &(ac_convolution_params){.padding = {half, half, half, half}},
                                      ac_graph_node(graph)));
    return dst;
}

/* A residual to fuse, and a concatenation whose parts are written in place. */
static ac_graph *new_network(ac_context *context, ac_data_type precision, ac_list shape)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(ac_graph_set_precision(graph, precision));
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, shape);
    ac_tensor *x, *sum = new_tensor(graph), *joined = new_tensor(graph);
    CHECK_OK(ac_graph_add_input(graph, "x", &info, &x));
    ac_tensor *first = convolve(graph, x, 8, 1);
    CHECK_OK(ac_arithmetic_addition_configure(convolve(graph, first, 8, 1), first, sum, NULL,
                                              ac_graph_node(graph)));
    ac_tensor *parts[] = {sum, convolve(graph, first, 4, 1)};
    CHECK_OK(ac_concatenate_configure(parts, 2, joined, &(ac_concatenate_params){3},
                                      ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, convolve(graph, joined, 3, 3)));
    return graph;
}

static array result_of(ac_graph *graph)
{
    CHECK_OK(ac_tensor_fill_random(ac_graph_input(graph, 0), 1, -1, 1));
    CHECK_OK(ac_graph_run(graph));
    return array_from_tensor(ac_graph_output(graph, 0));
}

/* Nothing else gives a stage that was made at the start of the plan's clock. */
static bool has_first_plan(const ac_graph *graph)
{
    const ac_stage *stage = ac_stage_at(&graph->plan, 0);
    return ac_expansion_at(stage, stage->end_node)->fitted_at == 0;
}

TEST(a_refitted_graph_equals_a_fresh_one)
{
    static const int64_t sizes[][3] = {{1, 9, 7}, {2, 4, 5}, {1, 1, 1}, {1, 7, 9}, {3, 12, 3}};
    static const unsigned disabled[] = {0, AC_OPTIMIZATION_SHARING};
    FOR_EACH_CONTEXT (context) {
        for (int variant = 0; variant < 4; variant++) {
            ac_data_type precision = variant / 2 ? AC_TYPE_F16 : AC_TYPE_F32;
            ac_graph *graph = new_network(context, precision, AC_LIST(1, 6, 6, 5));
            CHECK_OK(ac_graph_disable(graph, disabled[variant % 2]));
            result_of(graph);
            for (int i = 0; i < COUNT(sizes); i++) {
                ac_list shape = AC_LIST(sizes[i][0], sizes[i][1], sizes[i][2], 5);
                CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), shape));
                array actual = result_of(graph);
                array expected = result_of(new_network(context, precision, shape));
                array_check(&actual, &expected, 0);
                CHECK(has_first_plan(graph));
            }
        }
    }
}

TEST(binding_keeps_the_plan)
{
    ac_context *context = test_context();
    ac_graph *graph = new_network(context, AC_TYPE_F32, AC_LIST(1, 6, 6, 5));
    result_of(graph);
    ac_tensor_info in = ac_array_info(AC_TYPE_F32, AC_LIST(1, 3, 4, 5));
    ac_tensor_info out = ac_array_info(AC_TYPE_F32, AC_LIST(1, 3, 4, 3));
    in.padding = out.padding = (ac_padding){1, 2, 3, 4};
    CHECK_OK(ac_graph_bind(graph, ac_graph_input(graph, 0), test_tensor(context, in, NULL)));
    array expected = result_of(new_network(context, AC_TYPE_F32, ac_tensor_info_shape(&in)));
    for (int round = 0; round < 2; round++) {
        ac_tensor *dst = test_tensor(context, out, NULL);
        CHECK_OK(ac_graph_bind(graph, ac_graph_output(graph, 0), dst));
        result_of(graph);
        array actual = array_from_tensor(dst);
        array_check(&actual, &expected, 0);
    }
    CHECK(has_first_plan(graph));
}

TEST(a_wrong_shape_is_named_and_the_graph_goes_on)
{
    ac_graph *graph = new_network(test_context(), AC_TYPE_F32, AC_LIST(1, 6, 6, 5));
    array expected = result_of(graph);
    CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(1, 6, 6, 4)));
    CHECK_ERROR(ac_graph_run(graph), AC_ERROR_INVALID, "convolution");
    CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(1, 6, 6, 5)));
    array actual = result_of(graph);
    array_check(&actual, &expected, 0);
}

TEST(each_allocation_of_a_refit_may_fail)
{
    static allocations counts;
    ac_context_options options = counting_options(&counts);
    ac_context *context;
    CHECK_OK(ac_context_create_cpu(&options, &context));
    test_defer(test_destroy_context, context);
    ac_list shape = AC_LIST(2, 7, 5, 5);
    array expected = result_of(new_network(context, AC_TYPE_F32, shape));
    for (int failing = 1;; failing++) {
        ac_graph *graph = new_network(context, AC_TYPE_F32, AC_LIST(1, 6, 6, 5));
        result_of(graph);
        CHECK_OK(ac_graph_resize_input(graph, ac_graph_input(graph, 0), shape));
        counts.failing = counts.made + failing;
        ac_status status = ac_graph_prepare(graph);
        CHECK_EQUAL(status, counts.made >= counts.failing ? AC_ERROR_OUT_OF_MEMORY : AC_OK);
        counts.failing = 0;
        array actual = result_of(graph);
        array_check(&actual, &expected, 0);
        if (status == AC_OK)
            break;
    }
}
