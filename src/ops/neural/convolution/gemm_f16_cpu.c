/* Convolution as a matrix product in half arithmetic, with a row for each output pixel. */
#include "backends/cpu/gemm_f16.h"
#include "ops/neural/convolution/depthwise.h"

#include <string.h>

/* With fewer channels than this, a segment is a whole row of the kernel and not one tap. */
enum { FEW_CHANNELS = 32, HALF = sizeof(uint16_t) };

typedef struct state {
    ac_gemm_f16 gemm;
    ac_window window;
    int64_t merged;      /* taps in a segment */
    size_t zeros_offset; /* of a segment of zeros, in packed memory */
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_convolution_params *params = call->params;
    const char *reason = ac_f16_declines(call);
    reason = reason ? reason : ac_convolution_declines(call, AC_CONVOLUTION_GEMM);
    if (reason || !ac_depthwise_declines(call))
        return reason ? reason : "one channel in a group would leave its vectors empty";

    const ac_tensor_info *src = &call->inputs[AC_SRC].info, *dst = &call->outputs[0].info;
    const int64_t *kernel = call->inputs[AC_WEIGHTS].info.shape, groups = ac_or_one(params->groups);
    self->window = ac_convolution_window(call);
    bool merges = kernel[3] < FEW_CHANNELS && self->window.dilation[1] == 1 &&
                  src->strides[2] == (size_t)kernel[3] * HALF;
    self->merged = merges ? kernel[2] : 1;
    self->gemm = (ac_gemm_f16){
        .batches = groups,
        .rows = ac_info_extent(dst, 0, 3),
        .columns = kernel[0] / groups,
        .segments = kernel[1] * kernel[2] / self->merged,
        .segment_length = kernel[3] * self->merged,
        .patch_length = self->merged > 1 ? kernel[1] * kernel[2] * kernel[3] : 0,
    };
    call->packed_bytes = ac_gemm_f16_plan(call, &self->gemm);
    self->zeros_offset = ac_reserve(&call->packed_bytes, (size_t)self->gemm.segment_length * HALF);
    return NULL;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_gemm_weights weights = ac_convolution_weights(call);
    ac_gemm_f16_pack(call, &self->gemm, call->packed.data, &weights);
    memset(ac_advance(call->packed.data, self->zeros_offset), 0,
           call->packed_bytes - self->zeros_offset);
}

/* Points `count` rows at one segment each, along a line of the input, from column `left` on. A
 * segment that is partly in the padding is put together in its row's patch. */
static void locate_along(const ac_call *call, const char *line, int64_t left, int64_t count,
                         const uint16_t **pointers, uint16_t *patches)
{
    const state *self = call->state;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    const uint16_t *zeros = ac_advance(call->packed.data, self->zeros_offset);
    const int64_t width = line ? src->shape[2] : 0, taps = self->merged;
    const int64_t pixel = (int64_t)src->strides[2], stride = self->window.stride[1];
    for (int64_t i = 0; i < count; i++, left += stride) {
        if (left >= 0 && left + taps <= width) {
            pointers[i] = ac_advance(line, left * pixel);
            continue;
        }
        int64_t first = ac_max(left, 0), end = ac_min(left + taps, width);
        pointers[i] = zeros;
        if (line && first < end) {
            uint16_t *patch = patches + i * self->gemm.patch_length;
            pointers[i] = memset(patch, 0, (size_t)(taps * pixel));
            memcpy(ac_advance(patch, (first - left) * pixel), line + first * pixel,
                   (size_t)((end - first) * pixel));
        }
    }
}

static void locate(const ac_call *call, const ac_gemm_f16_rows *rows)
{
    const state *self = call->state;
    const ac_window *window = &self->window;
    const ac_operand *src = &call->inputs[AC_SRC];
    int64_t height = call->outputs[0].info.shape[1], width = call->outputs[0].info.shape[2];
    int64_t group_offset = rows->batch * call->inputs[AC_WEIGHTS].info.shape[3] * HALF;
    for (int64_t row = 0, count; row < rows->count; row += count) {
        int64_t line = (rows->first + row) / width, x = (rows->first + row) % width, segment = 0;
        count = ac_min(width - x, rows->count - row);
        for (int64_t tap_y = 0; tap_y < window->size[0]; tap_y++) {
            int64_t y =
                line % height * window->stride[0] - window->before[0] + tap_y * window->dilation[0];
            const char *pixels = y >= 0 && y < src->info.shape[1]
                                     ? ac_advance(ac_row(src, line / height),
                                                  y * src->info.strides[1] + group_offset)
                                     : NULL;
            for (int64_t tap_x = 0; tap_x < window->size[1]; tap_x += self->merged, segment++)
                locate_along(call, pixels,
                             x * window->stride[1] - window->before[1] +
                                 tap_x * window->dilation[1],
                             count, rows->pointers + segment * rows->count + row,
                             rows->patches + row * self->gemm.patch_length +
                                 (self->merged > 1 ? segment * self->gemm.segment_length : 0));
        }
    }
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_convolution_params *params = call->params;
    ac_gemm_f16_job job = {
        .locate = locate,
        .addend = ac_matrix_of(&call->inputs[AC_RESIDUAL]),
        .dst = ac_matrix_of(&call->outputs[0]),
        .panels = call->packed.data,
        .activation = params->activation,
    };
    job.dst.batch_stride = job.addend.batch_stride = (size_t)self->gemm.columns * HALF;
    ac_gemm_f16_run_job(call, &self->gemm, &job);
    return AC_OK;
}

const ac_implementation ac_convolution_gemm_f16_cpu = {
    .name = "f16_gemm",
    .input_strides = AC_STRIDES_MATRIX,
    .output_strides = AC_STRIDES_MATRIX,
    .f16 = AC_F16_ONLY,
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
