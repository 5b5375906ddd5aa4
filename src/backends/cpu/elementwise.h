/* The driver of elementwise functions. It owns broadcasting, strides and threads; a kernel sees
 * only dense runs of values. */
#pragma once

#include "backends/cpu/cpu.h"
#include "core/activation.h"

enum { AC_ELEMENTWISE_MAX_INPUTS = 3 };

/* `dst` may be one of the sources. */
typedef void ac_elementwise_kernel(void *dst, const void *const *sources, size_t count,
                                   const void *params);

typedef struct ac_elementwise {
    ac_elementwise_kernel *kernel;
    const void *params;
    ac_activation activation; /* applied to F32 results while they are in the cache */
    const ac_operand *dst, *sources[AC_ELEMENTWISE_MAX_INPUTS]; /* of any types and strides */

    /* The types that the kernel works in, where they differ from the operands'. The driver
     * converts, as ac_cast_configure() does. */
    ac_data_type result_type, source_types[AC_ELEMENTWISE_MAX_INPUTS];
    bool saturate; /* on the way from result_type to dst's */
    int cost;      /* of a value, in additions, if the kernel is heavy enough to share out sooner */
} ac_elementwise;

void ac_elementwise_run(const ac_call *call, const ac_elementwise *work);

/* F32 kernels by ac_activation_kind, whose params are a resolved ac_activation. */
typedef struct ac_activation_kernels {
    ac_elementwise_kernel *of[AC_ACTIVATION_KINDS];
} ac_activation_kernels;
AC_DECLARE_KERNEL(const ac_activation_kernels, ac_activations);

/* Applies an activation in place, for kernels that cannot do so in registers. */
void ac_activate(const ac_call *call, ac_activation activation, float *values, size_t count);
