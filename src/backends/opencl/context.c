#include "backends/opencl/context.h"

#include "backends/opencl/cache.h"
#include "backends/opencl/copy.h"
#include "backends/opencl/index_check.h"
#include "base/float_mode.h"
#include "runtime/report.h"

#include <string.h>

static ac_status finish(void *argument)
{
    ac_cl_context *cl = argument;
    return AC_CL(&cl->driver, clFinish, cl->handles.queue);
}

/* A driver may run queued kernels on the thread that waits for them, and so in its mode. */
static ac_status wait(ac_context *context)
{
    AC_IN_DEFAULT_FLOAT_MODE;
    ac_cl_context *cl = ac_cl_context_of(context);
    AC_TRY(ac_cl_wait_checking_indices(context, finish, cl));
    pthread_mutex_lock(&cl->lock);
    if (!cl->awaits_first_run) /* binaries taken now could be unfinished; see store_binaries() */
        ac_cl_stores_update(cl);
    pthread_mutex_unlock(&cl->lock);
    return AC_OK;
}

/* There is nobody left to tell of an error. */
static void destroy(ac_context *context)
{
    AC_IN_DEFAULT_FLOAT_MODE;
    ac_cl_context *cl = ac_cl_context_of(context);
    if (cl->handles.queue)
        cl->driver.clFinish(cl->handles.queue);
    ac_cl_stores_close(cl);
    ac_cl_release_programs(cl);
    if (cl->index_check.record)
        ac_cl_release(context, cl->index_check.record);
    if (cl->handles.queue)
        cl->driver.clReleaseCommandQueue(cl->handles.queue);
    if (cl->handles.context)
        cl->driver.clReleaseContext(cl->handles.context);
    ac_context_delete(context, cl->events.items);
    pthread_mutex_destroy(&cl->lock);
    pthread_mutex_destroy(&cl->index_check.lock);
}

static const ac_backend opencl_backend = {
    .target = AC_TARGET_OPENCL,
    .allocate = ac_cl_allocate,
    .release = ac_cl_release,
    .copy = ac_cl_copy,
    .time = ac_cl_time,
    .destroy = destroy,
    .map = ac_cl_map,
    .unmap = ac_cl_unmap,
    .flush = ac_cl_flush,
    .wait = wait,
};

ac_status ac_cl_read_extensions(ac_cl_context *cl, char **names)
{
    cl_device_id device = cl->handles.device;
    size_t bytes;
    AC_TRY(AC_CL(&cl->driver, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes));
    *names = ac_context_new(&cl->base, bytes + 1);
    if (!*names)
        return AC_ERROR_OUT_OF_MEMORY;
    ac_status status =
        AC_CL(&cl->driver, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS, bytes, *names, NULL);
    if (status != AC_OK)
        ac_context_delete(&cl->base, *names);
    return status;
}

/* These have fused multiply-adds, and all but the first two have dot products of bytes. */
static bool is_mali_g(const ac_cl_context *cl)
{
    return strstr(cl->description.name, "Mali-G") != NULL;
}

/* Mesa offers the extension on every GPU, and unpacks the bytes where there is no instruction. Its
 * first version cannot be asked. */
static ac_status choose_accelerated_dot(ac_cl_context *cl)
{
    enum { PACKED_DOT_PRODUCT_PROPERTIES = 0x1075, SIGNED = 0, UNSIGNED = 1 };
    cl_bool is_accelerated[6] = {0};
    cl_int code = cl->driver.clGetDeviceInfo(cl->handles.device, PACKED_DOT_PRODUCT_PROPERTIES,
                                             sizeof is_accelerated, is_accelerated, NULL);
    if ((is_accelerated[SIGNED] && is_accelerated[UNSIGNED]) || is_mali_g(cl))
        cl->device.dot = AC_CL_KHRONOS_DOT;
    return code == CL_INVALID_VALUE ? AC_OK : ac_cl_check("clGetDeviceInfo", code);
}

/* A vendor's own form comes first, as its GPU may only emulate the signs that Khronos's adds. */
static ac_status choose_dot_product(ac_cl_context *cl, const char *extensions)
{
    if (strstr(extensions, "cl_qcom_dot_product8"))
        cl->device.dot = AC_CL_QUALCOMM_DOT;
    else if (strstr(extensions, "cl_arm_integer_dot_product_accumulate_int8"))
        cl->device.dot = AC_CL_ARM_DOT_ACCUMULATE;
    else if (strstr(extensions, "cl_arm_integer_dot_product_int8"))
        cl->device.dot = AC_CL_ARM_DOT;
    else if (strstr(extensions, "cl_khr_integer_dot_product") &&
             strstr(cl->description.version, "OpenCL 3."))
        return choose_accelerated_dot(cl);
    return AC_OK;
}

static ac_status examine_extensions(ac_cl_context *cl)
{
    char *names;
    AC_TRY(ac_cl_read_extensions(cl, &names));
    cl->has_half_arithmetic = strstr(names, "cl_khr_fp16") != NULL;
    ac_status status = choose_dot_product(cl, names);
    ac_context_delete(&cl->base, names);
    return status;
}

static ac_status examine_device(ac_cl_context *cl)
{
    const ac_cl_driver *driver = &cl->driver;
    cl_device_id device = cl->handles.device;
    size_t local_sizes[8], group_size;
    cl_device_fp_config floats;
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES, &local_sizes));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE, &group_size));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG, &floats));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE,
                     &cl->max_buffer_bytes));

    for (int axis = 0; axis < 3; axis++)
        cl->max_local_size[axis] = local_sizes[axis];
    cl->base.device_name = cl->description.name;
    cl->device = (ac_cl_device){
        .kind = !cl->description.is_gpu              ? AC_CL_CPU
                : cl->description.has_unified_memory ? AC_CL_MOBILE_GPU
                                                     : AC_CL_DISCRETE_GPU,
        .compute_units = cl->description.compute_units,
        .max_group_size = (int)group_size,
        /* Mesa uses a Mali's instruction without saying so. */
        .has_fma = floats & CL_FP_FMA || is_mali_g(cl),
    };
    bool divides_exactly = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    cl->offered_options = cl->wished_options =
        divides_exactly ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
    return examine_extensions(cl);
}

static ac_status set_up(ac_cl_context *cl, const ac_opencl_options *options)
{
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&cl->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&cl->index_check.lock, NULL);

    if (options->queue && options->device)
        return AC_INVALID("give an OpenCL device or a queue, not both");
    if (options->queue && options->low_priority)
        return AC_INVALID(
            "the application's OpenCL queue keeps the priority that it was made with");
    if ((unsigned)options->tuner > AC_TUNER_EXHAUSTIVE)
        return AC_INVALID("tuner mode %d is unknown", (int)options->tuner);
    cl->tuner = options->tuner;
    cl->fit_group = ac_cl_fit_group;
    cl->submit = ac_cl_submit;
    AC_TRY(ac_cl_driver_open(options->library, &cl->driver));
    AC_TRY(ac_cl_open_queue(cl, options));
    AC_TRY(examine_device(cl));
    AC_TRY(ac_context_create_cpu(&cl->base.options, &cl->base.host));
    if (cl->has_half_arithmetic)
        ac_report_note(&cl->base, "products of F16 are computed in half, with cl_khr_fp16");
    return ac_cl_stores_open(cl, options);
}

ac_status ac_context_create_opencl(const ac_context_options *options,
                                   const ac_opencl_options *opencl_options, ac_context **context)
{
    AC_IN_DEFAULT_FLOAT_MODE;
    AC_REQUIRE(context);
    ac_context *base;
    AC_TRY(ac_context_allocate(&opencl_backend, options, sizeof(ac_cl_context), &base));
    ac_status status =
        set_up(ac_cl_context_of(base), opencl_options ? opencl_options : &(ac_opencl_options){0});
    if (status == AC_OK)
        *context = base;
    else
        ac_context_destroy(base);
    return status;
}

ac_status ac_cl_check_context(const ac_context *context, const char *caller)
{
    if (!context || context->backend != &opencl_backend)
        return AC_INVALID("%s: the context is %s", caller, context ? "not OpenCL's" : "NULL");
    return AC_OK;
}

ac_status ac_context_opencl_handles(ac_context *context, ac_opencl_handles *handles)
{
    AC_TRY(ac_cl_check_context(context, __func__));
    AC_REQUIRE(handles);
    *handles = ac_cl_context_of(context)->handles;
    return AC_OK;
}
