/* The driver of elementwise functions. It owns broadcasting, strides, tails and types; a function
 * is one line of OpenCL C, as elementwise.cl shows. */
#pragma once

#include "backends/opencl/launch.h"
#include "core/activation.h"

typedef struct ac_cl_elementwise_work {
    const ac_cl_source *source;
    const char *kernel;
    const ac_operand *dst, *sources[3]; /* of any types and strides; `dst` may be a source */
    float floats[4];
    int32_t ints[4];
    ac_activation activation; /* for the expression to apply */
} ac_cl_elementwise_work;

ac_status ac_cl_elementwise_run(const ac_call *call, const ac_cl_elementwise_work *work);

/* The kernel's ACTIVATION argument, from activation.cl. */
void ac_cl_fuse(ac_cl_launch *launch, ac_activation activation);
