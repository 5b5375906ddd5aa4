/* Collects the defines and the arguments of a launch. */
#include "backends/opencl/launch.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps the first failure, and its message. */
#define REFUSE(launch, ...)                                                                        \
    ((launch)->status = (launch)->status ? (launch)->status : AC_UNSUPPORTED(__VA_ARGS__))

ac_cl_launch ac_cl_kernel(const ac_call *call, const ac_cl_source *source, const char *name)
{
    return (ac_cl_launch){call, source, name, .group = {AC_CL_GROUP_SIZE, 1, 1}};
}

void ac_cl_define(ac_cl_launch *launch, const char *format, ...)
{
    char define[AC_CL_MAX_DEFINES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(define, sizeof define, format, arguments);
    va_end(arguments);

    size_t length = strlen(launch->defines), room = sizeof launch->defines - length;
    if ((size_t)snprintf(launch->defines + length, room, " -D%s", define) >= room)
        REFUSE(launch, "the defines are longer than %d bytes", AC_CL_MAX_DEFINES);
}

const char *ac_cl_type_name(ac_data_type type)
{
    static const char *const names[AC_TYPE_BOOL + 1] = {
        [AC_TYPE_U8] = "uchar",
        [AC_TYPE_QASYMM8] = "uchar",
        [AC_TYPE_BOOL] = "uchar",
        [AC_TYPE_S8] = "char",
        [AC_TYPE_QSYMM8] = "char",
        [AC_TYPE_QASYMM8_SIGNED] = "char",
        [AC_TYPE_QSYMM8_PER_CHANNEL] = "char",
        [AC_TYPE_U16] = "ushort",
        [AC_TYPE_QASYMM16] = "ushort",
        [AC_TYPE_S16] = "short",
        [AC_TYPE_QSYMM16] = "short",
        [AC_TYPE_U32] = "uint",
        [AC_TYPE_S32] = "int",
        [AC_TYPE_U64] = "ulong",
        [AC_TYPE_SIZET] = "ulong",
        [AC_TYPE_S64] = "long",
        [AC_TYPE_F16] = "half",
        [AC_TYPE_F32] = "float",
    };
    return names[type];
}

void ac_cl_define_type(ac_cl_launch *launch, const char *name, ac_data_type type)
{
    if (ac_cl_type_name(type))
        ac_cl_define(launch, "%s=%s", name, ac_cl_type_name(type));
    else
        REFUSE(launch, "OpenCL kernels do not take %s", ac_data_type_name(type));
}

void ac_cl_bytes(ac_cl_launch *launch, const void *value, size_t size)
{
    int count = launch->argument_count;
    size_t start =
        count ? launch->arguments[count - 1].start + launch->arguments[count - 1].size : 0;
    start = (size_t)ac_round_up(start, size >= 16 ? 16 : size >= 8 ? 8 : 4);
    if (count == AC_CL_MAX_ARGUMENTS || start + size > sizeof launch->values) {
        REFUSE(launch, "there are too many arguments");
        return;
    }
    memcpy(launch->values + start, value, size);
    launch->arguments[launch->argument_count++] =
        (struct ac_cl_argument){.start = start, .size = size};
}

static int32_t narrow(ac_cl_launch *launch, int64_t value)
{
    if (value < INT32_MIN || value > INT32_MAX)
        REFUSE(launch, "%" PRId64 " does not fit the 32 bits that OpenCL kernels index with",
               value);
    return (int32_t)value;
}

void ac_cl_int(ac_cl_launch *launch, int64_t value)
{
    ac_cl_bytes(launch, &(int32_t){narrow(launch, value)}, sizeof(int32_t));
}

void ac_cl_constant(ac_cl_launch *launch, const char *name, int64_t value)
{
    ac_cl_int(launch, value);
    if (ac_cl_device_of(launch->call)->kind == AC_CL_MOBILE_GPU)
        ac_cl_define(launch, "%s=%" PRId64, name, value);
    else
        ac_cl_define(launch, "%s=%s_argument", name, name);
}

bool ac_cl_is_aligned(const ac_call *call, ac_address address, size_t strides, size_t bytes)
{
    return ac_cl_device_of(call)->kind != AC_CL_CPU && (address.offset | strides) % bytes == 0;
}

void ac_cl_int4(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z, int64_t w)
{
    int32_t values[] = {narrow(launch, x), narrow(launch, y), narrow(launch, z), narrow(launch, w)};
    ac_cl_bytes(launch, values, sizeof values);
}

void ac_cl_float(ac_cl_launch *launch, float value)
{
    ac_cl_bytes(launch, &value, sizeof value);
}

void ac_cl_buffer(ac_cl_launch *launch, ac_address address)
{
    ac_cl_bytes(launch, &address.buffer, sizeof address.buffer);
    launch->arguments[launch->argument_count - 1].is_buffer = launch->status == AC_OK;
    ac_cl_bytes(launch, &(uint64_t){address.buffer ? address.offset : 0}, sizeof(uint64_t));
}

/* Passes the address, and the last `count` axes with the innermost first. */
static void add_operand(ac_cl_launch *launch, const ac_operand *operand, int count, int64_t *shape,
                        int64_t *strides)
{
    if (!operand || !operand->present) {
        ac_cl_buffer(launch, (ac_address){0});
        return;
    }
    const ac_tensor_info *info = &operand->info;
    size_t span = ac_info_span(info);
    if (span > INT32_MAX)
        REFUSE(launch, "%s spans %zu bytes, but OpenCL kernels index with 32 bits",
               ac_describe(info).text, span);
    for (int i = 0; i < count; i++) {
        int end = (int)ac_max(info->rank - i, 0), first = i == count - 1 || !end ? 0 : end - 1;
        size_t stride = 0;
        shape[i] = ac_info_extent(info, first, end);
        if (end > 0 && span > 0 && !ac_info_merge_axes(info, first, end, &stride))
            REFUSE(launch, "the first %d axes of %s do not merge", end, ac_describe(info).text);
        strides[i] = shape[i] > 1 || stride <= INT32_MAX ? (int64_t)stride : 0;
    }
    ac_cl_buffer(launch, operand->at);
}

void ac_cl_tensor(ac_cl_launch *launch, const ac_operand *operand)
{
    int64_t shape[4] = {0}, strides[4] = {0};
    add_operand(launch, operand, 4, shape, strides);
    ac_cl_int4(launch, shape[0], shape[1], shape[2], shape[3]);
    ac_cl_int4(launch, strides[0], strides[1], strides[2], strides[3]);
}

void ac_cl_image(ac_cl_launch *launch, const ac_operand *operand)
{
    int64_t shape[2] = {0}, strides[2] = {0};
    add_operand(launch, operand, 2, shape, strides);
    ac_cl_int4(launch, shape[0], shape[1], strides[0], strides[1]);
}

void ac_cl_loop(ac_cl_launch *launch, const ac_loop *loop)
{
    /* loop_nest in common.cl, where the innermost axis is first. */
    struct {
        int32_t strides[AC_CL_LOOP_RANK][AC_LOOP_MAX_OPERANDS], shape[AC_CL_LOOP_RANK];
        int32_t rank, unused[2];
    } nest = {.rank = loop->rank};
    if (loop->rank > AC_CL_LOOP_RANK) {
        REFUSE(launch, "a loop has %d axes, but kernels take %d", loop->rank, AC_CL_LOOP_RANK);
        return;
    }
    for (int i = 0; i < loop->operands; i++) {
        int64_t reach = 0;
        for (int axis = 0; axis < loop->rank; axis++) {
            int place = loop->rank - 1 - axis;
            nest.shape[place] = narrow(launch, loop->shape[axis]);
            nest.strides[place][i] = narrow(launch, loop->strides[i][axis]);
            reach += llabs(loop->strides[i][axis]) * ac_max(loop->shape[axis] - 1, 0);
        }
        narrow(launch, reach);
    }
    ac_cl_bytes(launch, &nest, sizeof nest);
}
