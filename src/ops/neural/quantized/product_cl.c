#include "backends/opencl/launch.h"
#include "ops/neural/quantized/product.h"

extern const ac_cl_source ac_cl_quantized_product;

enum { TILE = 4 }; /* pixels, and output channels, of a work-item */

/* The channels of a depthwise convolution lie together, as if they were one group. */
typedef struct state {
    ac_quantized_product product;
    int64_t groups, columns, padded_columns;
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    self->product = ac_quantized_product_of(call);
    self->groups = self->product.is_depthwise ? 1 : self->product.groups;
    self->columns = self->product.out.channels / self->groups;
    self->padded_columns = ac_round_up(self->columns, TILE);
    call->packed_bytes = ac_wide_weights_size(&self->product, self->groups * self->padded_columns);
    size_t largest = ac_info_span(&call->inputs[AC_SRC].info) |
                     ac_info_span(&call->outputs[0].info) | call->packed_bytes;
    return largest > INT32_MAX ? "an operand spans 2 GiB" : NULL;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_pack_wide_weights(call, self->groups, self->columns, self->padded_columns);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_quantized_product *product = &self->product;
    const ac_window *window = &product->window;
    const ac_operand *src = &call->inputs[AC_SRC];
    const size_t *strides = product->src_strides;
    int flip = src->info.type == AC_TYPE_QASYMM8 ? 0 : 128;
    int64_t pixels = product->out.batch * product->out.size[0] * product->out.size[1];

    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_quantized_product, "quantized_product");
    ac_cl_buffer(&launch, src->at);
    ac_cl_buffer(&launch, call->packed);
    ac_cl_buffer(&launch, call->outputs[0].at);
    ac_cl_int4(&launch, product->in.size[0], product->in.size[1], product->out.size[0],
               product->out.size[1]);
    ac_cl_int4(&launch, (int64_t)strides[0], (int64_t)strides[1], (int64_t)strides[2],
               (int64_t)product->dst_stride);
    ac_cl_int4(&launch, window->size[0], window->size[1], window->before[0], window->before[1]);
    ac_cl_int4(&launch, window->stride[0], window->stride[1], window->dilation[0],
               window->dilation[1]);
    ac_cl_int4(&launch, pixels, product->channels, self->columns, product->is_depthwise);
    ac_cl_int4(&launch, product->range.zero_point, product->range.low, product->range.high,
               product->requantizes);
    ac_cl_int(&launch, flip);
    ac_cl_int(&launch, src->info.quantization.zero_point + flip);
    return ac_cl_run(&launch, self->padded_columns / TILE, ac_divide_up(pixels, TILE),
                     self->groups);
}

const ac_implementation ac_quantized_product_cl = {
    .name = "gemm_int8",
    .target = AC_TARGET_OPENCL,
    .input_strides = AC_STRIDES_MATRIX,
    .output_strides = AC_STRIDES_MATRIX,
    .state_size = sizeof(state),
    .is_quantized = true,
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .plan = plan,
    .pack = pack,
    .run = run,
};
