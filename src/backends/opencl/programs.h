/* The programs and kernels that a context has built. Every call needs the context's lock. */
#pragma once

#include "backends/opencl/context.h"

typedef struct ac_cl_built_kernel {
    struct ac_cl_built_kernel *next;
    const struct ac_cl_program *program;
    cl_kernel handle;
    cl_uint argument_count;
    size_t max_group_size;
    ac_vector choices; /* the tuner's, for each grid so far */
    char name[];
} ac_cl_built_kernel;

typedef struct ac_cl_program {
    struct ac_cl_program *next;
    const ac_cl_source *source;
    cl_program handle;
    ac_cl_built_kernel *kernels;
    bool is_cached;
    char defines[];
} ac_cl_program;

/* Without -w, some compilers print their warnings on the application's standard error. */
#define AC_CL_BUILD_OPTIONS "-cl-std=CL1.2 -w "

/* What the compiler reads: common.cl, then each included file once, then the source itself. */
typedef struct ac_cl_parts {
    const char *texts[16];
    int count;
} ac_cl_parts;

ac_status ac_cl_gather_parts(const ac_cl_source *source, ac_cl_parts *parts);

/* Builds the program and creates the kernel at first use. */
ac_status ac_cl_find_kernel(ac_cl_context *cl, const ac_cl_source *source, const char *defines,
                            const char *name, ac_cl_built_kernel **kernel);

void ac_cl_release_programs(ac_cl_context *cl);
