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
    int mode; /* MODE, for which a mobile GPU builds a program; not with `any_types` */
    ac_activation activation; /* for the expression to apply */

    /* The kernel is an EACH_VALUE of any_type.cl: slower, but one program for all types. */
    bool any_types;
} ac_cl_elementwise_work;

ac_status ac_cl_elementwise_run(const ac_call *call, const ac_cl_elementwise_work *work);

/* For `plan`: why a device cannot take the call's operands, or NULL. */
const char *ac_cl_decline_f64(ac_call *call);

/* The kernel's ACTIVATION argument, from activation.cl. */
void ac_cl_fuse(ac_cl_launch *launch, ac_activation activation);

/* Those of a kernel that has more than one, whose program then holds every kind. */
void ac_cl_fuse_several(ac_cl_launch *launch, const ac_activation *activations, int count);
