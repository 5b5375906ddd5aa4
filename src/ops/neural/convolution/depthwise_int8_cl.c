/* The host's side of depthwise_int8.cl. */
#include "backends/opencl/variants.h"
#include "ops/neural/convolution/depthwise_walk_cl.h"
#include "ops/neural/gemm/quantized_output_cl.h"

#include <string.h>

extern const ac_cl_source ac_cl_depthwise_int8;

enum { LANES = 4, MOST_TAPS = 256 /* 255 x 255 x this is exact in a float */ };

typedef struct state {
    ac_quantized_product product;
    bool is_coarse;
    ac_cl_depthwise_walk walk;
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_quantized_product *product = &self->product;
    self->product = ac_quantized_product_of(call);
    int64_t taps = product->window.size[0] * product->window.size[1];
    if (!product->is_depthwise)
        return "it needs a group for each input and output channel";
    if (taps > MOST_TAPS)
        return "its sums are too long for a float";
    self->walk = (ac_cl_depthwise_walk){.window = product->window, .value_bytes = sizeof(float)};
    call->packed_bytes =
        ac_size_multiply(ac_divide_up(product->groups, LANES), sizeof(ac_cl_quad_scaling));
    self->is_coarse = ac_cl_has_coarse_scales(call, product);
    const char *reason = ac_cl_depthwise_plan(call, &self->walk);
    return reason ? reason : ac_cl_check_quantized_product(call, product);
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_int8_code code = ac_int8_code_of(&call->inputs[AC_WEIGHTS].info, true);
    int32_t zero_point = call->inputs[AC_SRC].info.quantization.zero_point;
    ac_cl_quad_scaling *scalings = memset(call->packed.data, 0, call->packed_bytes);
    for (int64_t channel = 0; channel < self->product.groups; channel++) {
        ac_int8_column column = ac_quantized_column(call, &self->product.output, channel);
        int64_t sum = 0;
        for (int64_t y = 0; y < column.sizes[0]; y++) {
            for (int64_t x = 0; x < column.sizes[1]; x++) {
                uint8_t byte = column.data[y * column.strides[0] + x * column.strides[1]];
                int weight = (byte ^ code.flip) - code.zero_point;
                *(float *)ac_cl_depthwise_weight(call, &self->walk, channel, y, x) = (float)weight;
                sum += weight;
            }
        }
        ac_cl_quad_scaling *scaling = &scalings[channel / LANES];
        scaling->biases[channel % LANES] = (int32_t)(column.bias - sum * zero_point);
        scaling->multipliers[channel % LANES] = column.multiplier;
    }
    memset(ac_advance(scalings, (ptrdiff_t)self->walk.padding_offset), zero_point, LANES);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_quantized_product *product = &self->product;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_depthwise_int8, "quantized_depthwise");
    ac_cl_pass_depthwise(&launch, &self->walk);
    ac_cl_pass_quantized_output(&launch, product, product->groups, self->is_coarse);
    ac_cl_int(&launch, product->out.size[1]);
    ac_cl_constant(&launch, "IS_SRC_SIGNED",
                   call->inputs[AC_SRC].info.type == AC_TYPE_QASYMM8_SIGNED);
    ac_cl_constant(&launch, "IS_SRC_ALIGNED",
                   ac_cl_has_whole_vectors(call, &call->inputs[AC_SRC], LANES));
    return ac_cl_run_depthwise(&launch, &self->walk, LANES);
}

const ac_implementation ac_quantized_depthwise_cl = {
    .name = "depthwise_int8",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .state_size = sizeof(state),
    .is_quantized = true,
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
