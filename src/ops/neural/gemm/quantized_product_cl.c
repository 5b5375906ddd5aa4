#include "backends/opencl/launch.h"
#include "ops/neural/gemm/quantized_product.h"

#include <string.h>

extern const ac_cl_source ac_cl_quantized_product;

enum { PIXELS = 4, COLUMNS = 8, DEPTHWISE_COLUMNS = 4, PANEL = 32 }; /* as in the kernels */

/* Packed memory has [width] biases, [width] multipliers, the panels, and the padding. In the width,
 * each group's columns are padded to whole tiles. Depthwise channels lie together, as one group. */
typedef struct state {
    ac_quantized_product product;
    ac_int8_code src;
    int64_t groups, columns, padded_columns, width, depth;
    size_t padding_offset;
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_quantized_product *product = &self->product;
    self->product = ac_quantized_product_of(call);
    if (product->output.adds)
        return "it adds no residual";
    self->src = ac_int8_code_of(&call->inputs[AC_SRC].info, true);
    self->groups = product->is_depthwise ? 1 : product->groups;
    self->columns = product->out.channels / self->groups;
    self->padded_columns = ac_round_up(self->columns, COLUMNS);
    self->width = ac_round_up(self->groups * self->padded_columns, PANEL);
    self->depth = product->window.size[0] * product->window.size[1] * product->channels;
    call->packed_bytes = ac_size_multiply(self->width, sizeof(int32_t) + sizeof(float) +
                                                           self->depth * sizeof(int16_t));
    self->padding_offset =
        ac_reserve(&call->packed_bytes, (size_t)ac_max(product->channels, DEPTHWISE_COLUMNS));
    size_t largest = ac_info_span(&call->inputs[AC_SRC].info) |
                     ac_info_span(&call->outputs[0].info) | call->packed_bytes;
    return largest > INT32_MAX ? "an operand spans 2 GiB" : NULL;
}

/* Returns the sum of what it stores. */
static int64_t widen_column(int16_t *to, ac_int8_column column, ac_int8_code code)
{
    int64_t sum = 0;
    for (int64_t y = 0; y < column.sizes[0]; y++) {
        for (int64_t x = 0; x < column.sizes[1]; x++) {
            const uint8_t *from = column.data + y * column.strides[0] + x * column.strides[1];
            for (int64_t i = 0; i < column.sizes[2]; i++, to += PANEL) {
                *to = (int16_t)((from[i * column.strides[2]] ^ code.flip) - code.zero_point);
                sum += *to;
            }
        }
    }
    return sum;
}

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const state *self = call->state;
    ac_int8_code code = ac_int8_code_of(&call->inputs[AC_WEIGHTS].info, true);
    int32_t *biases = call->packed.data;
    float *multipliers = (float *)(biases + self->width);
    for (int64_t place = begin * PANEL; place < end * PANEL; place++) {
        int16_t *panel =
            (int16_t *)(multipliers + self->width) + place / PANEL * self->depth * PANEL;
        if (place % PANEL == 0)
            memset(panel, 0, (size_t)self->depth * PANEL * sizeof *panel);
        int64_t group = place / self->padded_columns, index = place % self->padded_columns;
        ac_int8_column column = {.multiplier = 1};
        if (group < self->groups && index < self->columns)
            column =
                ac_quantized_column(call, &self->product.output, group * self->columns + index);
        int64_t sum = widen_column(panel + place % PANEL, column, code);
        biases[place] = (int32_t)(column.bias - sum * self->src.zero_point);
        multipliers[place] = column.multiplier;
    }
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_parallel_for(call, self->width / PANEL, self->depth * PANEL * 8, pack_panels, call);
    memset(ac_advance(call->packed.data, self->padding_offset),
           call->inputs[AC_SRC].info.quantization.zero_point,
           call->packed_bytes - self->padding_offset);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_quantized_product *product = &self->product;
    const ac_window *window = &product->window;
    const size_t *strides = product->src_strides;
    int64_t lines = product->out.batch * product->out.size[0], width = product->out.size[1];

    ac_cl_launch launch =
        ac_cl_kernel(call, &ac_cl_quantized_product,
                     product->is_depthwise ? "quantized_depthwise" : "quantized_product");
    ac_cl_buffer(&launch, call->inputs[AC_SRC].at);
    ac_cl_buffer(&launch, call->packed);
    ac_cl_buffer(&launch, ac_address_plus(call->packed, (ptrdiff_t)self->padding_offset));
    ac_cl_buffer(&launch, call->outputs[0].at);
    ac_cl_int4(&launch, product->in.size[0], product->in.size[1], product->out.size[0], width);
    ac_cl_int4(&launch, (int64_t)strides[0], (int64_t)strides[1], (int64_t)strides[2],
               (int64_t)product->dst_stride);
    ac_cl_int4(&launch, window->size[0], window->size[1], window->before[0], window->before[1]);
    ac_cl_int4(&launch, window->stride[0], window->stride[1], window->dilation[0],
               window->dilation[1]);
    ac_cl_int4(&launch, lines * width, product->channels, self->columns, self->width);
    ac_cl_int4(&launch, product->output.range.zero_point, product->output.range.low,
               product->output.range.high, (product->output.scale != 0));
    ac_cl_int(&launch, self->src.flip);
    if (product->is_depthwise)
        return ac_cl_run(&launch, ac_divide_up(self->columns, DEPTHWISE_COLUMNS),
                         ac_divide_up(width, PIXELS), lines);
    return ac_cl_run(&launch, self->padded_columns / COLUMNS, ac_divide_up(lines * width, PIXELS),
                     self->groups);
}

const ac_implementation ac_quantized_product_cl = {
    .name = "gemm_int8",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .state_size = sizeof(state),
    .is_quantized = true,
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .plan = plan,
    .pack = pack,
    .run = run,
};
