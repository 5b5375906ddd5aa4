/* Each lane of a vector has a frame of its own, which it reads where it lies in the signal. */
#include "ops/math/fft/stft.h"

static const char *plan(ac_call *call)
{
    ac_fft *fft = call->state;
    *fft = ac_fft_plan(call, ac_stft_length(call));
    call->thread_scratch_bytes = ac_size_multiply(fft->length, 4 * (size_t)AC_MAX_VECTOR_BYTES);
    return NULL;
}

static void pack(const ac_call *call)
{
    ac_fft_pack(call, call->state);
}

static void transform_frames(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_stft_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info, *dst = &call->outputs[0].info;
    const ac_fft *fft = call->state;
    int64_t samples = src->shape[src->rank - 1];
    int64_t frames = dst->shape[dst->rank - 2], bins = dst->shape[dst->rank - 1];
    int64_t batches = ac_divide_up(frames, AC_FFT_MOST_LINES);
    ptrdiff_t channels = src->channels;
    for (int64_t item = begin; item < end; item++) {
        int64_t signal = item / batches, first = item % batches * AC_FFT_MOST_LINES;
        float *from = call->inputs[0].at.data, *to = call->outputs[0].at.data;
        AC_KERNEL(call, ac_fft_f32)(&(ac_fft_batch){
            .fft = fft,
            .packed = call->packed.data,
            .scratch = scratch,
            .lines = (size_t)ac_min(AC_FFT_MOST_LINES, frames - first),
            .src = {from + (signal * samples + first * params->step) * channels, channels,
                    frames > 1 ? params->step * channels : 0},
            .dst = {to + (signal * frames + first) * bins * 2, 2, (ptrdiff_t)bins * 2},
            .window = call->inputs[1].present ? call->inputs[1].at.data : NULL,
            .dropped = fft->length - bins,
            .is_real = channels == 1,
        });
    }
}

static ac_status run(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    int64_t batches = ac_divide_up(dst->shape[dst->rank - 2], AC_FFT_MOST_LINES);
    ac_parallel_for(call, ac_info_extent(dst, 0, dst->rank - 2) * batches,
                    ac_stft_length(call) * 32 * AC_FFT_MOST_LINES, transform_frames, call);
    return AC_OK;
}

const ac_implementation ac_stft_cpu = {
    .name = "stockham",
    .state_size = sizeof(ac_fft),
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
