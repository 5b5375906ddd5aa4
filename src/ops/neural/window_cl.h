#pragma once

#include "backends/opencl/launch.h"
#include "ops/neural/window.h"

/* For `plan`: why positions under this window of an NHWC input could overflow an int, or NULL. */
const char *ac_cl_check_window(const ac_window *window, const ac_tensor_info *src);

/* The kernel's WINDOW argument, from window.cl. */
void ac_cl_pass_window(ac_cl_launch *launch, const ac_window *window);
