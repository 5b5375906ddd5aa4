/* The OpenCL driver: finding it, calling it, and naming its errors. */
#pragma once

#include <arm_compute/runtime/opencl.h>

#include "base/common.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* clang-format off */
#define AC_CL_CALLS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) \
    X(clCreateKernel) X(clCreateProgramWithBinary) X(clCreateProgramWithSource) \
    X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) X(clEnqueueMapBuffer) \
    X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueUnmapMemObject) X(clFinish) \
    X(clFlush) X(clGetCommandQueueInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clGetEventProfilingInfo) X(clGetKernelInfo) \
    X(clGetKernelWorkGroupInfo) X(clGetMemObjectInfo) X(clGetPlatformIDs) \
    X(clGetPlatformInfo) X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clReleaseCommandQueue) \
    X(clReleaseContext) X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject) \
    X(clReleaseProgram) X(clRetainCommandQueue) X(clRetainContext) X(clRetainMemObject) \
    X(clSetKernelArg) X(clWaitForEvents)
#define AC_CL_OPTIONAL_CALLS(X) \
    X(clCreateCommandQueueWithProperties) X(clGetExtensionFunctionAddressForPlatform)
/* clang-format on */

enum { AC_CL_MAX_DEVICES = 32 };

/* OpenCL 2.0's clCreateCommandQueueWithProperties(). */
typedef cl_command_queue ac_cl_queue_maker(cl_context context, cl_device_id device,
                                           const cl_ulong *properties, cl_int *code);

typedef struct ac_cl_driver {
#define AC_CL_POINTER(call) __typeof__(call) *call;
    AC_CL_CALLS(AC_CL_POINTER)
#undef AC_CL_POINTER

    /* NULL where the driver lacks them. */
    ac_cl_queue_maker *clCreateCommandQueueWithProperties;
    void *(*clGetExtensionFunctionAddressForPlatform)(cl_platform_id platform, const char *name);

    cl_device_id devices[AC_CL_MAX_DEVICES]; /* of every platform */
    int device_count;
} ac_cl_driver;

/* Loads the named library, or else the first usual one that has a device. A driver is never
 * unloaded, because its threads outlive its contexts. */
ac_status ac_cl_driver_open(const char *library, ac_cl_driver *driver);

/* AC_OK for CL_SUCCESS; else a failure such as "clFinish: CL_OUT_OF_RESOURCES". */
ac_status ac_cl_check(const char *call, cl_int code);

/* Makes and checks a call that returns its code: AC_TRY(AC_CL(driver, clFinish, queue)). */
#define AC_CL(driver, call, ...) ac_cl_check(#call, (driver)->call(__VA_ARGS__))

/* Reads one property into the object that `value` points to. */
#define AC_CL_GET(driver, call, object, property, value)                                           \
    ac_cl_check(#call "(" #property ")",                                                           \
                (driver)->call(object, property, sizeof *(value), value, NULL))

ac_status ac_cl_describe_device(const ac_cl_driver *driver, cl_device_id device,
                                ac_opencl_device *description);

/* `wanted` is as ac_opencl_options.device. */
ac_status ac_cl_choose_device(const ac_cl_driver *driver, const char *wanted, cl_device_id *device);

/* An option, or else its environment variable; NULL if both are unset or empty. */
const char *ac_cl_option(const char *given, const char *variable);
