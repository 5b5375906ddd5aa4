#include "ops/neural/quantized/product.h"

#include <string.h>

typedef struct state {
    ac_quantized_product product;
    ac_gemm_int8 gemm;
    size_t padding_offset; /* of a segment of zero points, in packed memory */
} state;

/* Points at the taps of `count` output pixels, `offset` bytes into the input's pixels. */
static void locate_taps(const ac_call *call, size_t offset, int64_t first, int64_t count,
                        const uint8_t *padding, const uint8_t **pointers)
{
    const ac_quantized_product *product = &((const state *)call->state)->product;
    const ac_window *window = &product->window;
    const size_t *strides = product->src_strides;
    const uint8_t *src = call->inputs[AC_SRC].at.data;
    int64_t height = product->out.size[0], width = product->out.size[1];
    int64_t x = first % width, y = first / width % height, image = first / width / height;
    while (count-- > 0) {
        int64_t top = y * window->stride[0] - window->before[0];
        int64_t left = x * window->stride[1] - window->before[1];
        for (int64_t i = 0, line = top; i < window->size[0]; i++, line += window->dilation[0]) {
            bool has_line = line >= 0 && line < product->in.size[0] && product->channels;
            for (int64_t j = 0, at = left; j < window->size[1]; j++, at += window->dilation[1])
                *pointers++ =
                    has_line && at >= 0 && at < product->in.size[1]
                        ? src + (image * strides[0] + line * strides[1] + at * strides[2] + offset)
                        : padding;
        }
        if (++x < width)
            continue;
        x = 0;
        if (++y == height) {
            y = 0;
            image++;
        }
    }
}

static int64_t taps_of(const ac_quantized_product *product)
{
    return product->window.size[0] * product->window.size[1];
}

static int64_t pixels_of(const ac_quantized_product *product)
{
    return product->out.batch * product->out.size[0] * product->out.size[1];
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_quantized_product *product = &self->product;
    self->product = ac_quantized_product_of(call);
    self->gemm = (ac_gemm_int8){
        .batches = product->groups,
        .rows = pixels_of(product),
        .columns = product->columns,
        .segments = product->channels ? taps_of(product) : 0,
        .segment_length = product->channels,
    };
    ac_gemm_int8_plan(call, &self->gemm, &call->inputs[AC_SRC].info,
                      &call->inputs[AC_WEIGHTS].info);
    self->padding_offset = ac_reserve(&call->packed_bytes, (size_t)product->channels);
    return NULL;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_gemm_int8_pack(call, &self->gemm, ac_quantized_column);
    memset(ac_advance(call->packed.data, self->padding_offset),
           call->inputs[AC_SRC].info.quantization.zero_point, (size_t)self->product.channels);
}

static void locate(const ac_call *call, int64_t group, int64_t first, int64_t count,
                   const uint8_t **pointers)
{
    const state *self = call->state;
    if (self->gemm.segments)
        locate_taps(call, (size_t)(group * self->product.channels), first, count,
                    ac_advance(call->packed.data, self->padding_offset), pointers);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    ac_gemm_int8_job job = {
        .locate = locate,
        .dst = call->outputs[0].at.data,
        .dst_stride = self->product.dst_stride,
        .range = self->product.requantizes ? &self->product.range : NULL,
    };
    ac_gemm_int8_run(call, &self->gemm, &job);
    return AC_OK;
}

const ac_implementation ac_quantized_product_cpu = {
    .name = "gemm_int8",
    .input_strides = AC_STRIDES_MATRIX,
    .output_strides = AC_STRIDES_MATRIX,
    .state_size = sizeof(state),
    .is_quantized = true,
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .plan = plan,
    .pack = pack,
    .run = run,
};

enum { PIXELS_AT_ONCE = 32 };

static int64_t depthwise_width(const ac_quantized_product *product)
{
    return ac_round_up(product->groups, AC_MAX_VECTOR_BYTES);
}

static const char *plan_depthwise(ac_call *call)
{
    ac_quantized_product *product = &((state *)call->state)->product;
    *product = ac_quantized_product_of(call);
    call->packed_bytes = ac_wide_weights_size(product, depthwise_width(product));
    call->thread_scratch_bytes = (size_t)taps_of(product) * PIXELS_AT_ONCE * sizeof(void *);
    return product->is_depthwise ? NULL : "a group has more than one channel";
}

static void pack_depthwise(const ac_call *call)
{
    const ac_quantized_product *product = &((const state *)call->state)->product;
    ac_pack_wide_weights(call, 1, product->groups, depthwise_width(product));
}

static void convolve_pixels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_quantized_product *product = &((const state *)call->state)->product;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    uint8_t flip = src->type == AC_TYPE_QASYMM8 ? 0 : 128;
    ac_depthwise_int8 work = {
        .packed = call->packed.data,
        .channels = (size_t)product->groups,
        .width = (size_t)depthwise_width(product),
        .taps = (size_t)taps_of(product),
        .flip = flip,
        .zero_point = (int16_t)(src->quantization.zero_point + flip),
        .range = product->range,
    };
    ac_depthwise_int8_kernel *kernel = AC_KERNEL(call, ac_depthwise_int8_pixel);
    const uint8_t **pointers = scratch;
    for (int64_t first = begin; first < end; first += PIXELS_AT_ONCE) {
        int64_t count = ac_min(end - first, PIXELS_AT_ONCE);
        locate_taps(call, 0, first, count, NULL, pointers);
        for (int64_t i = 0; i < count; i++)
            kernel(ac_advance(call->outputs[0].at.data, (first + i) * product->dst_stride),
                   pointers + i * work.taps, &work);
    }
}

static ac_status run_depthwise(const ac_call *call)
{
    const ac_quantized_product *product = &((const state *)call->state)->product;
    ac_parallel_for(call, pixels_of(product), product->groups * taps_of(product), convolve_pixels,
                    call);
    return AC_OK;
}

const ac_implementation ac_quantized_depthwise_cpu = {
    .name = "depthwise_int8",
    .input_strides = AC_STRIDES_ROWS,
    .output_strides = AC_STRIDES_MATRIX,
    .state_size = sizeof(state),
    .is_quantized = true,
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .plan = plan_depthwise,
    .pack = pack_depthwise,
    .run = run_depthwise,
};
