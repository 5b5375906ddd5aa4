/* Convolution as a matrix product. A row is an output pixel, and its segments point at the input
 * pixels under the kernel, or at zeros; nothing like im2col is ever written. */
#include "backends/cpu/gemm.h"
#include "ops/neural/convolution/convolution.h"

#include <string.h>

/* With fewer channels than this, a segment is a whole row of the kernel and not one tap. */
enum { FEW_CHANNELS = 32 };

typedef struct state {
    ac_gemm gemm;
    ac_window window;
    bool merges_taps;
    size_t zeros_offset; /* of a segment of zeros, in packed memory */
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_convolution_params *params = call->params;
    const char *reason = ac_convolution_declines(call, AC_CONVOLUTION_GEMM);
    if (reason)
        return reason;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info, *dst = &call->outputs[0].info;
    int64_t groups = ac_or_one(params->groups), channels = src->shape[3] / groups;
    ac_window window = self->window = ac_convolution_window(call);
    self->merges_taps = channels < FEW_CHANNELS && window.size[1] > 1 && window.dilation[1] == 1 &&
                        src->strides[2] == (size_t)channels * sizeof(float);

    int64_t merged = self->merges_taps ? window.size[1] : 1;
    self->gemm = (ac_gemm){
        .batches = groups,
        .rows = ac_info_extent(dst, 0, 3),
        .columns = dst->shape[3] / groups,
        .segments = window.size[0] * window.size[1] / merged,
        .segment_length = channels * merged,
        .patch_length = self->merges_taps ? window.size[0] * channels * merged : 0,
    };
    ac_gemm_plan(call, &self->gemm);
    self->zeros_offset =
        ac_reserve(&call->packed_bytes, (size_t)self->gemm.segment_length * sizeof(float));
    return NULL;
}

ac_gemm_weights ac_convolution_weights(const ac_call *call)
{
    const ac_convolution_params *params = call->params;
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const ac_tensor_info *info = &weights->info;
    return (ac_gemm_weights){
        .data = weights->at.data,
        .batch_stride = (size_t)(info->shape[0] / ac_or_one(params->groups)) * info->strides[0],
        .column_stride = info->strides[0],
        .depth_strides = {info->strides[1], info->strides[2], info->strides[3]},
        .depth_sizes = {info->shape[1], info->shape[2], info->shape[3]},
        .scale = 1,
        .bias = &call->inputs[AC_BIAS],
    };
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_gemm_weights weights = ac_convolution_weights(call);
    ac_gemm_pack(call, &self->gemm, &weights);
    memset(ac_advance(call->packed.data, self->zeros_offset), 0,
           call->packed_bytes - self->zeros_offset);
}

/* A merged segment that crosses the left or right edge is put together in a patch. */
static const float *merged_segment(const char *line, ac_taps columns, int64_t taps,
                                   size_t pixel_bytes, float *patch)
{
    if (columns.first == 0 && columns.end == taps)
        return (const float *)(line + columns.origin * (ptrdiff_t)pixel_bytes);
    memset(patch, 0, (size_t)taps * pixel_bytes);
    if (columns.first < columns.end)
        memcpy(ac_advance(patch, columns.first * pixel_bytes),
               line + (columns.origin + columns.first) * pixel_bytes,
               (size_t)(columns.end - columns.first) * pixel_bytes);
    return patch;
}

static void locate_pixel(const ac_call *call, const ac_gemm_rows *rows, int64_t row,
                         const char *image, ac_taps lines, ac_taps columns)
{
    const state *self = call->state;
    const ac_window *window = &self->window;
    const size_t *strides = call->inputs[AC_SRC].info.strides;
    const float *zeros = ac_advance(call->packed.data, self->zeros_offset);
    const float **pointer = rows->pointers + row;
    for (int64_t y = 0; y < window->size[0]; y++) {
        const char *line = y < lines.first || y >= lines.end
                               ? NULL
                               : image + (lines.origin + y * window->dilation[0]) * strides[1];
        if (self->merges_taps) {
            float *patch = rows->patches + (row * window->size[0] + y) * self->gemm.segment_length;
            *pointer =
                line ? merged_segment(line, columns, window->size[1], strides[2], patch) : zeros;
            pointer += rows->count;
            continue;
        }
        for (int64_t x = 0; x < window->size[1]; x++, pointer += rows->count)
            *pointer =
                !line || x < columns.first || x >= columns.end
                    ? zeros
                    : ac_advance(line, (columns.origin + x * window->dilation[1]) * strides[2]);
    }
}

static void locate(const ac_call *call, const ac_gemm_rows *rows)
{
    const state *self = call->state;
    const ac_operand *src = &call->inputs[AC_SRC];
    int64_t height = call->outputs[0].info.shape[1], width = call->outputs[0].info.shape[2];
    size_t group_offset =
        (size_t)(rows->batch * call->inputs[AC_WEIGHTS].info.shape[3]) * sizeof(float);
    int64_t x = rows->first % width;
    for (int64_t row = 0, line = rows->first / width; row < rows->count; line++, x = 0) {
        const char *image = ac_advance(ac_row(src, line / height), group_offset);
        ac_taps lines = ac_window_taps(&self->window, 0, line % height, src->info.shape[1]);
        for (; x < width && row < rows->count; x++, row++)
            locate_pixel(call, rows, row, image, lines,
                         ac_window_taps(&self->window, 1, x, src->info.shape[2]));
    }
}

static bool is_pointwise(const ac_window *window)
{
    for (int axis = 0; axis < 2; axis++)
        if (window->size[axis] != 1 || window->stride[axis] != 1 || window->before[axis] ||
            window->after[axis])
            return false;
    return true;
}

static ac_gemm_job job_of(const ac_call *call)
{
    const state *self = call->state;
    const ac_convolution_params *params = call->params;
    ac_gemm_job job = {
        .locate = is_pointwise(&self->window) ? NULL : locate,
        .a = ac_matrix_of(&call->inputs[AC_SRC]),
        .addend = ac_matrix_of(&call->inputs[AC_RESIDUAL]),
        .dst = ac_matrix_of(&call->outputs[0]),
        .activation = params->activation,
    };
    job.a.batch_stride = (size_t)self->gemm.segment_length * sizeof(float);
    job.dst.batch_stride = job.addend.batch_stride = (size_t)self->gemm.columns * sizeof(float);
    return job;
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    ac_gemm_job job = job_of(call);
    ac_gemm_run(call, &self->gemm, &job);
    return AC_OK;
}

static void run_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    ac_gemm_job job = job_of(call);
    int64_t width = call->outputs[0].info.shape[2];
    for (int64_t group = 0; group < self->gemm.batches; group++)
        ac_gemm_run_rows(call, &self->gemm, &job, group, begin * width, end * width, scratch);
}

const ac_implementation ac_convolution_gemm_cpu = {
    .name = "gemm",
    .input_strides = AC_STRIDES_MATRIX,
    .output_strides = AC_STRIDES_MATRIX,
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
    .run_rows = run_rows,
    .overwritable_inputs = 1 << AC_RESIDUAL,
};
