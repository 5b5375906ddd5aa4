#pragma once

#include <arm_compute/functions/batch_normalization.h>

#include "backends/cpu/elementwise.h"
#include "ops/rules.h"

/* Inputs 1 to 4, the statistics, are packed as a scale for each channel and then a shift for each.
 */
enum { AC_BATCH_NORMALIZATION_STATISTICS = 0x1e };

int ac_batch_normalization_axis(const ac_tensor_info *src);

/* `statistics` are the four operands after src, on the host. */
void ac_batch_normalization_factors(const ac_operand *statistics,
                                    const ac_batch_normalization_params *params, float *scales,
                                    float *shifts);

/* The `plan` and `pack` of every target. */
const char *ac_batch_normalization_plan(ac_call *call);
void ac_batch_normalization_pack(const ac_call *call);

/* The packed scales (0) or shifts (1), as an operand that broadcasts to src. */
ac_operand ac_batch_normalization_factor(const ac_call *call, int which);

typedef struct ac_batch_normalization_kernels {
    ac_elementwise_kernel *scale_and_shift;
} ac_batch_normalization_kernels;
AC_DECLARE_KERNEL(const ac_batch_normalization_kernels, ac_batch_normalization_table);

extern const ac_implementation ac_batch_normalization_cpu, ac_batch_normalization_cl;
