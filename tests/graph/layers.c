/* The graph examples' twins check whole networks; these are what they do not reach. */
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <math.h>
#include <string.h>

/* Value i of a weight; those that weigh the hidden state are negative. */
static float ramp(int64_t i, bool is_recurrent)
{
    return (float)(i + 1) * (is_recurrent ? -0.125f : 0.25f);
}

static ac_status load_ramp(void *user, const char *name, ac_tensor *weights)
{
    (void)user;
    int64_t count = ac_tensor_info_elements(ac_tensor_get_info(weights));
    float *values = test_allocate((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = ramp(i, strstr(name, "_hh_"));
    return ac_tensor_write(weights, values, (size_t)count * sizeof *values);
}

static ac_layers start(ac_context *context, ac_tensor_info info, const float *values, ac_tensor **x)
{
    ac_layers net = {.load = load_ramp};
    CHECK_OK(ac_graph_create(context, &net.graph));
    test_defer(test_destroy_graph, net.graph);
    CHECK_OK(ac_graph_add_input(net.graph, "x", &info, x));
    CHECK_OK(ac_tensor_write(*x, values, ac_tensor_info_dense_size(&info)));
    return net;
}

static array result_of(ac_layers *net, ac_tensor *y)
{
    CHECK_OK(net->status);
    CHECK_OK(ac_graph_add_output(net->graph, y));
    CHECK_OK(ac_graph_run(net->graph));
    return array_from_tensor(y);
}

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

TEST(an_lstm_layer_takes_the_gates_in_pytorchs_order)
{
    const float inputs[3][2] = {{1, -2}, {-1, 0.5f}, {2, 3}};
    array expected = array_of(ac_array_info(AC_TYPE_F32, AC_LIST(3, 2, 1)));
    for (int item = 0; item < 2; item++) {
        double hidden = 0, cell = 0, sums[4];
        for (int step = 0; step < 3; step++) {
            for (int i = 0; i < 4; i++)
                sums[i] = ramp(i, false) * (inputs[step][item] + 1) + ramp(i, true) * (hidden + 1);
            cell = logistic(sums[1]) * cell + logistic(sums[0]) * tanh(sums[2]);
            hidden = logistic(sums[3]) * tanh(cell);
            array_set(&expected, 2 * step + item, hidden);
        }
    }
    ac_tensor *x;
    ac_layers net = start(test_context(), expected.info, inputs[0], &x);
    array actual = result_of(&net, ac_layer_lstm(&net, x, "lstm", 1));
    array_check(&actual, &expected, 1e-5);
}

TEST(layers_pad_a_dilated_row_and_join_channels_in_either_layout)
{
    const float row[] = {4, 8, 12}, convolved[] = {11, 4, 7}, scaled[] = {-2, -4, -6};
    for (ac_layout layout = AC_LAYOUT_NHWC; layout <= AC_LAYOUT_NCHW; layout++) {
        ac_tensor *x;
        ac_layers net = start(test_context(), nhwc_info(AC_TYPE_F32, layout, 1, 1, 3, 1), row, &x);
        ac_convolution_layer wide = {1, .size = 1, .columns = 3, .dilation = 2, .same = true};
        x = AC_CONCATENATE(&net, ac_layer_convolution(&net, x, "wide", wide),
                           ac_layer_scale(&net, x, -0.5f));
        CHECK_EQUAL(ac_feature_map_of(x).channels, 2);
        array actual = result_of(&net, x);
        for (int i = 0; i < 3; i++) {
            CHECK(array_get(&actual, array_nhwc(&actual, 0, 0, i, 0)) == convolved[i]);
            CHECK(array_get(&actual, array_nhwc(&actual, 0, 0, i, 1)) == scaled[i]);
        }
    }
}

TEST(layers_ask_for_their_sizes)
{
    ac_tensor *x;
    ac_layers net =
        start(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(1, 1, 1, 1)), (float[]){1}, &x);
    CHECK(!ac_layer_convolution(&net, x, "a", (ac_convolution_layer){.size = 1}));
    CHECK_ERROR(net.status, AC_ERROR_INVALID, "a: filters is 0");
    net.status = AC_OK;
    CHECK(!ac_layer_convolution(&net, x, "b", (ac_convolution_layer){.filters = 1}));
    CHECK_ERROR(net.status, AC_ERROR_INVALID, "b: size is 0");
    net.status = AC_OK;
    CHECK(!ac_layer_fully_connected(&net, x, "c", 0));
    CHECK_ERROR(net.status, AC_ERROR_INVALID, "c: outputs is 0");
    net.status = AC_OK;
    CHECK(!ac_layer_lstm(&net, x, "d", 0));
    CHECK_ERROR(net.status, AC_ERROR_INVALID, "d: units is 0");
}

TEST(layers_after_an_error_do_nothing)
{
    const float one = 1;
    ac_tensor *x;
    ac_layers net = start(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(1, 1, 1)), &one, &x);
    CHECK(ac_layer_concatenate(&net, &x, 0) == NULL);
    CHECK(ac_layer_lstm(&net, x, "lstm", 1) == NULL);
    CHECK(ac_layer_scale(&net, x, 2) == NULL);
    CHECK(ac_layer_output(&net, "mine") == NULL);
    AC_LAYER(&net, ac_fail(AC_ERROR_FILE, "a later error"));
    CHECK_ERROR(net.status, AC_ERROR_INVALID, "concatenate#1: the input is NULL");
}
