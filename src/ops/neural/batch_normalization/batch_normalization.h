#pragma once

#include <arm_compute/functions/batch_normalization.h>

#include "backends/cpu/elementwise.h"
#include "ops/rules.h"

/* The functions here scale and shift each channel of input 0. The other inputs are packed into
 * those factors. */
enum { AC_BATCH_NORMALIZATION_STATISTICS = 0x3e };

int ac_batch_normalization_axis(const ac_tensor_info *src);

/* dst = activation(operands[0] x operands[1] + operands[2]), on one target. */
typedef ac_status ac_scale_and_shift(const ac_call *call, const ac_operand *operands,
                                     ac_activation activation);

const char *ac_batch_normalization_plan(ac_call *call);
void ac_batch_normalization_pack(const ac_call *call);
ac_status ac_batch_normalization_run(const ac_call *call, ac_scale_and_shift *apply);

typedef struct ac_batch_normalization_kernels {
    ac_elementwise_kernel *scale_and_shift;
} ac_batch_normalization_kernels;
AC_DECLARE_KERNEL(const ac_batch_normalization_kernels, ac_batch_normalization_table);

extern const ac_implementation ac_batch_normalization_cpu, ac_batch_normalization_cl;
