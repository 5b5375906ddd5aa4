/* So that a thousand lives cost one compilation, all contexts are one, and programs are kept. A
 * program's binary is the hash under which it is kept. For one thread only. */
#include "driver/stand_in.h"

#include "base/hash.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CL_TARGET_OPENCL_VERSION 120
#pragma GCC visibility push(default)
#include <CL/cl.h>
stand_in_controls stand_in;
cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_ulong *properties, cl_int *code);
#pragma GCC visibility pop

enum { MAX_PROGRAMS = 256 };

struct _cl_program {
    uint64_t hash;
    cl_program real; /* until it is built, one of its own, or NULL if it comes from a binary */
    bool is_built;
};

static struct _cl_program kept[MAX_PROGRAMS];

static void *real_call(const char *name)
{
    static void *library;
    library = library ? library : dlopen("libOpenCL.so.1", RTLD_NOW);
    return dlsym(library, name);
}
#define REAL(call) ((__typeof__(call) *)real_call(#call))

static cl_int outcome(const char *name)
{
    if (++stand_in.calls != stand_in.failing)
        return CL_SUCCESS;
    stand_in.failed = name;
    return CL_OUT_OF_RESOURCES;
}

static cl_int disturb(cl_int code)
{
    if (stand_in.rounds_upward)
        fesetround(FE_UPWARD);
    return code;
}

static cl_int count(cl_int code, int change)
{
    stand_in.live += code == CL_SUCCESS ? change : 0;
    return code;
}

static void *counted(void *object)
{
    stand_in.live += object != NULL;
    return object;
}

#define FORWARD(call, ...) (outcome(#call) ? CL_OUT_OF_RESOURCES : REAL(call)(__VA_ARGS__))
#define CREATE(call, ...) ((*code = outcome(#call)) ? NULL : counted(REAL(call)(__VA_ARGS__, code)))
#define ENQUEUE(call, ...) count(FORWARD(call, __VA_ARGS__, waits, after, event), event != NULL)

#define ANSWER size_t size, void *value, size_t *written
#define EVENTS cl_uint waits, const cl_event *after, cl_event *event

/* clang-format off */
#define QUERY(call, type) \
    cl_int call(type object, cl_uint name, ANSWER) { return FORWARD(call, object, name, size, value, written); }
#define RETAIN(call, type) cl_int call(type object) { return count(FORWARD(call, object), 1); }
#define RELEASE(call, type) cl_int call(type object) { return count(REAL(call)(object), -1); }

QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetCommandQueueInfo, cl_command_queue) QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetKernelInfo, cl_kernel) QUERY(clGetEventProfilingInfo, cl_event)
RETAIN(clRetainContext, cl_context) RETAIN(clRetainCommandQueue, cl_command_queue)
RETAIN(clRetainMemObject, cl_mem)
RELEASE(clReleaseContext, cl_context) RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseMemObject, cl_mem) RELEASE(clReleaseKernel, cl_kernel) RELEASE(clReleaseEvent, cl_event)

cl_int clFinish(cl_command_queue queue) { stand_in.waits++; return FORWARD(clFinish, queue); }
cl_int clFlush(cl_command_queue queue) { return FORWARD(clFlush, queue); }
cl_int clWaitForEvents(cl_uint waits, const cl_event *events) { return FORWARD(clWaitForEvents, waits, events); }
/* clang-format on */

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *found)
{
    return disturb(FORWARD(clGetPlatformIDs, room, platforms, found));
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *found)
{
    return FORWARD(clGetDeviceIDs, platform, type, room, devices, found);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_uint name, ANSWER)
{
    const char *text = name == CL_DEVICE_EXTENSIONS ? stand_in.extensions
                       : name == CL_DEVICE_VERSION  ? stand_in.version
                                                    : NULL;
    if (!text)
        return FORWARD(clGetDeviceInfo, device, name, size, value, written);
    if (value)
        snprintf(value, size, "%s", text);
    if (written)
        *written = strlen(text) + 1;
    return outcome(__func__);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint device_count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user,
                           cl_int *code)
{
    static cl_context only;
    for (const cl_context_properties *each = properties; *each; each += 2)
        if (*each == 0x40C9)
            stand_in.context_priority = each[1];
    if (!only)
        only = REAL(clCreateContext)(NULL, device_count, devices, notify, user, code);
    *code = outcome(__func__) ? CL_OUT_OF_RESOURCES : REAL(clRetainContext)(only);
    return *code ? NULL : counted(only);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code)
{
    stand_in.queue_maker = __func__;
    return CREATE(clCreateCommandQueue, context, device, properties);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_ulong *properties, cl_int *code)
{
    cl_command_queue_properties flags = 0;
    for (; *properties; properties += 2) {
        if (*properties == CL_QUEUE_PROPERTIES)
            flags = properties[1];
        else if (*properties == 0x1096)
            stand_in.queue_priority = (long)properties[1];
    }
    stand_in.queue_maker = __func__;
    return CREATE(clCreateCommandQueue, context, device, flags);
}

static cl_command_queue create_queue_by_extension(cl_context context, cl_device_id device,
                                                  const cl_ulong *properties, cl_int *code)
{
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, code);
    stand_in.queue_maker = "clCreateCommandQueueWithPropertiesKHR";
    return queue;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    (void)platform;
    return strcmp(name, "clCreateCommandQueueWithPropertiesKHR") ? NULL : create_queue_by_extension;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    return CREATE(clCreateBuffer, context, flags, size, host);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem src, cl_mem dst, size_t from, size_t to,
                           size_t size, EVENTS)
{
    return ENQUEUE(clEnqueueCopyBuffer, queue, src, dst, from, to, size);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t unit,
                           size_t offset, size_t size, EVENTS)
{
    return ENQUEUE(clEnqueueFillBuffer, queue, buffer, pattern, unit, offset, size);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, EVENTS)
{
    stand_in.waits += blocks != CL_FALSE;
    return ENQUEUE(clEnqueueReadBuffer, queue, buffer, blocks, offset, size, host);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, EVENTS, cl_int *code)
{
    stand_in.waits += blocks != CL_FALSE;
    return CREATE(clEnqueueMapBuffer, queue, buffer, blocks, flags, offset, size, waits, after,
                  event);
}

/* Nobody could use a map again after this has failed, so it goes all the same. */
cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *host, EVENTS)
{
    cl_int code = REAL(clEnqueueUnmapMemObject)(queue, buffer, host, waits, after, event);
    return count(code, -1) ? code : outcome(__func__);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t *offset, const size_t *grid, const size_t *group, EVENTS)
{
    return disturb(ENQUEUE(clEnqueueNDRangeKernel, queue, kernel, axes, offset, grid, group));
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    return CREATE(clCreateKernel, program->real, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return FORWARD(clSetKernelArg, kernel, index, size, value);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint name, ANSWER)
{
    return FORWARD(clGetKernelWorkGroupInfo, kernel, device, name, size, value, written);
}

static cl_program new_program(const char *caller, cl_int *code)
{
    *code = outcome(caller);
    return *code ? NULL : counted(calloc(1, sizeof(struct _cl_program)));
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint parts, const char **texts,
                                     const size_t *lengths, cl_int *code)
{
    cl_program program = new_program(__func__, code);
    if (!program)
        return NULL;
    program->real = REAL(clCreateProgramWithSource)(context, parts, texts, lengths, code);
    program->hash = ac_hash(AC_HASH_START, (const void *)texts, parts * sizeof *texts);
    return program;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint device_count,
                                     const cl_device_id *devices, const size_t *sizes,
                                     const unsigned char **binaries, cl_int *codes, cl_int *code)
{
    (void)context, (void)device_count, (void)devices, (void)sizes, (void)codes;
    cl_program program = new_program(__func__, code);
    if (program)
        memcpy(&program->hash, *binaries, sizeof program->hash);
    return program;
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *user)
{
    if (outcome(__func__))
        return CL_OUT_OF_RESOURCES;
    program->hash = ac_hash(program->hash, options, strlen(options));
    cl_program place = kept;
    while (place->is_built && place->hash != program->hash)
        if (++place == kept + MAX_PROGRAMS)
            return CL_OUT_OF_HOST_MEMORY;
    if (!place->is_built) {
        cl_int code =
            REAL(clBuildProgram)(program->real, device_count, devices, options, notify, user);
        if (code != CL_SUCCESS)
            return code;
        *place = (struct _cl_program){program->hash, program->real, true};
    } else if (program->real) {
        REAL(clReleaseProgram)(program->real);
    }
    *program = *place;
    return disturb(CL_SUCCESS);
}

cl_int clGetProgramInfo(cl_program program, cl_uint name, ANSWER)
{
    if (outcome(__func__))
        return CL_OUT_OF_RESOURCES;
    if (name == CL_PROGRAM_BINARY_SIZES)
        *(size_t *)value = sizeof program->hash;
    else if (name == CL_PROGRAM_BINARIES)
        memcpy(*(void **)value, &program->hash, sizeof program->hash);
    else
        return REAL(clGetProgramInfo)(program->real, name, size, value, written);
    return disturb(CL_SUCCESS);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_uint name, ANSWER)
{
    return FORWARD(clGetProgramBuildInfo, program->real, device, name, size, value, written);
}

cl_int clReleaseProgram(cl_program program)
{
    if (!program->is_built && program->real)
        REAL(clReleaseProgram)(program->real);
    free(program);
    return count(CL_SUCCESS, -1);
}
