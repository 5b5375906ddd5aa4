/* An OpenCL layer under which any device poses as a phone's GPU, and a program's work is written
 * down instead of done. The GPU is called $PHONE_GPU. The folder $PHONE_RECORD gets each program as
 * N.cl and N.options, and `log` a line for each event:
 *
 *     launch N KERNEL    finish    memory BYTES (all buffers together)
 *
 * For one thread only. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMPUTE_UNITS = 4, MOST_PROGRAMS = 1024 };

static cl_icd_dispatch driver, layer;
static cl_program programs[MOST_PROGRAMS];
static int program_count;
static size_t memory_bytes;
static FILE *events;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        errx(1, "%s is not set", name);
    return value;
}

static FILE *create(const char *name, int number)
{
    char path[4096];
    if (number < 0)
        snprintf(path, sizeof path, "%s/%s", setting("PHONE_RECORD"), name);
    else
        snprintf(path, sizeof path, "%s/%d.%s", setting("PHONE_RECORD"), number, name);
    FILE *file = fopen(path, "w");
    if (!file)
        err(1, "%s", path);
    return file;
}

static cl_int describe_device(cl_device_id device, cl_device_info what, size_t size, void *value,
                              size_t *written)
{
    const char *name = setting("PHONE_GPU");
    cl_int code = driver.clGetDeviceInfo(device, what, size, value, written);
    if (code || !value)
        return code;
    if (what == CL_DEVICE_NAME)
        snprintf(value, size, "%s", name);
    else if (what == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    else if (what == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)value = CL_TRUE;
    else if (what == CL_DEVICE_MAX_COMPUTE_UNITS)
        *(cl_uint *)value = COMPUTE_UNITS;
    return CL_SUCCESS;
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *code)
{
    if (program_count == MOST_PROGRAMS)
        errx(1, "there are too many programs");
    FILE *file = create("cl", program_count);
    for (cl_uint i = 0; i < count; i++)
        fputs(texts[i], file);
    fclose(file);
    return programs[program_count++] =
               driver.clCreateProgramWithSource(context, count, texts, lengths, code);
}

static int number_of(cl_program program)
{
    int number = program_count - 1;
    while (number > 0 && programs[number] != program)
        number--;
    return number;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *user)
{
    FILE *file = create("options", number_of(program));
    fputs(options, file);
    fclose(file);
    return driver.clBuildProgram(program, count, devices, options, notify, user);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
                     const size_t *grid, const size_t *group, cl_uint waits, const cl_event *after,
                     cl_event *event)
{
    (void)axes, (void)offset, (void)grid, (void)group;
    char name[128];
    cl_program program;
    driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    driver.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, NULL);
    fprintf(events, "launch %d %s\n", number_of(program), name);
    return driver.clEnqueueMarkerWithWaitList(queue, waits, after, event);
}

static cl_int finish(cl_command_queue queue)
{
    fputs("finish\n", events);
    return driver.clFinish(queue);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code)
{
    fprintf(events, "memory %zu\n", memory_bytes += size);
    return driver.clCreateBuffer(context, flags, size, host, code);
}

static cl_int release_buffer(cl_mem buffer)
{
    size_t size = 0;
    driver.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    fprintf(events, "memory %zu\n", memory_bytes -= size);
    return driver.clReleaseMemObject(buffer);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret)
{
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (value)
        *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (size_ret)
        *size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret)
{
    *num_entries_ret = sizeof driver / sizeof(void *);
    if (num_entries < *num_entries_ret)
        return CL_INVALID_VALUE;
    layer = driver = *target;
    layer.clGetDeviceInfo = describe_device;
    layer.clCreateProgramWithSource = create_program;
    layer.clBuildProgram = build;
    layer.clEnqueueNDRangeKernel = launch;
    layer.clFinish = finish;
    layer.clCreateBuffer = create_buffer;
    layer.clReleaseMemObject = release_buffer;
    *layer_dispatch_ret = &layer;
    events = create("log", -1);
    return CL_SUCCESS;
}
