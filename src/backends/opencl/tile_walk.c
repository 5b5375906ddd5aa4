#include "backends/opencl/tile_walk.h"

/* The two parts of the kernel's tile_walk, as an int16 and a uint8. */
typedef struct walk_pixels {
    int32_t input[2], output[2], stride[2], dilation[2], first_tap[2], last_tap[2], span[2];
    int32_t unused[2];
} walk_pixels;

typedef struct walk_bytes {
    uint32_t pixel_stride, last_pixel, to_next_tap, to_next_line_of_taps;
    uint32_t to_next_pixel, to_next_line, to_next_image, unused;
} walk_bytes;

bool ac_cl_has_taps(const ac_cl_patches *patches)
{
    for (int axis = 0; axis < 2; axis++)
        if (patches->taps[axis] != 1 || patches->stride[axis] != 1 ||
            patches->input[axis] != patches->output[axis])
            return true;
    return false;
}

void ac_cl_pass_walk(ac_cl_launch *launch, const ac_cl_patches *patches, int64_t rows,
                     size_t pixel_stride)
{
    enum { X, Y };
    walk_pixels passed = {0};
    for (int axis = 0; axis < 2; axis++) {
        int own = axis == 0 ? Y : X;
        passed.input[own] = (int32_t)patches->input[axis];
        passed.output[own] = (int32_t)patches->output[axis];
        passed.stride[own] = (int32_t)patches->stride[axis];
        passed.dilation[own] = (int32_t)patches->dilation[axis];
        passed.first_tap[own] = (int32_t)-patches->before[axis];
        passed.last_tap[own] =
            (int32_t)((patches->taps[axis] - 1) * patches->dilation[axis] - patches->before[axis]);
        passed.span[own] = (int32_t)((patches->output[axis] - 1) * patches->stride[axis]);
    }
    uint32_t pixel = (uint32_t)pixel_stride, line = passed.input[X] * pixel;
    walk_bytes bytes = {
        .pixel_stride = pixel,
        .last_pixel = (uint32_t)(ac_cl_input_pixels(patches, rows) - 1) * pixel,
        .to_next_tap = passed.dilation[X] * pixel,
        .to_next_line_of_taps =
            passed.dilation[Y] * line - (passed.last_tap[X] - passed.first_tap[X]) * pixel,
        .to_next_pixel = passed.stride[X] * pixel,
        .to_next_line = passed.stride[Y] * line - passed.span[X] * pixel,
        .to_next_image = (passed.input[Y] - passed.span[Y]) * line - passed.span[X] * pixel,
    };
    ac_cl_bytes(launch, &passed, sizeof passed);
    ac_cl_bytes(launch, &bytes, sizeof bytes);
    ac_cl_constant(launch, "HAS_TAPS", ac_cl_has_taps(patches));
}
