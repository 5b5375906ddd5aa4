/* What the OpenCL convolutions share, other than the matrix product. */
#pragma once

#include "core/activation.h"
#include "ops/neural/window_cl.h"

/* Whether an NHWC operand's channels are whole, aligned vectors of `lanes`; true if it is absent.
 */
bool ac_cl_has_aligned_channels(const ac_call *call, const ac_operand *operand, int lanes);

/* The DESTINATION arguments, from convolution_output.cl. The kernel cuts runs of `columns` channels
 * into quads. */
void ac_cl_pass_destination(ac_cl_launch *launch, ac_address bias, ac_activation activation,
                            int64_t columns);
