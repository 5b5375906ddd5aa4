#include "ops/math/fft/fft_cl.h"

extern const ac_cl_source ac_cl_fft_step;

typedef struct state {
    ac_fft_axes axes;
    ac_fft ffts[2];
    size_t spare_offsets[2];
} state;

/* Over the elements of dst, the start of each one's line in src, and its place in the line. */
static ac_loop loop_of(const ac_tensor_info *dst, const ac_tensor_info *src, int axis)
{
    ac_loop loop = {.rank = dst->rank, .operands = 3};
    for (int each = 0; each < dst->rank; each++) {
        loop.shape[each] = dst->shape[each];
        loop.strides[0][each] = (ptrdiff_t)dst->strides[each];
        loop.strides[1][each] = each == axis ? 0 : (ptrdiff_t)src->strides[each];
        loop.strides[2][each] = each == axis;
    }
    ac_loop_simplify(&loop);
    return loop;
}

ac_status ac_cl_fft(const ac_call *call, ac_cl_fft_chain *chain, const ac_fft *fft, int axis,
                    const ac_operand *dst)
{
    int64_t done = 1;
    do {
        int64_t radix = (int64_t)ac_fft_radix((size_t)(fft->length / done));
        const ac_operand *src = chain->current;
        chain->current =
            dst && done * radix == fft->length ? dst : &chain->spares[src == &chain->spares[0]];
        ac_loop loop = loop_of(&chain->current->info, &src->info, axis);
        ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_fft_step, "fft_step");
        ac_cl_loop(&launch, &loop);
        ac_cl_buffer(&launch, chain->current->at);
        ac_cl_buffer(&launch, src->at);
        ac_cl_buffer(&launch, ac_address_plus(call->packed, fft->roots_offset));
        ac_cl_int4(&launch, radix, done, fft->length / done / radix,
                   fft->length * (int64_t)src->info.strides[axis]);
        ac_cl_int(&launch, src->info.channels == 1);
        ac_cl_int(&launch, chain->inverse);
        launch.item_work = 32 + 8 * radix;
        AC_TRY(ac_cl_run_loop(&launch, &loop, 1));
        done *= radix;
    } while (done < fft->length);
    return AC_OK;
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_tensor_info *dst = &call->outputs[0].info;
    self->axes = ac_fft_axes_of(call);
    for (int i = 0; i < self->axes.count; i++)
        self->ffts[i] = ac_fft_plan(call, dst->shape[self->axes.of[i]]);
    for (int i = 0; i < 2; i++)
        self->spare_offsets[i] = ac_reserve(&call->scratch_bytes, ac_tensor_info_dense_size(dst));
    return ac_info_span(&call->inputs[0].info) > INT32_MAX ? "src is too large for 32 bits" : NULL;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    for (int i = 0; i < self->axes.count; i++)
        ac_fft_pack(call, &self->ffts[i]);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_operand *dst = &call->outputs[0];
    ac_cl_fft_chain chain = {&call->inputs[0], .inverse = self->axes.inverse};
    for (int i = 0; i < 2; i++)
        chain.spares[i] =
            ac_operand_at(ac_info_like(&dst->info), call->scratch, self->spare_offsets[i]);
    for (int i = 0; i < self->axes.count; i++)
        AC_TRY(ac_cl_fft(call, &chain, &self->ffts[i], self->axes.of[i],
                         i == self->axes.count - 1 ? dst : NULL));
    return AC_OK;
}

const ac_implementation ac_fft_cl = {
    .name = "stockham",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(state),
    .plan = plan,
    .pack = pack,
    .run = run,
};
