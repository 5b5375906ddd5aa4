#include "backends/opencl/copy.h"
#include "ops/math/fft/fft_cl.h"
#include "ops/math/fft/stft.h"

extern const ac_cl_source ac_cl_stft_frames;

typedef struct state {
    ac_fft fft;
    size_t spare_offsets[2];
} state;

/* dst with all the bins. */
static ac_tensor_info frames_info(const ac_call *call)
{
    ac_tensor_info info = ac_info_like(&call->outputs[0].info);
    info.shape[info.rank - 1] = ac_stft_length(call);
    return info;
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    ac_tensor_info frames = frames_info(call);
    size_t count = (size_t)ac_info_extent(&frames, 0, frames.rank - 1);
    size_t bytes =
        ac_size_multiply(count, ac_size_multiply(ac_stft_length(call), sizeof(ac_complex)));
    if (bytes > INT32_MAX || ac_info_span(&call->inputs[0].info) > INT32_MAX)
        return "the frames are too large for 32 bits";
    self->fft = ac_fft_plan(call, ac_stft_length(call));
    for (int i = 0; i < 2; i++)
        self->spare_offsets[i] = ac_reserve(&call->scratch_bytes, bytes);
    return NULL;
}

static void pack(const ac_call *call)
{
    ac_fft_pack(call, &((const state *)call->state)->fft);
}

static ac_status cut_frames(const ac_call *call, const ac_operand *frames)
{
    const ac_stft_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int last = src->rank - 1;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_stft_frames, "stft_frames");
    ac_cl_buffer(&launch, frames->at);
    ac_cl_buffer(&launch, call->inputs[0].at);
    ac_cl_buffer(&launch, call->inputs[1].at);
    ac_cl_int4(&launch, src->shape[last], params->step, src->channels, 0);
    return ac_cl_run(&launch, frames->info.shape[last + 1], frames->info.shape[last],
                     ac_info_extent(src, 0, last));
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_operand *dst = &call->outputs[0];
    int last = dst->info.rank - 1;
    ac_cl_fft_chain chain = {.current = &chain.spares[0]};
    for (int i = 0; i < 2; i++)
        chain.spares[i] = ac_operand_at(frames_info(call), call->scratch, self->spare_offsets[i]);
    AC_TRY(cut_frames(call, chain.current));
    AC_TRY(ac_cl_fft(call, &chain, &self->fft, last, NULL));
    ac_operand kept = *chain.current;
    kept.info.shape[last] = dst->info.shape[last];
    return ac_cl_copy(call, dst, &kept);
}

const ac_implementation ac_stft_cl = {
    .name = "stockham",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_DENSE, AC_STRIDES_ANY},
    .state_size = sizeof(state),
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
