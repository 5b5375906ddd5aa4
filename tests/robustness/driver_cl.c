/* Each call to the OpenCL driver fails in turn, and each allocation of a context that has one. */
#include "backends/opencl/context.h"
#include "driver/stand_in.h"
#include "harness/allocator.h"
#include "harness/contexts.h"
#include "harness/test.h"
#include "robustness/life.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct setting {
    const workload *work;
    ac_opencl_options options;
    bool profiles;
    const char *fresh_file; /* removed before each life */
    stand_in_controls *driver;
    uint64_t results;
} setting;

static setting *with_stand_in(const workload *work)
{
    if (strstr(ac_context_device_name(test_opencl_context()), "Oclgrind"))
        test_leave_out(); /* the kernels are not what is tested */
    setting *s = test_allocate(sizeof *s);
    s->work = work;
    s->options.library = "$ORIGIN/../lib/libstand_in_driver.so";
    void *library = dlopen(s->options.library, RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    s->driver = dlsym(library, "stand_in");
    *s->driver = (stand_in_controls){0};
    return s;
}

static void ignore_event(void *user, const ac_profile_event *event)
{
    (void)user, (void)event;
}

/* What the context can do without is no failure: a cached binary, a build option, a file that is
 * saved unasked, or the last wait. */
static bool is_dispensable(const setting *s)
{
    const char *call = s->driver->failed;
    return !call ? s->options.cache_path != NULL
                 : strstr(call, "Program") || strcmp(call, "clFinish") == 0;
}

/* Returns how many allocations there were. */
static int live(setting *s, int failing_call, int failing_allocation, bool goes_on)
{
    allocations counts = {.failing = failing_allocation};
    life trial = {s->work, counting_options(&counts), .opencl = &s->options};
    trial.options.threads = 1;
    trial.options.profile = s->profiles ? ignore_event : NULL;
    *s->driver = (stand_in_controls){.failing = failing_call, .live = s->driver->live};
    if (s->fresh_file)
        unlink(s->fresh_file);
    int borrowed = s->driver->live;

    ac_status status = life_continue(&trial);
    test_note("call %d, allocation %d, in %s: %s", failing_call, failing_allocation,
              life_step_name(&trial), ac_error_message());
    if (status != AC_OK && failing_call)
        CHECK_ERROR(status, AC_ERROR_DEVICE, s->driver->failed);
    else if (status != AC_OK)
        CHECK_ERROR(status, AC_ERROR_OUT_OF_MEMORY, " bytes");
    if (goes_on)
        CHECK_OK(life_continue(&trial));
    life_end(&trial);

    if (!failing_call && !failing_allocation)
        s->results = trial.results;
    else if (status == AC_OK)
        CHECK(is_dispensable(s));
    CHECK(!life_is_over(&trial) || trial.results == s->results);
    CHECK_EQUAL(s->driver->live, borrowed);
    CHECK_EQUAL(counts.live, 0);
    return counts.made;
}

static void fail_each_in_turn(setting *s, int stride)
{
    live(s, 0, 0, true);
    int allocation_count = live(s, 0, 0, true), call_count = s->driver->calls;
    stride = getenv("AC_TEST_FULL") && s->work == workloads ? 1 : stride;
    for (int call = 1; call <= call_count; call += call < 32 ? 1 : stride) {
        live(s, call, 0, false);
        live(s, call, 0, true);
    }
    for (int allocation = 1; allocation <= allocation_count; allocation += stride)
        live(s, 0, allocation, true);
}

TEST(any_call_of_a_profiled_network_may_fail)
{
    setting *s = with_stand_in(workloads);
    s->profiles = true;
    fail_each_in_turn(s, 11);
}

TEST(any_call_may_fail_while_programs_are_saved_and_restored)
{
    setting *s = with_stand_in(workloads);
    s->fresh_file = s->options.cache_path = test_temporary_path("cache");
    fail_each_in_turn(s, 23);
    s->fresh_file = NULL;
    fail_each_in_turn(s, 23);
}

TEST(any_call_may_fail_while_tuning_on_the_applications_queue)
{
    setting *s = with_stand_in(workloads);
    ac_context *owner;
    ac_opencl_handles handles;
    CHECK_OK(ac_context_create_opencl(NULL, &s->options, &owner));
    CHECK_OK(ac_context_opencl_handles(owner, &handles));
    s->options.queue = handles.queue;
    s->options.tuner = AC_TUNER_RAPID;
    fail_each_in_turn(s, 47);
    ac_context_destroy(owner);
}

/* These have stages, nodes on the host and calibration. They take long to compile, and make too
 * many calls to fail them all. */
TEST(any_call_of_an_imported_model_may_fail)
{
    static const int chosen[] = {2, 3, 6};
    for (int i = 0; i < COUNT(chosen); i++) {
        setting *s = with_stand_in(&workloads[chosen[i]]);
        if (!getenv("AC_TEST_FULL"))
            test_skip("runs with scripts/test --full");
        fail_each_in_turn(s, 29);
    }
}

TEST(a_bad_index_costs_no_wait_and_outlasts_a_failing_call)
{
    setting *s = with_stand_in(workloads);
    ac_context *context;
    CHECK_OK(ac_context_create_opencl(NULL, &s->options, &context));
    ac_tensor_info info = ac_array_info(AC_TYPE_S32, AC_LIST(2));
    ac_tensor *indices = test_tensor(context, info, (int32_t[]){0, 2});
    ac_tensor *dst = test_empty_tensor(context);
    ac_function **gather = test_function();
    CHECK_OK(ac_gather_configure(indices, indices, dst, NULL, gather));
    ac_context_destroy(context); /* the tensors keep it */

    int32_t values[2];
    int waits = s->driver->waits;
    CHECK_OK(ac_function_run(*gather));
    CHECK_ERROR(ac_tensor_read(dst, values, sizeof values), AC_ERROR_INVALID, "index 2");
    CHECK_EQUAL(s->driver->waits, waits + 1);

    int live = s->driver->live;
    for (int call = 1; call <= 3; call++) { /* reading the record, mapping, and clearing it */
        CHECK_OK(ac_function_run(*gather));
        s->driver->failing = s->driver->calls + call;
        CHECK_ERROR(ac_tensor_read(dst, values, sizeof values), AC_ERROR_DEVICE, "clEnqueue");
        CHECK_ERROR(ac_tensor_read(dst, values, sizeof values), AC_ERROR_INVALID, "index 2");
        CHECK_OK(ac_tensor_read(dst, values, sizeof values));
        CHECK_EQUAL(s->driver->live, live);
    }
}

TEST(a_driver_cannot_change_the_callers_rounding)
{
    setting *s = with_stand_in(workloads);
    s->options.cache_path = test_temporary_path("cache");
    s->driver->rounds_upward = true;
    life trial = {workloads, .opencl = &s->options};
    volatile float tiny = 0x1p-30f;
    int count;
    CHECK_OK(ac_opencl_devices(&s->options, NULL, 0, &count));
    while (1 + tiny == 1 && fegetround() == FE_TONEAREST && !life_is_over(&trial))
        CHECK_OK(life_step(&trial));
    bool is_kept = 1 + tiny == 1 && fegetround() == FE_TONEAREST;
    test_note("before %s", life_step_name(&trial));
    life_end(&trial);
    fesetround(FE_TONEAREST);
    CHECK(is_kept);
}

/* Makes a context, and frees it. */
static ac_status open_device(setting *s, const char *version, const char *extensions, int failing)
{
    int live = s->driver->live;
    *s->driver = (stand_in_controls){
        .failing = failing, .live = live, .version = version, .extensions = extensions};
    ac_context *context;
    ac_status status = ac_context_create_opencl(NULL, &s->options, &context);
    if (status == AC_OK)
        ac_context_destroy(context);
    CHECK_EQUAL(s->driver->live, live);
    return status;
}

/* PoCL, behind the stand-in, does not say that it accelerates Khronos's. */
TEST(the_dot_product_follows_from_the_extensions)
{
    static const struct {
        const char *extensions;
        enum ac_cl_dot_product dot;
    } drivers[] = {
        {"cl_khr_integer_dot_product cl_qcom_dot_product8", AC_CL_QUALCOMM_DOT},
        {"cl_arm_integer_dot_product_int8 cl_arm_integer_dot_product_accumulate_int8",
         AC_CL_ARM_DOT_ACCUMULATE},
        {"cl_arm_integer_dot_product_int8 cl_khr_integer_dot_product", AC_CL_ARM_DOT},
        {"cl_khr_integer_dot_product", AC_CL_NO_DOT},
    };
    setting *s = with_stand_in(workloads);
    for (int i = 0; i < COUNT(drivers); i++) {
        *s->driver = (stand_in_controls){
            .live = s->driver->live, .version = "OpenCL 3.0", .extensions = drivers[i].extensions};
        ac_context *context;
        CHECK_OK(ac_context_create_opencl(NULL, &s->options, &context));
        enum ac_cl_dot_product dot = ac_cl_context_of(context)->device.dot;
        ac_context_destroy(context);
        CHECK_EQUAL(dot, drivers[i].dot);
    }
}

TEST(a_low_priority_is_asked_for_in_the_way_that_the_driver_knows)
{
    static const struct {
        const char *version, *extensions, *queue_maker;
        long context_priority, queue_priority;
    } drivers[] = {
        {"OpenCL 2.0", "cl_qcom_priority_hint", "clCreateCommandQueue", 0x40CC, 0},
        {"OpenCL 3.0", "cl_khr_priority_hints", "clCreateCommandQueueWithProperties", 0, 4},
        {"OpenCL 1.2", "cl_khr_priority_hints cl_khr_create_command_queue",
         "clCreateCommandQueueWithPropertiesKHR", 0, 4},
        {"OpenCL 1.2", "cl_khr_priority_hints", "clCreateCommandQueue", 0, 0},
        {"OpenCL 3.0", "cl_khr_fp16", "clCreateCommandQueue", 0, 0},
    };
    setting *s = with_stand_in(workloads);
    for (int i = 0; i < COUNT(drivers); i++) {
        test_note("%s with %s", drivers[i].version, drivers[i].extensions);
        s->options.low_priority = false;
        CHECK_OK(open_device(s, drivers[i].version, drivers[i].extensions, 0));
        CHECK(!s->driver->context_priority && !s->driver->queue_priority);
        s->options.low_priority = true;
        CHECK_OK(open_device(s, drivers[i].version, drivers[i].extensions, 0));
        CHECK_EQUAL(s->driver->context_priority, drivers[i].context_priority);
        CHECK_EQUAL(s->driver->queue_priority, drivers[i].queue_priority);
        CHECK_TEXT(s->driver->queue_maker, drivers[i].queue_maker);
        for (int call = s->driver->calls; call > 0; call--)
            if (open_device(s, drivers[i].version, drivers[i].extensions, call) == AC_OK)
                CHECK(is_dispensable(s));
    }
}

TEST(a_low_priority_comes_from_the_environment_too_but_not_with_the_applications_queue)
{
    setting *s = with_stand_in(workloads);
    setenv("AC_OPENCL_LOW_PRIORITY", "yes", 1);
    ac_status wrong = open_device(s, NULL, NULL, 0);
    setenv("AC_OPENCL_LOW_PRIORITY", "1", 1);
    ac_status right = open_device(s, NULL, "cl_qcom_priority_hint", 0);
    unsetenv("AC_OPENCL_LOW_PRIORITY");
    CHECK_ERROR(wrong, AC_ERROR_INVALID, "AC_OPENCL_LOW_PRIORITY: 'yes' is not 0 or 1");
    CHECK(right == AC_OK && s->driver->context_priority);

    ac_opencl_handles handles;
    CHECK_OK(ac_context_opencl_handles(test_opencl_context(), &handles));
    s->options = (ac_opencl_options){.queue = handles.queue, .low_priority = true};
    CHECK_ERROR(open_device(s, NULL, NULL, 0), AC_ERROR_INVALID, "keeps the priority");
}
