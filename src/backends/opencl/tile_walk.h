/* The host's side of tile_walk.cl. */
#pragma once

#include "backends/opencl/launch.h"

/* How the rows of a product's A are read from the pixels of NHWC images. Pairs are y, then x. */
typedef struct ac_cl_patches {
    int64_t taps[2], input[2], output[2], stride[2], dilation[2], before[2];
} ac_cl_patches;

/* The input's pixels, for this many rows. */
static inline int64_t ac_cl_input_pixels(const ac_cl_patches *patches, int64_t rows)
{
    return rows / (patches->output[0] * patches->output[1]) * patches->input[0] * patches->input[1];
}

/* False if each row is just the pixel of its own number, as in a matrix. */
bool ac_cl_has_taps(const ac_cl_patches *patches);

/* The kernel's WALK arguments. The input's pixels all lie `pixel_stride` bytes apart. */
void ac_cl_pass_walk(ac_cl_launch *launch, const ac_cl_patches *patches, int64_t rows,
                     size_t pixel_stride);
