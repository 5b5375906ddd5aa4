#pragma once

#include "backends/opencl/tile_walk.h"
#include "ops/neural/window.h"

/* For `plan`: why positions under this window of an NHWC input could overflow an int, or NULL. */
const char *ac_cl_check_window(const ac_window *window, const ac_tensor_info *src);

/* The kernel's WINDOW argument, from window.cl. */
void ac_cl_pass_window(ac_cl_launch *launch, const ac_window *window);

/* `input` and `output` are a height and a width. */
ac_cl_patches ac_cl_patches_of(const ac_window *window, const int64_t *input,
                               const int64_t *output);
