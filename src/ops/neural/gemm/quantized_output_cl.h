/* The host's side of quantized_output.cl. */
#pragma once

#include "backends/opencl/launch.h"
#include "ops/neural/gemm/quantized_product.h"

/* What four output channels need beside their weights. All that the input's zero point adds to a
 * sum is in the biases, so padding is read from a run of zero points. */
typedef struct ac_cl_quad_scaling {
    int32_t biases[4];
    float multipliers[4];
} ac_cl_quad_scaling;

/* For `plan`, after packed_bytes is set: why the kernels cannot index the operands, or NULL. */
const char *ac_cl_check_quantized_product(const ac_call *call, const ac_quantized_product *product);

/* Whether the kernel may take requantize_coarsely(). */
bool ac_cl_has_coarse_scales(const ac_call *call, const ac_quantized_product *product);

/* The kernel's QUANTIZED_OUTPUT arguments. Packed memory begins with the scalings. A work-item's
 * four channels lie within a run of `columns`. */
void ac_cl_pass_quantized_output(ac_cl_launch *launch, const ac_quantized_product *product,
                                 int64_t columns, bool is_coarse);
