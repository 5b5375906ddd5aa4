/* The matrix product chooses its kernel by the kind of device. Here the one device poses as each
 * kind, and must agree with its host. */
#include "backends/opencl/programs.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/halves.h"
#include "harness/random.h"
#include "harness/test.h"

#include <string.h>

static const ac_cl_device poses[] = {
    {AC_CL_CPU, .compute_units = 1},
    {AC_CL_CPU, .compute_units = 256},
    {AC_CL_MOBILE_GPU, .compute_units = 1},
    {AC_CL_MOBILE_GPU, .compute_units = 0 /* no splits */},
    {AC_CL_DISCRETE_GPU, .compute_units = 1},
    {AC_CL_DISCRETE_GPU, .compute_units = 6},
    {AC_CL_DISCRETE_GPU, .compute_units = 100},
};

static void restore(void *device)
{
    ac_cl_context_of(test_opencl_context())->device = *(ac_cl_device *)device;
}

static ac_context *pose_as(ac_cl_device pose)
{
    ac_cl_context *cl = ac_cl_context_of(test_opencl_context());
    test_defer(restore, memcpy(test_allocate(sizeof pose), &cl->device, sizeof pose));
    pose.max_group_size = cl->device.max_group_size;
    cl->device = pose;
    return &cl->base;
}

static array random_array(ac_tensor_info info, random_state seed)
{
    array values = array_of(info);
    for (int64_t i = 0; i < values.count; i++)
        array_set(&values, i, random_real(&seed, -1, 1));
    return values;
}

static ac_tensor *random_tensor(ac_context *context, ac_data_type type, ac_list shape,
                                random_state seed)
{
    array values = random_array(ac_array_info(type, shape), seed);
    return test_tensor(context, values.info, values.values);
}

typedef struct layer {
    int batch, height, width, inputs, outputs, taps, stride, groups;
} layer;

static array convolve(ac_context *context, ac_data_type type, layer l, bool is_constant)
{
    int edge = l.taps / 2;
    ac_convolution_params params = {
        .stride = {l.stride, l.stride},
        .padding = {edge, edge, edge, edge},
        .groups = l.groups,
        .activation = {AC_ACTIVATION_LEAKY_RELU, .a = 0.5f},
    };
    ac_list shape =
        AC_LIST(l.batch, (l.height - 1) / l.stride + 1, (l.width - 1) / l.stride + 1, l.outputs);
    ac_tensor *src = random_tensor(context, type, AC_LIST(l.batch, l.height, l.width, l.inputs), 1);
    ac_tensor *weights =
        random_tensor(context, type, AC_LIST(l.outputs, l.taps, l.taps, l.inputs / l.groups), 2);
    ac_tensor *bias = random_tensor(context, type, AC_LIST(l.outputs), 3),
              *dst = test_empty_tensor(context);
    if (is_constant)
        CHECK_OK(ac_tensor_mark_constant(weights));
    ac_function **function = test_function();
    CHECK_OK(ac_convolution_configure(src, weights, bias, random_tensor(context, type, shape, 4),
                                      dst, &params, function));
    CHECK_OK(ac_function_run(*function));
    return array_from_tensor(dst);
}

TEST(every_kind_of_device_convolves_alike)
{
    static const layer layers[] = {
        {1, 1, 1, 203, 37, 1, 1, 1},  /* one row */
        {2, 9, 7, 3, 19, 3, 2, 1},    /* channels that are no whole vector */
        {1, 5, 4, 32, 34, 3, 1, 2},   /* groups, and splits that end within a tap */
        {3, 1, 2, 8, 12, 3, 1, 1},    /* tiles that span lines and images */
        {1, 13, 10, 4, 131, 1, 1, 1}, /* the largest blocks; the rest is too slow to simulate */
        {1, 15, 11, 15, 135, 3, 1, 1}, {3, 20, 23, 24, 260, 3, 2, 1},
    };
    for (int i = 0; i < (test_is_small() ? 5 : COUNT(layers)); i++) {
        array expected =
            convolve(ac_context_host(test_opencl_context()), AC_TYPE_F32, layers[i], true);
        for (int pose = 0; pose < COUNT(poses); pose++) {
            test_note("layer %d, pose %d", i, pose);
            array actual = convolve(pose_as(poses[pose]), AC_TYPE_F32, layers[i], (i + pose) % 2);
            array_check(&actual, &expected, 1e-5);
        }
    }
}

TEST(every_kind_of_device_convolves_halves_alike)
{
    static const layer layers[] = {
        {1, 1, 1, 603, 37, 1, 1, 1},                                /* several runs of one tap */
        {2, 9, 7, 3, 19, 3, 2, 1},      {1, 5, 4, 40, 17, 3, 1, 1}, /* runs of several taps */
        {1, 2, 3, 300, 12, 3, 2, 1},                                /* several runs of each tap */
        {1, 13, 10, 272, 131, 1, 1, 1},
    };
    double tolerance =
        test_any_computes_halves() || test_computes_halves(ac_context_host(test_opencl_context()))
            ? 1e-2
            : 1e-3;
    for (int i = 0; i < (test_is_small() ? 4 : COUNT(layers)); i++) {
        array expected =
            convolve(ac_context_host(test_opencl_context()), AC_TYPE_F16, layers[i], true);
        for (int pose = 0; pose < COUNT(poses); pose++) {
            test_note("layer %d, pose %d", i, pose);
            array actual = convolve(pose_as(poses[pose]), AC_TYPE_F16, layers[i], false);
            array_check(&actual, &expected, tolerance);
        }
    }
}

TEST(blocks_give_way_to_tiles_where_their_group_is_too_large)
{
    const layer wide = {1, 6, 5, 40, 20, 3, 1, 1};
    ac_context *context = test_own_opencl_context();
    ac_cl_context *cl = ac_cl_context_of(context);
    cl->device.kind = AC_CL_DISCRETE_GPU;
    cl->max_local_size[0] = 128;
    array expected = convolve(ac_context_host(context), AC_TYPE_F32, wide, true);
    array actual = convolve(context, AC_TYPE_F32, wide, true);
    array_check(&actual, &expected, 1e-5);
    CHECK_TEXT(cl->programs->kernels->name, "add_partials");
    CHECK_TEXT(cl->programs->next->kernels->name, "multiply_tile");
}

/* Transformed, the last two would be 9 and 38 MB. */
TEST(a_gpu_takes_winograd_only_for_many_tiles)
{
    static const struct {
        int size, channels;
        const char *method;
    } layers[] = {{56, 64, "winograd:opencl"},
                  {10, 256, "packed_gemm:opencl"},
                  {7, 512, "packed_gemm:opencl"}};
    ac_context *context = pose_as((ac_cl_device){AC_CL_MOBILE_GPU, .compute_units = 4});
    for (int i = 0; i < COUNT(layers); i++) {
        int size = layers[i].size, channels = layers[i].channels;
        ac_tensor *src = test_tensor(
            context, ac_array_info(AC_TYPE_F32, AC_LIST(1, size, size, channels)), NULL);
        ac_tensor *weights =
            random_tensor(context, AC_TYPE_F32, AC_LIST(channels, 3, 3, channels), 1);
        CHECK_OK(ac_tensor_mark_constant(weights));
        ac_function **function = test_function();
        CHECK_OK(ac_convolution_configure(src, weights, NULL, NULL, test_empty_tensor(context),
                                          &(ac_convolution_params){.padding = {1, 1, 1, 1}},
                                          function));
        CHECK_TEXT(ac_function_implementation(*function), layers[i].method);
    }
}
