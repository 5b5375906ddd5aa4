/* Each weight is used once for each image, so the filters are read where they lie, and the pixels
 * under them are gathered in their order. */
#include "backends/cpu/elementwise.h"
#include "backends/cpu/matrix_vector.h"
#include "core/loop.h"
#include "ops/neural/convolution/convolution.h"

#include <string.h>

static int64_t depth_of(const ac_call *call)
{
    return ac_info_extent(&call->inputs[AC_WEIGHTS].info, 2, 5);
}

static const char *plan(ac_call *call)
{
    *(ac_window *)call->state = ac_locally_connected_window(call);
    call->thread_scratch_bytes = (size_t)(depth_of(call) + 1) * sizeof(float);
    return NULL;
}

static void gather_patch(const ac_call *call, int64_t image, int64_t y, int64_t x, float *patch)
{
    const ac_window *window = call->state;
    const ac_operand *src = &call->inputs[AC_SRC];
    bool is_planar = call->inputs[AC_WEIGHTS].info.layout == AC_LAYOUT_NCHW;
    int64_t channels = src->info.shape[3], taps = window->size[0] * window->size[1];
    ac_taps lines = ac_window_taps(window, 0, y, src->info.shape[1]);
    ac_taps columns = ac_window_taps(window, 1, x, src->info.shape[2]);
    memset(patch, 0, (size_t)(taps * channels) * sizeof(float));
    for (int64_t line = lines.first; line < lines.end; line++)
        for (int64_t column = columns.first; column < columns.end; column++)
            ac_copy_row(patch + (line * window->size[1] + column) * (is_planar ? 1 : channels),
                        (ptrdiff_t)sizeof(float) * (is_planar ? taps : 1),
                        ac_pixel(src, image, lines.origin + line, columns.origin + column),
                        sizeof(float), (size_t)channels, sizeof(float));
}

/* The images come innermost, so that a position's filters stay in the cache. */
static void compute_pixels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_locally_connected_params *params = call->params;
    const ac_operand *bias = &call->inputs[AC_BIAS], *dst = &call->outputs[0];
    const int64_t *shape = dst->info.shape;
    ac_matrix_vector work = {
        .vector = scratch,
        .rows = (size_t)shape[3],
        .row_step = (size_t)depth_of(call),
        .length = (size_t)depth_of(call),
        .segments = 1,
        .offsets = (const int32_t[]){0},
        .scale = 1,
        .dst_step = 1,
    };
    for (int64_t item = begin; item < end; item++) {
        int64_t image = item % shape[0], position = item / shape[0];
        gather_patch(call, image, position / shape[2], position % shape[2], scratch);
        work.matrix = ac_row(&call->inputs[AC_WEIGHTS], position);
        work.dst = ac_pixel(dst, image, position / shape[2], position % shape[2]);
        AC_KERNEL(call, ac_matrix_vector_f32)->dot(&work);
        for (size_t i = 0; bias->present && i < work.rows; i++)
            work.dst[i] += ((const float *)ac_row(bias, position))[i];
        ac_activate(call, params->activation, work.dst, work.rows);
    }
}

static ac_status run(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_parallel_for(call, ac_info_extent(dst, 0, 3), dst->shape[3] * depth_of(call), compute_pixels,
                    call);
    return AC_OK;
}

const ac_implementation ac_locally_connected_cpu = {
    .name = "direct",
    .strides.outputs = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_window),
    .plan = plan,
    .run = run,
};
