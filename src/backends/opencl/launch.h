/* How an operator runs a kernel. common.cl has the kernel's half of each call.
 *
 *     extern const ac_cl_source ac_cl_negation; // negation.cl
 *
 *     ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_negation, "negate");
 *     ac_cl_define_type(&launch, "T", src->info.type);
 *     ac_cl_image(&launch, src);
 *     ac_cl_image(&launch, dst);
 *     return ac_cl_run(&launch, width, height, 1);
 *
 * The first failure sticks, and the run reports it. The context keeps what it builds, so operators
 * need no state. In a rehearsal a run only builds, so `run` must launch the same kernels each time.
 *
 * Each source and set of defines is a program, which takes up to a second to build. Put related
 * kernels in one file, and pass shapes and modes as arguments. */
#pragma once

#include "backends/opencl/source.h"
#include "core/loop.h"
#include "runtime/operator.h"

enum {
    AC_CL_GROUP_SIZE = 64,   /* GROUP_SIZE, unless a kernel needs less */
    AC_CL_LOOP_RANK = 9,     /* LOOP_RANK: the axes of a tensor, and its channels */
    AC_CL_MAX_DEFINES = 512, /* in bytes */
    AC_CL_MAX_ARGUMENTS = 64,
    AC_CL_MAX_ARGUMENT_BYTES = 1024, /* what every device takes */
};

typedef struct ac_cl_launch {
    const ac_call *call;
    const ac_cl_source *source;
    const char *name;
    ac_status status;
    size_t group[3]; /* the shape of a work-group, for ac_cl_run_groups() */

    /* About how many multiply-adds, or the like, one work-item does. A kernel that loops should say
     * so, since a launch that would hold a GPU for long is run in parts. Zero stands for a few
     * dozen. A kernel that calls get_num_groups() or get_global_size() would see a part's, and so
     * must leave it at zero, which never divides the work-groups of ac_cl_run_groups(). */
    int64_t item_work;

    char defines[AC_CL_MAX_DEFINES];
    int argument_count;
    struct ac_cl_argument {
        uint16_t start, size; /* in `values` */
        bool is_buffer;
    } arguments[AC_CL_MAX_ARGUMENTS];
    _Alignas(16) unsigned char values[AC_CL_MAX_ARGUMENT_BYTES];
} ac_cl_launch;

ac_cl_launch ac_cl_kernel(const ac_call *call, const ac_cl_source *source, const char *name);

/* A macro for the program, without spaces: ac_cl_define(&launch, "RADIUS=%d", 2). */
void ac_cl_define(ac_cl_launch *launch, const char *format, ...) AC_PRINTF(2, 3);

/* A mode of the kernel, as its CONSTANT(name) argument. A mobile GPU gets a program for each value,
 * and so short code and few registers. Other devices share one program, which they build once. */
void ac_cl_constant(ac_cl_launch *launch, const char *name, int64_t value);

/* Defines `name` as the type in which values are stored. Quantised types are their integers. */
void ac_cl_define_type(ac_cl_launch *launch, const char *name, ac_data_type type);

/* "uchar", "half" and so on. NULL for F64, which `plan` must decline: it needs an extension. */
const char *ac_cl_type_name(ac_data_type type);

/* Arguments, in the kernel's order. An operand that is NULL or absent has a null pointer and no
 * size. Kernels index with `int`, so an operand that spans 2 GiB is refused. */

/* TENSOR(name): the last four axes. Any before them must merge with the fourth. */
void ac_cl_tensor(ac_cl_launch *launch, const ac_operand *operand);

/* IMAGE(name): rows with a dense last axis. All the other axes count as rows, and must merge, as
 * they do under AC_STRIDES_MATRIX. */
void ac_cl_image(ac_cl_launch *launch, const ac_operand *operand);

/* BUFFER(name): an address, such as call->packed, call->scratch or an operand's. */
void ac_cl_buffer(ac_cl_launch *launch, ac_address address);

/* LOOP(name): a simplified nest. Pass its operands with ac_cl_buffer(). */
void ac_cl_loop(ac_cl_launch *launch, const ac_loop *loop);

void ac_cl_int(ac_cl_launch *launch, int64_t value);
void ac_cl_int4(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z, int64_t w);
void ac_cl_float(ac_cl_launch *launch, float value);

/* Any other scalar, vector or struct, by value. */
void ac_cl_bytes(ac_cl_launch *launch, const void *value, size_t size);

/* Runs x * y * z work-items of a kernel that begins with GRID. The work-group's shape is the back
 * end's choice, so the kernel must have no barrier. An empty grid runs nothing. */
ac_status ac_cl_run(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z);

/* ac_cl_run() with `width` values of the loop's last axis for each x, and a row for each y. */
ac_status ac_cl_run_loop(ac_cl_launch *launch, const ac_loop *loop, int width);

/* Runs x * y * z work-groups of a kernel without GRID. Each has GROUP_SIZE items along x, as
 * GROUP_KERNEL expects, unless launch->group was changed. */
ac_status ac_cl_run_groups(ac_cl_launch *launch, int64_t x, int64_t y, int64_t z);

/* The GROUP_SIZE that ac_cl_run_groups() will use, for a grid or an argument that depends on it. It
 * is AC_CL_GROUP_SIZE, halved down to 8 until the driver takes the kernel, whose limit falls as it
 * needs more registers. This builds the program, so it comes after the defines. */
int ac_cl_group_size(ac_cl_launch *launch);

/* Whether the driver takes the kernel in groups of launch->group[0]. This builds the program too.
 */
bool ac_cl_takes_group(const ac_cl_launch *launch);

/* Enqueues the clearing of device memory, such as counters in scratch. */
ac_status ac_cl_zero(const ac_call *call, ac_address start, size_t bytes);

/* Whether vectors of `bytes` are aligned at an address, and at any multiples of the strides from
 * it, which are or-ed together. Never on a CPU, which gains nothing by it, and whose buffers may be
 * any memory of the application's. */
bool ac_cl_is_aligned(const ac_call *call, ac_address address, size_t strides, size_t bytes);

/* What an implementation may choose its tiles by. */
typedef struct ac_cl_device {
    enum ac_cl_device_kind {
        AC_CL_MOBILE_GPU,   /* shares the host's memory; local memory may be no faster */
        AC_CL_DISCRETE_GPU, /* has fast local memory, and needs very many work-items */
        AC_CL_CPU,
    } kind;
    int compute_units, max_group_size;
    bool has_fma; /* so that its programs have HAS_FMA; elsewhere fma() is a long subroutine */
    enum ac_cl_dot_product {
        AC_CL_NO_DOT,
        AC_CL_KHRONOS_DOT,
        AC_CL_ARM_DOT,
        AC_CL_ARM_DOT_ACCUMULATE,
        AC_CL_QUALCOMM_DOT,
    } dot; /* the extension with which it multiplies four pairs of bytes */
} ac_cl_device;

const ac_cl_device *ac_cl_device_of(const ac_call *call);
