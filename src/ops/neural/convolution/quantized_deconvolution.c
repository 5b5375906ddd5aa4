/* The output pixels that lie a stride apart are a phase, and each phase is a plain convolution of
 * the input with some of the taps. One convolution makes all phases as its channels, and copies
 * then interleave them. */
#include "ops/neural/convolution/convolution.h"
#include "ops/neural/quantization/quantization.h"
#include "ops/tensor/move.h"
#include "runtime/inner_call.h"

#include <string.h>

enum { MAX_PHASES = 1 << 12, MAX_DEPTH = 32768, OPERANDS = AC_RESIDUAL + 2, PHASES = OPERANDS - 1 };

typedef struct state {
    ac_inner_call convolution;
    ac_convolution_params params;
    ac_tensor_info weights, phases;
    size_t weights_offset, scales_offset, bias_offset; /* in packed memory */
    size_t phases_offset;                              /* in scratch memory */
} state;

/* The convolution's dilation, and its taps. */
static int64_t spacing_of(const ac_window *window, int axis)
{
    int64_t stride = window->stride[axis], dilation = window->dilation[axis];
    return dilation % stride == 0 ? dilation / stride : 1;
}

static int64_t taps_of(const ac_window *window, int axis)
{
    return (ac_window_reach(window, axis) - 1) / window->stride[axis] / spacing_of(window, axis) +
           1;
}

ac_status ac_check_quantized_deconvolution(const ac_call *call)
{
    const ac_deconvolution_params *params = call->params;
    int axis = call->inputs[AC_WEIGHTS].info.layout == AC_LAYOUT_NCHW ? 1 : 3;
    AC_TRY(ac_expect_quantized(call, AC_SRC, AC_ASYMMETRIC8_TYPES, AC_NO_AXIS));
    AC_TRY(ac_expect_quantized(call, AC_WEIGHTS, AC_QUANTIZED8_TYPES, axis));
    AC_TRY(ac_expect_requantized(&call->outputs[0].info, AC_ASYMMETRIC8_TYPES, params->activation));
    ac_window window = ac_deconvolution_window(call);
    if (window.stride[0] * window.stride[1] > MAX_PHASES)
        return AC_UNSUPPORTED("the product of the strides is above %d", MAX_PHASES);
    int64_t channels = call->inputs[AC_WEIGHTS].info.shape[0] / ac_or_one(params->groups);
    int64_t depth =
        ac_extent_multiply(ac_extent_multiply(taps_of(&window, 0), taps_of(&window, 1)), channels);
    if (depth > MAX_DEPTH)
        return AC_UNSUPPORTED("a sum of %" PRId64 " products may overflow S32; the limit is %d",
                              depth, MAX_DEPTH);
    return AC_OK;
}

static ac_call request_for(const ac_call *call, ac_operand *operands)
{
    const state *self = call->state;
    ac_address packed = {.data = call->packed.data};
    ac_tensor_info bias = ac_array_info(AC_TYPE_S32, AC_LIST(self->weights.shape[0]));
    operands[AC_SRC] = call->inputs[AC_SRC];
    operands[AC_WEIGHTS] =
        ac_operand_at(self->weights, ac_address_plus(packed, self->weights_offset), 0);
    operands[AC_BIAS] = ac_operand_at(bias, ac_address_plus(packed, self->bias_offset), 0);
    operands[AC_RESIDUAL] = (ac_operand){0};
    operands[PHASES] =
        ac_operand_at(self->phases, ac_address_plus(call->scratch, self->phases_offset), 0);
    return (ac_call){.op = &ac_op_convolution,
                     .params = &self->params,
                     .inputs = operands,
                     .outputs = &operands[PHASES],
                     .input_count = PHASES,
                     .output_count = 1};
}

static const char *plan(ac_call *call)
{
    const ac_deconvolution_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info, *dst = &call->outputs[0].info;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    state *self = call->state;
    ac_window window = ac_deconvolution_window(call);
    int64_t size[2], channels = dst->shape[3] * window.stride[0] * window.stride[1];
    int before[2], after[2];
    for (int axis = 0; axis < 2; axis++) {
        int64_t reach = (taps_of(&window, axis) - 1) * spacing_of(&window, axis);
        size[axis] =
            ac_max(src->shape[1 + axis],
                   ac_divide_up(dst->shape[1 + axis] + window.before[axis], window.stride[axis]));
        if (ac_max(reach, size[axis]) > AC_MAX_PARAMETER)
            return "it spreads over 2^30 pixels";
        before[axis] = (int)reach;
        after[axis] = (int)(size[axis] - src->shape[1 + axis]);
        self->params.dilation[axis] = (int)spacing_of(&window, axis);
    }
    self->params.padding = (ac_padding){before[0], before[1], after[0], after[1]};
    self->params.groups = params->groups;
    self->params.activation = params->activation;
    self->phases = ac_info_reshaped(dst, AC_LIST(dst->shape[0], size[0], size[1], channels));
    self->weights =
        ac_array_info(weights->type == AC_TYPE_QSYMM8_PER_CHANNEL ? AC_TYPE_QSYMM8 : weights->type,
                      AC_LIST(channels, taps_of(&window, 0), taps_of(&window, 1),
                              src->shape[3] / ac_or_one(params->groups)));
    self->weights.quantization =
        (ac_quantization){.scale = 1, .zero_point = weights->quantization.zero_point};
    if (ac_tensor_info_validate(&self->phases) != AC_OK ||
        ac_tensor_info_validate(&self->weights) != AC_OK || channels > INT32_MAX)
        return "its phases are too large";

    self->weights_offset =
        ac_reserve(&call->packed_bytes, ac_tensor_info_dense_size(&self->weights));
    self->scales_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(sizeof(float), (uint64_t)channels));
    self->bias_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(sizeof(int32_t), (uint64_t)channels));
    self->phases_offset =
        ac_reserve(&call->scratch_bytes, ac_tensor_info_dense_size(&self->phases));
    ac_operand operands[OPERANDS];
    return ac_inner_plan(call, &self->convolution, request_for(call, operands), false);
}

/* Moves one tap, of all of a group's channels, to its phase. The convolution's channels are in the
 * order of group, phase and output channel. */
static void place_tap(const ac_call *call, const ac_operand *phased, int64_t group,
                      const int64_t *tap)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    ac_window window = ac_deconvolution_window(call);
    int64_t inputs = phased->info.shape[3], outputs = weights->info.shape[3], phase = group;
    const uint8_t *from = ac_row(weights, group * inputs);
    size_t offset = 0;
    for (int axis = 0; axis < 2; axis++) {
        int64_t distance = tap[axis] * window.dilation[axis], stride = window.stride[axis];
        int64_t back = distance / stride / spacing_of(&window, axis);
        phase = phase * stride + distance % stride;
        from += tap[axis] * weights->info.strides[1 + axis];
        offset +=
            (size_t)(phased->info.shape[1 + axis] - 1 - back) * phased->info.strides[1 + axis];
    }
    for (int64_t i = 0; i < outputs; i++)
        ac_copy_row(ac_advance(ac_row(phased, phase * outputs + i), (ptrdiff_t)offset), 1,
                    from + i * weights->info.strides[3], ac_stride(weights, 0), (size_t)inputs, 1);
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    const ac_operand *bias = &call->inputs[AC_BIAS];
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    ac_operand operands[OPERANDS], *phased = &operands[AC_WEIGHTS];
    ac_call request = request_for(call, operands);
    int64_t groups = ac_or_one(self->params.groups), channels = phased->info.shape[0];
    int64_t outputs = weights->shape[3];

    memset(phased->at.data, weights->quantization.zero_point,
           ac_tensor_info_dense_size(&phased->info));
    for (int64_t group = 0; group < groups; group++)
        for (int64_t y = 0; y < weights->shape[1]; y++)
            for (int64_t x = 0; x < weights->shape[2]; x++)
                place_tap(call, phased, group, (int64_t[]){y, x});

    float *scales = ac_advance(call->packed.data, (ptrdiff_t)self->scales_offset);
    int32_t *biases = operands[AC_BIAS].at.data;
    for (int64_t i = 0; i < channels; i++) {
        int64_t channel = i / (channels / groups) * outputs + i % outputs;
        scales[i] = ac_scale_at(weights, i % outputs);
        biases[i] = bias->present ? *(const int32_t *)ac_row(bias, channel) : 0;
    }
    phased->info.quantization.scales = scales;
    phased->info.quantization.scale_count = (int)channels;
    ac_inner_pack(call, &self->convolution, request);
}

static ac_status copy_phase(const ac_call *call, const ac_operand *phases, const int64_t *phase)
{
    const ac_operand *dst = &call->outputs[0];
    ac_window window = ac_deconvolution_window(call);
    int64_t outputs = call->inputs[AC_WEIGHTS].info.shape[3];
    ac_move move = ac_move_begin(dst, phases);
    move.src_offset = (ptrdiff_t)((phase[0] * window.stride[1] + phase[1]) * outputs);
    ac_move_axis(&move, dst->info.shape[0], ac_stride(dst, 0), ac_stride(phases, 0));
    for (int axis = 0; axis < 2; axis++) {
        int64_t stride = window.stride[axis], cut = window.before[axis];
        int64_t first = (cut - phase[axis] + stride - 1) / stride;
        int64_t position = first * stride + phase[axis] - cut;
        if (position >= dst->info.shape[1 + axis])
            return AC_OK;
        move.src_offset += (ptrdiff_t)first * ac_stride(phases, 1 + axis);
        move.dst_offset += (ptrdiff_t)position * ac_stride(dst, 1 + axis);
        ac_move_axis(&move, ac_divide_up(dst->info.shape[1 + axis] - position, stride),
                     (ptrdiff_t)stride * ac_stride(dst, 1 + axis), ac_stride(phases, 1 + axis));
    }
    ac_move_axis(&move, dst->info.shape[3] / outputs, (ptrdiff_t)outputs * ac_stride(dst, 3),
                 (ptrdiff_t)(window.stride[0] * window.stride[1] * outputs));
    ac_move_axis(&move, outputs, ac_stride(dst, 3), 1);
    return ac_move_run(call, move);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    ac_operand operands[OPERANDS];
    AC_TRY(ac_inner_run(call, &self->convolution, request_for(call, operands)));
    ac_window window = ac_deconvolution_window(call);
    for (int64_t y = 0; y < window.stride[0]; y++)
        for (int64_t x = 0; x < window.stride[1]; x++)
            AC_TRY(copy_phase(call, &operands[PHASES], (int64_t[]){y, x}));
    return AC_OK;
}

#define PHASES_ON(device)                                                                          \
    {                                                                                              \
        .name = "phases",                                                                          \
        .target = (device),                                                                        \
        .strides.outputs = AC_STRIDES_ANY,                                                         \
        .state_size = sizeof(state),                                                               \
        .is_quantized = true,                                                                      \
        .packed_inputs = AC_WEIGHTS_AND_BIAS,                                                      \
        .packs_only_weights = true,                                                                \
        .plan = plan,                                                                              \
        .pack = pack,                                                                              \
        .run = run,                                                                                \
    }

const ac_implementation ac_quantized_deconvolution_cpu = PHASES_ON(AC_TARGET_CPU);
const ac_implementation ac_quantized_deconvolution_cl = PHASES_ON(AC_TARGET_OPENCL);
