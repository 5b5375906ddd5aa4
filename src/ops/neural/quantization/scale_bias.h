#pragma once

#include "runtime/operator.h"

/* Between S32 or S64 sums and F32, in whichever direction `bias` needs. The scale of a sum is
 * `src_scale` times that of its channel of the quantised `weights`, whose values are not read. */
typedef struct ac_scale_bias_params {
    float src_scale;
} ac_scale_bias_params;

extern const ac_operator ac_op_scale_bias;

double ac_scale_of_sum(float src_scale, const ac_tensor_info *weights, int64_t channel);
