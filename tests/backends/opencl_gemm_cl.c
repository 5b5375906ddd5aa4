/* The matrix product chooses its kernel by the kind of device. Here the one device poses as each
 * kind, and must agree with its host. */
#include "backends/opencl/context.h"
#include "backends/opencl/gemm.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"
#include "runtime/function.h"

#include <string.h>

static const ac_cl_device poses[] = {
    {AC_CL_CPU, 1, 256},          {AC_CL_CPU, 256, 256},        {AC_CL_MOBILE_GPU, 1, 256},
    {AC_CL_DISCRETE_GPU, 1, 256}, {AC_CL_DISCRETE_GPU, 6, 256}, {AC_CL_DISCRETE_GPU, 100, 256},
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

static ac_tensor *random_tensor(ac_context *context, ac_list shape, random_state seed)
{
    array values = random_array(ac_array_info(AC_TYPE_F32, shape), seed);
    return test_tensor(context, values.info, values.values);
}

typedef struct layer {
    int batch, height, width, inputs, outputs, taps, stride, groups;
} layer;

static array convolve(ac_context *context, layer l, bool is_constant)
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
    ac_tensor *src = random_tensor(context, AC_LIST(l.batch, l.height, l.width, l.inputs), 1);
    ac_tensor *weights =
        random_tensor(context, AC_LIST(l.outputs, l.taps, l.taps, l.inputs / l.groups), 2);
    ac_tensor *bias = random_tensor(context, AC_LIST(l.outputs), 3),
              *dst = test_empty_tensor(context);
    if (is_constant)
        CHECK_OK(ac_tensor_mark_constant(weights));
    ac_function **function = test_function();
    CHECK_OK(ac_convolution_configure(src, weights, bias, random_tensor(context, shape, 4), dst,
                                      &params, function));
    CHECK_OK(ac_function_run(*function));
    return array_from_tensor(dst);
}

TEST(every_kind_of_device_convolves_alike)
{
    static const layer layers[] = {
        {1, 1, 1, 203, 37, 1, 1, 1},  /* one row */
        {2, 9, 7, 3, 19, 3, 2, 1},    /* channels that are no whole vector */
        {1, 5, 4, 32, 34, 3, 1, 2},   /* groups, and splits that end within a tap */
        {1, 13, 10, 4, 131, 1, 1, 1}, /* the largest blocks; the rest is too slow to simulate */
        {1, 15, 11, 15, 135, 3, 1, 1}, {3, 20, 23, 24, 260, 3, 2, 1},
    };
    for (int i = 0; i < (test_is_small() ? 4 : COUNT(layers)); i++) {
        array expected = convolve(ac_context_host(test_opencl_context()), layers[i], true);
        for (int pose = 0; pose < COUNT(poses); pose++) {
            test_note("layer %d, pose %d", i, pose);
            array actual = convolve(pose_as(poses[pose]), layers[i], (i + pose) % 2);
            array_check(&actual, &expected, 1e-5);
        }
    }
}

static ac_operand on_device(ac_context *context, const array *values, ac_tensor **tensor)
{
    *tensor = test_tensor(context, values->info, values->values);
    return ac_operand_at(values->info, ac_storage_address((*tensor)->storage, 0), 0);
}

TEST(the_same_source_multiplies_halves)
{
    enum { ROWS = 17, COLUMNS = 19, DEPTH = 20 };
    array a = random_array(ac_array_info(AC_TYPE_F16, AC_LIST(ROWS, DEPTH)), 1);
    array b = random_array(ac_array_info(AC_TYPE_F16, AC_LIST(DEPTH, COLUMNS)), 2);
    array expected = array_of(ac_array_info(AC_TYPE_F16, AC_LIST(ROWS, COLUMNS))),
          blank = array_of(expected.info);
    for (int i = 0; i < expected.count; i++) {
        double sum = 0;
        for (int k = 0; k < DEPTH; k++)
            sum +=
                array_get(&a, i / COLUMNS * DEPTH + k) * array_get(&b, k * COLUMNS + i % COLUMNS);
        array_set(&expected, i, sum);
    }
    for (int pose = 1; pose <= 3; pose++) {
        ac_call call = {.context = pose_as(poses[pose])};
        ac_cl_gemm gemm = {AC_TYPE_F16, .batches = 1, ROWS, COLUMNS, DEPTH};
        CHECK(!ac_cl_gemm_plan(&call, &gemm));
        array scratch = array_of(ac_array_info(AC_TYPE_U8, AC_LIST((int64_t)call.scratch_bytes)));
        ac_tensor *tensor;
        call.scratch = on_device(call.context, &scratch, &tensor).at;
        ac_operand left = on_device(call.context, &a, &tensor),
                   right = on_device(call.context, &b, &tensor);
        ac_operand dst = on_device(call.context, &blank, &tensor);
        ac_cl_gemm_job job = {
            .a = ac_cl_matrix_of(&left),
            .b = {right.at, .column_stride = 2, .depth_strides = {0, 0, 2 * COLUMNS}},
            .dst = ac_cl_matrix_of(&dst),
            .alpha = 1,
        };
        CHECK_OK(ac_cl_gemm_run(&call, &gemm, &job));
        array actual = array_from_tensor(tensor);
        array_check(&actual, &expected, 1e-3);
    }
}
