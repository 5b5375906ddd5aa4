/* Quantising graphs that are built by hand. tests/python checks imported ones. */
#include "harness/allocator.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <arm_compute/graph/dump.h>
#include <arm_compute/utils/random.h>

#include <string.h>

enum { CHANNELS = 8 };

static ac_status add_convolution(ac_graph *graph, ac_tensor **x, ac_tensor *residual,
                                 ac_activation_kind activation)
{
    ac_tensor_info info =
        nhwc_info(AC_TYPE_F32, ac_tensor_get_info(*x)->layout, CHANNELS, 3, 3, CHANNELS);
    ac_convolution_params params = {.padding = {1, 1, 1, 1}, .activation.kind = activation};
    ac_tensor *weights = NULL, *src = *x;
    ac_status status = ac_tensor_create(ac_graph_context(graph), &info, &weights);
    status = status ? status : ac_tensor_fill_random(weights, activation, -0.2, 0.2);
    status = status ? status : ac_tensor_mark_constant(weights);
    status = status ? status : ac_graph_add_tensor(graph, NULL, NULL, x);
    if (status == AC_OK)
        status = ac_convolution_configure(src, weights, NULL, residual, *x, &params,
                                          ac_graph_node(graph));
    ac_tensor_destroy(weights);
    return status;
}

/* An integer convolution has neither a residual nor a curve, so these must come apart. */
static ac_status build(ac_graph *graph, ac_layout layout)
{
    ac_tensor_info info = nhwc_info(AC_TYPE_F32, layout, 2, 7, 5, CHANNELS);
    ac_tensor *x;
    AC_TRY(ac_graph_add_input(graph, "input", &info, &x));
    AC_TRY(ac_tensor_fill_random(x, 1, -2, 2));
    AC_TRY(add_convolution(graph, &x, NULL, AC_ACTIVATION_RELU));
    AC_TRY(add_convolution(graph, &x, x, AC_ACTIVATION_SILU));
    AC_TRY(add_convolution(graph, &x, NULL, AC_ACTIVATION_NONE));
    return ac_graph_add_output(graph, x);
}

static ac_graph *built(ac_context *context, ac_layout layout)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(build(graph, layout));
    return graph;
}

static array result_in(ac_graph *graph, ac_data_type precision)
{
    CHECK_OK(ac_graph_set_precision(graph, precision));
    CHECK_OK(ac_graph_run(graph));
    return array_from_tensor(ac_graph_output(graph, 0));
}

static int count_in_plan(const ac_graph *graph, const char *text)
{
    char table[4096];
    int count = 0;
    ac_print_graph(ac_to_buffer(table, sizeof table), graph);
    for (const char *rest = table; (rest = strstr(rest, text)); rest++)
        count++;
    return count;
}

enum { INTEGER_FUNCTIONS = 5 }; /* with the residual added in its convolution */

static void check_calibrated(ac_graph *graph, ac_data_type precision)
{
    array exact = result_in(graph, AC_TYPE_F32);
    CHECK_OK(ac_graph_calibrate(graph));
    array quantized = result_in(graph, precision);
    array_check(&quantized, &exact, 0.04);
    CHECK_EQUAL(count_in_plan(graph, " QASYMM8"), INTEGER_FUNCTIONS);
    CHECK_EQUAL(count_in_plan(graph, " F32"), 1);
    array again = result_in(graph, AC_TYPE_F32);
    array_check(&again, &exact, 0);
}

TEST(a_calibrated_graph_runs_on_integers_and_back)
{
    FOR_EACH_CONTEXT (context) {
        check_calibrated(built(context, AC_LAYOUT_NHWC), AC_TYPE_QASYMM8);
        check_calibrated(built(context, AC_LAYOUT_NCHW), AC_TYPE_QASYMM8_SIGNED);
    }
}

TEST(a_quantised_graph_needs_calibrating)
{
    ac_graph *graph = built(test_context(), AC_LAYOUT_NHWC);
    CHECK_OK(ac_graph_set_precision(graph, AC_TYPE_QASYMM8));
    CHECK_ERROR(ac_graph_run(graph), AC_ERROR_INVALID, "see ac_graph_calibrate");
    CHECK_OK(ac_graph_calibrate(graph));
    CHECK_OK(ac_graph_run(graph));
    CHECK_EQUAL(count_in_plan(graph, " QASYMM8"), INTEGER_FUNCTIONS);
}

TEST(a_clone_has_the_ranges)
{
    ac_graph *graph = built(test_context(), AC_LAYOUT_NHWC), *clone;
    CHECK_OK(ac_graph_calibrate(graph));
    array expected = result_in(graph, AC_TYPE_QASYMM8);
    CHECK_OK(ac_graph_clone(graph, &clone));
    test_defer(test_destroy_graph, clone);
    CHECK_OK(ac_tensor_fill_random(ac_graph_input(clone, 0), 1, -2, 2));
    array result = result_in(clone, AC_TYPE_QASYMM8);
    array_check(&result, &expected, 0);
}

static ac_status calibrate_and_run(allocations *counts)
{
    ac_context_options options = counting_options(counts);
    ac_context *context = NULL;
    ac_graph *graph = NULL;
    options.threads = 1;
    ac_status status = ac_context_create_cpu(&options, &context);
    status = status ? status : ac_graph_create(context, &graph);
    status = status ? status : build(graph, AC_LAYOUT_NHWC);
    status = status ? status : ac_graph_calibrate(graph);
    status = status ? status : ac_graph_set_precision(graph, AC_TYPE_QASYMM8);
    status = status ? status : ac_graph_run(graph);
    ac_graph_destroy(graph);
    ac_context_destroy(context);
    CHECK_EQUAL(counts->live, 0);
    return status;
}

TEST(any_allocation_of_a_calibration_may_fail)
{
    allocations all = {0};
    CHECK_OK(calibrate_and_run(&all));
    for (int failing = 1; failing <= all.made; failing += test_is_small() ? 17 : 1) {
        test_note("allocation %d", failing);
        ac_status status = calibrate_and_run(&(allocations){.failing = failing});
        CHECK(status == AC_ERROR_OUT_OF_MEMORY || status == AC_OK);
    }
}
