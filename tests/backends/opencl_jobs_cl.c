/* What a driver is asked for in a run: launches in parts, flushes, and sizes of work-groups. */
#include "backends/opencl/context.h"
#include "harness/contexts.h"
#include "harness/test.h"
#include "runtime/tensor.h"

#include <arm_compute/arm_compute.h>

#include <stdlib.h>
#include <string.h>

extern const ac_cl_source ac_cl_group;

/* The calls that a watched context has made, which then went on to its driver. */
static struct watched {
    ac_cl_driver driver;
    int launches, flushes, events;
    int64_t unflushed_items, most_unflushed_items;
    size_t group_size; /* of the last launch */
} seen;

static cl_int watch_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                           const size_t *offset, const size_t *global, const size_t *local,
                           cl_uint waits, const cl_event *after, cl_event *event)
{
    seen.launches++;
    seen.group_size = local[0] * local[1] * local[2];
    seen.events += event != NULL;
    seen.unflushed_items += (int64_t)(global[0] * global[1] * global[2]);
    seen.most_unflushed_items = ac_max(seen.most_unflushed_items, seen.unflushed_items);
    return seen.driver.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, waits,
                                              after, event);
}

static cl_int watch_flush(cl_command_queue queue)
{
    seen.flushes++;
    seen.unflushed_items = 0;
    return seen.driver.clFlush(queue);
}

/* A context whose device poses as one of this kind, with two compute units. */
static ac_cl_context *watched_context(enum ac_cl_device_kind kind, ac_context_options options)
{
    test_opencl_context();
    ac_context *context;
    CHECK_OK(ac_context_create_opencl(&options, NULL, &context));
    test_defer(test_destroy_context, context);
    context->host->threshold_shift = 0;
    ac_cl_context *cl = ac_cl_context_of(context);
    cl->device.kind = kind;
    cl->device.compute_units = 2;
    seen = (struct watched){.driver = cl->driver};
    cl->driver.clEnqueueNDRangeKernel = watch_launch;
    cl->driver.clFlush = watch_flush;
    return cl;
}

static const ac_cl_source counters = {
    "counters.cl",
    "kernel void count_items(GRID, BUFFER(dst)) {\n"
    "    GUARD_GRID(); OPEN_BUFFER(int, dst);\n"
    "    dst[(get_global_id(2) * grid.y + get_global_id(1)) * grid.x + get_global_id(0)]++;\n"
    "}\n"
    "GROUP_KERNEL void count_groups(BUFFER(dst), int4 size) {\n"
    "    OPEN_BUFFER(int, dst); local int parts[GROUP_SIZE];\n"
    "    int at = (get_group_id(2) * size.y + get_group_id(1)) * size.x + get_group_id(0);\n"
    "    if (group_sum_int(parts, 1) == GROUP_SIZE && get_local_id(0) == 0) dst[at]++;\n"
    "}\n",
    (const ac_cl_source *const[]){&ac_cl_group, NULL},
};

typedef struct counting {
    ac_cl_context *cl;
    int64_t x, y, z, item_work;
    bool in_groups;
} counting;

/* Checks that each work-item, or each work-group, of the launch runs once. */
static ac_status count(void *argument)
{
    const counting *self = argument;
    int64_t cells = self->x * self->y * self->z;
    ac_tensor *dst =
        test_tensor(&self->cl->base, ac_array_info(AC_TYPE_S32, AC_LIST(cells + 64)), NULL);
    CHECK_OK(ac_tensor_allocate(dst));
    ac_call call = {.context = &self->cl->base};
    ac_cl_launch launch =
        ac_cl_kernel(&call, &counters, self->in_groups ? "count_groups" : "count_items");
    launch.item_work = self->item_work;
    ac_cl_buffer(&launch, ac_storage_address(dst->storage, 0));
    if (self->in_groups)
        ac_cl_int4(&launch, self->x, self->y, self->z, 0);
    CHECK_OK((self->in_groups ? ac_cl_run_groups : ac_cl_run)(&launch, self->x, self->y, self->z));
    CHECK_OK(ac_context_flush(call.context));
    const int32_t *counts = test_values(dst);
    for (int i = 0; i < cells + 64; i++)
        CHECK_EQUAL(counts[i], i < cells);
    return AC_OK;
}

static int launches_of(counting work)
{
    seen = (struct watched){.driver = seen.driver};
    count(&work);
    return seen.launches;
}

/* Two mobile compute units take 1,024 work-items of this much between two flushes. */
enum { LONG_WORK = 1 << 18, ITEMS_PER_JOB = 1024 };

TEST(a_long_launch_runs_in_parts_with_a_flush_between)
{
    static const int grids[][3] = {{3001, 1, 1}, {1100, 3, 2}, {37, 95, 1}, {5, 7, 61}};
    ac_cl_context *cl = watched_context(AC_CL_MOBILE_GPU, (ac_context_options){0});
    for (int i = 0; i < COUNT(grids); i++) {
        const int *grid = grids[i];
        test_note("%dx%dx%d", grid[0], grid[1], grid[2]);
        CHECK(launches_of((counting){cl, grid[0], grid[1], grid[2], .item_work = LONG_WORK}) > 2);
        CHECK(seen.most_unflushed_items <= ITEMS_PER_JOB);
        CHECK(seen.most_unflushed_items > ITEMS_PER_JOB / 2);
        CHECK_EQUAL(launches_of((counting){cl, grid[0], grid[1], grid[2], .item_work = 0}), 1);
    }
    CHECK_EQUAL(launches_of((counting){cl, 2048, 1, 1, .item_work = INT64_MAX}),
                4); /* each fills the device */
}

TEST(work_groups_keep_their_ids_in_parts_and_are_divided_only_if_they_give_their_work)
{
    ac_cl_context *cl = watched_context(AC_CL_MOBILE_GPU, (ac_context_options){0});
    CHECK_EQUAL(launches_of((counting){cl, 33, 2, 2, .item_work = LONG_WORK, .in_groups = true}),
                12);
    CHECK(seen.most_unflushed_items <= ITEMS_PER_JOB);
    cl->base.host->threshold_shift = 20;
    CHECK_EQUAL(launches_of((counting){cl, 3, 2, 2, .item_work = 32, .in_groups = true}), 12);
    CHECK_EQUAL(launches_of((counting){cl, 3, 2, 2, .in_groups = true}), 1);
}

TEST(a_discrete_gpu_takes_longer_parts_and_a_cpu_takes_launches_whole)
{
    ac_cl_context *cl = watched_context(AC_CL_DISCRETE_GPU, (ac_context_options){0});
    CHECK_EQUAL(launches_of((counting){cl, 2048, 1, 1, .item_work = LONG_WORK}), 1);
    CHECK_EQUAL(launches_of((counting){cl, 2048, 1, 1, .item_work = 32 * LONG_WORK}), 2);
    cl->device.kind = AC_CL_CPU;
    CHECK_EQUAL(launches_of((counting){cl, 2048, 1, 1, .item_work = INT64_MAX}), 1);
}

static size_t group_limit;

static cl_int limit_group(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                          size_t size, void *value, size_t *written)
{
    cl_int code = seen.driver.clGetKernelWorkGroupInfo(kernel, device, name, size, value, written);
    if (name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = group_limit;
    return code;
}

static ac_cl_context *limited_context(size_t limit)
{
    ac_cl_context *cl = watched_context(AC_CL_MOBILE_GPU, (ac_context_options){0});
    cl->driver.clGetKernelWorkGroupInfo = limit_group;
    group_limit = limit;
    return cl;
}

TEST(work_groups_shrink_to_a_kernels_own_limit)
{
    static const size_t limits[][2] = {{48, 32}, {8, 8}};
    for (int i = 0; i < COUNT(limits); i++) {
        ac_cl_context *cl = limited_context(limits[i][0]);
        for (int in_groups = 0; in_groups < 2; in_groups++) {
            count(&(counting){cl, 70, 2, 1, .in_groups = in_groups});
            CHECK_EQUAL(seen.group_size, limits[i][1]);
        }
    }
    ac_call call = {.context = &limited_context(7)->base};
    ac_cl_launch launch = ac_cl_kernel(&call, &counters, "count_groups");
    CHECK_ERROR(ac_cl_run_groups(&launch, 1, 1, 1), AC_ERROR_UNSUPPORTED,
                "kernel count_groups: it needs 8 work-items in a group");
}

TEST(a_reduction_shares_out_its_values_over_a_smaller_group)
{
    enum { ROWS = 5, COLUMNS = 600 };
    float *values = test_allocate(ROWS * COLUMNS * sizeof *values);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = (float)(i % ROWS == 0);
    ac_context *context = &limited_context(16)->base;
    ac_tensor *src =
        test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(ROWS, COLUMNS)), values);
    ac_tensor *dst = test_empty_tensor(context);
    ac_function **function = test_function();
    CHECK_OK(ac_reduction_operation_configure(
        src, dst, &(ac_reduction_operation_params){.kind = AC_REDUCTION_SUM, .axes = AC_LIST(1)},
        function));
    CHECK_OK(ac_function_run(*function));
    const float *sums = test_values(dst);
    for (int row = 0; row < ROWS; row++)
        CHECK(sums[row] == (float)COLUMNS / ROWS);
    CHECK(seen.group_size <= 16);
}

static void ignore_line(void *user, const char *line)
{
    (void)user, (void)line;
}

TEST(the_tuners_trials_run_in_parts_and_only_the_parts_of_the_run_are_timed)
{
    ac_cl_context *cl =
        watched_context(AC_CL_MOBILE_GPU, (ac_context_options){.verbose = 1, .log = ignore_line});
    cl->tuner = AC_TUNER_RAPID;
    double ms;
    CHECK_OK(
        ac_cl_time(&cl->base, count, &(counting){cl, 2048, 1, 1, .item_work = LONG_WORK}, &ms));
    CHECK(seen.launches > 2 && seen.most_unflushed_items <= ITEMS_PER_JOB);
    CHECK_EQUAL(seen.events, 2);
}

static const ac_activation squash = {.kind = AC_ACTIVATION_TANH};

TEST(a_functions_run_ends_with_a_flush)
{
    ac_context *context = &watched_context(AC_CL_MOBILE_GPU, (ac_context_options){0})->base;
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(6)), NULL);
    ac_function **function = test_function();
    CHECK_OK(ac_activation_configure(src, test_empty_tensor(context), &squash, function));
    CHECK_OK(ac_function_prepare(*function));
    CHECK_EQUAL(seen.flushes, 0);
    CHECK_OK(ac_function_run(*function));
    CHECK(seen.launches == 1 && seen.flushes == 1 && seen.unflushed_items == 0);
}

TEST(a_graphs_run_ends_with_one_flush)
{
    ac_context *context = &watched_context(AC_CL_MOBILE_GPU, (ac_context_options){0})->base;
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(6));
    ac_tensor *value, *next;
    CHECK_OK(ac_graph_add_input(graph, "x", &info, &value));
    CHECK_OK(ac_tensor_write(value, (float[6]){0}, 6 * sizeof(float)));
    for (int i = 0; i < 3; i++, value = next) {
        CHECK_OK(ac_graph_add_tensor(graph, NULL, NULL, &next));
        CHECK_OK(ac_activation_configure(value, next, &squash, ac_graph_node(graph)));
    }
    CHECK_OK(ac_graph_add_output(graph, value));
    CHECK_OK(ac_graph_run(graph));
    CHECK(seen.launches == 3 && seen.flushes == 1 && seen.unflushed_items == 0);
}
