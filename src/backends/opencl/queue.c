/* A context's command queue: the application's, or one of its own with the priority that is asked.
 */
#include "backends/opencl/context.h"
#include "runtime/report.h"

#include <string.h>

/* From cl_khr_priority_hints and cl_qcom_priority_hint, which not every cl_ext.h has. */
enum {
    KHRONOS_QUEUE_PRIORITY = 0x1096,
    KHRONOS_LOW = 1 << 2,
    QUALCOMM_CONTEXT_PRIORITY = 0x40C9,
    QUALCOMM_LOW = 0x40CC,
};

/* How a device is asked for a low priority; in neither way if it is all zero. */
typedef struct priority_hint {
    bool is_on_context;              /* Qualcomm's */
    ac_cl_queue_maker *create_queue; /* which takes Khronos's */
} priority_hint;

static ac_status wants_low_priority(const ac_opencl_options *options, bool *is_low)
{
    const char *text = ac_cl_option(options->low_priority ? "1" : NULL, "AC_OPENCL_LOW_PRIORITY");
    *is_low = text && strcmp(text, "1") == 0;
    if (text && !*is_low && strcmp(text, "0") != 0)
        return AC_INVALID("AC_OPENCL_LOW_PRIORITY: '%s' is not 0 or 1", text);
    return AC_OK;
}

/* A loader exports the call of OpenCL 2.0 whatever its drivers have, so the version decides. */
static ac_cl_queue_maker *find_queue_maker(const ac_cl_context *cl, cl_platform_id platform,
                                           const char *extensions)
{
    const ac_cl_driver *driver = &cl->driver;
    if (!strstr(cl->description.version, "OpenCL 1."))
        return driver->clCreateCommandQueueWithProperties;
    if (!strstr(extensions, "cl_khr_create_command_queue") ||
        !driver->clGetExtensionFunctionAddressForPlatform)
        return NULL;
    return driver->clGetExtensionFunctionAddressForPlatform(
        platform, "clCreateCommandQueueWithPropertiesKHR");
}

static ac_status find_priority_hint(ac_cl_context *cl, cl_platform_id platform, priority_hint *hint)
{
    char *extensions;
    AC_TRY(ac_cl_read_extensions(cl, &extensions));
    if (strstr(extensions, "cl_qcom_priority_hint"))
        hint->is_on_context = true;
    else if (strstr(extensions, "cl_khr_priority_hints"))
        hint->create_queue = find_queue_maker(cl, platform, extensions);
    ac_context_delete(&cl->base, extensions);
    ac_report_note(&cl->base, "%s",
                   hint->is_on_context || hint->create_queue
                       ? "the queue has a low priority"
                       : "the queue has the usual priority, since the driver takes no hint");
    return AC_OK;
}

static ac_status create_queue(ac_cl_context *cl, const ac_opencl_options *options)
{
    const ac_cl_driver *driver = &cl->driver;
    ac_opencl_handles *handles = &cl->handles;
    cl_platform_id platform;
    bool is_low;
    priority_hint hint = {0};
    AC_TRY(wants_low_priority(options, &is_low));
    AC_TRY(ac_cl_choose_device(driver, options->device, &handles->device));
    AC_TRY(ac_cl_describe_device(driver, handles->device, &cl->description));
    AC_TRY(AC_CL_GET(driver, clGetDeviceInfo, handles->device, CL_DEVICE_PLATFORM, &platform));
    if (is_low)
        AC_TRY(find_priority_hint(cl, platform, &hint));

    cl_int code;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
                                          hint.is_on_context ? QUALCOMM_CONTEXT_PRIORITY : 0,
                                          QUALCOMM_LOW, 0};
    handles->context = driver->clCreateContext(properties, 1, &handles->device, NULL, NULL, &code);
    AC_TRY(ac_cl_check("clCreateContext", code));

    cl->is_profiling = ac_report_wanted(&cl->base);
    cl_command_queue_properties flags = cl->is_profiling ? CL_QUEUE_PROFILING_ENABLE : 0;
    if (!hint.create_queue) {
        handles->queue =
            driver->clCreateCommandQueue(handles->context, handles->device, flags, &code);
        return ac_cl_check("clCreateCommandQueue", code);
    }
    cl_ulong list[] = {CL_QUEUE_PROPERTIES, flags, KHRONOS_QUEUE_PRIORITY, KHRONOS_LOW, 0};
    handles->queue = hint.create_queue(handles->context, handles->device, list, &code);
    return ac_cl_check("clCreateCommandQueueWithProperties", code);
}

static ac_status adopt_queue(ac_cl_context *cl, cl_command_queue queue)
{
    const ac_cl_driver *driver = &cl->driver;
    cl_command_queue_properties properties;
    cl_context context;
    AC_TRY(AC_CL_GET(driver, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, &properties));
    AC_TRY(AC_CL_GET(driver, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, &context));
    AC_TRY(AC_CL_GET(driver, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, &cl->handles.device));
    AC_TRY(ac_cl_describe_device(driver, cl->handles.device, &cl->description));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return AC_INVALID("the OpenCL queue is out of order, but functions need an in-order one");
    cl->is_profiling = properties & CL_QUEUE_PROFILING_ENABLE;
    AC_TRY(AC_CL(driver, clRetainContext, context));
    cl->handles.context = context;
    AC_TRY(AC_CL(driver, clRetainCommandQueue, queue));
    cl->handles.queue = queue;
    return AC_OK;
}

ac_status ac_cl_open_queue(ac_cl_context *cl, const ac_opencl_options *options)
{
    return options->queue ? adopt_queue(cl, options->queue) : create_queue(cl, options);
}
