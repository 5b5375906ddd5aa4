/* The host's side of convolution_output.cl. */
#pragma once

#include "core/activation.h"
#include "ops/neural/window_cl.h"

/* The DESTINATION arguments. The kernel cuts runs of `columns` channels
 * into quads. */
void ac_cl_pass_destination(ac_cl_launch *launch, ac_address bias, ac_activation activation,
                            int64_t columns);
