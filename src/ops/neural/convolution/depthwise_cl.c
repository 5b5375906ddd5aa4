/* The host's side of depthwise.cl. */
#include "backends/cpu/copy.h"
#include "backends/opencl/real.h"
#include "backends/opencl/variants.h"
#include "ops/neural/convolution/convolution_output_cl.h"
#include "ops/neural/convolution/depthwise.h"
#include "ops/neural/convolution/depthwise_walk_cl.h"

#include <string.h>

extern const ac_cl_source ac_cl_depthwise;

/* Packed memory begins with whole vectors of biases. */
static const char *plan(ac_call *call)
{
    ac_cl_depthwise_walk *walk = call->state;
    ac_data_type type = call->outputs[0].info.type;
    *walk = (ac_cl_depthwise_walk){.window = ac_convolution_window(call),
                                   .value_bytes = ac_data_type_size(type)};
    call->packed_bytes = ac_size_multiply(ac_depthwise_row(call), walk->value_bytes);
    if (walk->window.size[0] * walk->window.size[1] > AC_CL_HALF_RUN &&
        ac_cl_computes_halves(call, type))
        return "its sums are too long for half";
    const char *reason = ac_depthwise_declines(call);
    return reason ? reason : ac_cl_depthwise_plan(call, walk);
}

static void pack(const ac_call *call)
{
    const ac_cl_depthwise_walk *walk = call->state;
    const ac_operand *weights = &call->inputs[AC_WEIGHTS], *bias = &call->inputs[AC_BIAS];
    ac_address packed = {.data = memset(call->packed.data, 0, call->packed_bytes)};
    if (bias->present) {
        ac_operand biases = ac_operand_at(ac_info_like(&bias->info), packed, 0);
        ac_cpu_copy(call, &biases, bias);
    }
    const size_t *strides = weights->info.strides;
    for (int64_t channel = 0; channel < weights->info.shape[0]; channel++)
        for (int64_t y = 0; y < walk->window.size[0]; y++)
            for (int64_t x = 0; x < walk->window.size[1]; x++)
                memcpy(ac_cl_depthwise_weight(call, walk, channel, y, x),
                       (uint8_t *)ac_row(weights, channel) + y * strides[1] + x * strides[2],
                       walk->value_bytes);
}

static int lanes_of(const ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    int lanes = ac_cl_computes_halves(call, src->type) ? 8 : 4;
    while (lanes > 1 && (src->shape[3] % lanes || src->shape[3] != call->outputs[0].info.shape[3]))
        lanes /= 2;
    return lanes;
}

static ac_status run(const ac_call *call)
{
    const ac_convolution_params *params = call->params;
    const ac_tensor_info *dst = &call->outputs[0].info;
    int lanes = lanes_of(call);

    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_depthwise, "depthwise");
    ac_cl_define_real(&launch, dst->type);
    ac_cl_define(&launch, "LANES=%d", lanes);
    ac_cl_pass_depthwise(&launch, call->state);
    ac_cl_pass_destination(&launch, call->packed, params->activation, lanes);
    ac_cl_constant(&launch, "IS_SRC_ALIGNED",
                   ac_cl_has_whole_vectors(call, &call->inputs[AC_SRC], lanes));
    return ac_cl_run_depthwise(&launch, call->state, lanes);
}

const ac_implementation ac_convolution_depthwise_cl = {
    .name = "depthwise",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .f16 = AC_F16_TOO,
    .state_size = sizeof(ac_cl_depthwise_walk),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
