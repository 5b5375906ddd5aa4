/* The host's side of quantized_product.cl. */
#include "backends/opencl/dot_product.h"
#include "backends/opencl/gemm.h"
#include "ops/neural/gemm/quantized_output_cl.h"
#include "ops/neural/window_cl.h"

#include <string.h>

extern const ac_cl_source ac_cl_quantized_product;

enum { ROWS = 4, COLUMNS = 4, WORD = 4, PANEL = 16, PANEL_ROW_BYTES = PANEL * WORD };

/* Packed memory has the scalings, a pixel of padding, and the panels. Each group's columns are
 * padded to whole tiles, and each tap's channels to whole words. */
typedef struct state {
    ac_quantized_product product;
    bool is_coarse;
    bool is_src_signed, are_weights_signed;
    ac_int8_code weights;
    int64_t group_columns, panels, tap_words, panel_bytes;
    size_t panels_offset, padding_offset;
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_quantized_product *product = &self->product;
    self->product = ac_quantized_product_of(call);
    self->is_src_signed = call->inputs[AC_SRC].info.type == AC_TYPE_QASYMM8_SIGNED;
    self->are_weights_signed = ac_cl_dot_takes_signed_b(call, self->is_src_signed);
    self->weights = ac_int8_code_of(&call->inputs[AC_WEIGHTS].info, !self->are_weights_signed);
    self->group_columns = ac_round_up(product->columns, COLUMNS);
    self->panels = ac_divide_up(product->groups * self->group_columns, PANEL);
    self->tap_words = ac_divide_up(product->channels, WORD);
    self->panel_bytes =
        product->window.size[0] * product->window.size[1] * self->tap_words * PANEL_ROW_BYTES;
    call->packed_bytes = ac_size_multiply(self->panels, sizeof(ac_cl_quad_scaling[PANEL / 4]));
    self->padding_offset = ac_reserve(&call->packed_bytes, (size_t)product->channels + 1);
    self->panels_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(self->panels, self->panel_bytes));
    self->is_coarse = ac_cl_has_coarse_scales(call, product);
    return ac_cl_check_quantized_product(call, product);
}

/* Returns the sum of the column's weights, less their zero points. */
static int64_t pack_column(const state *self, uint8_t *to, ac_int8_column column)
{
    int64_t sum = 0, channel = 0, channels = self->product.channels;
    for (int64_t y = 0; y < column.sizes[0]; y++) {
        for (int64_t x = 0; x < column.sizes[1]; x++) {
            const uint8_t *from = column.data + y * column.strides[0] + x * column.strides[1];
            for (int64_t i = 0; i < column.sizes[2]; i++) {
                uint8_t byte = from[i * column.strides[2]] ^ self->weights.flip;
                to[channel / WORD * PANEL_ROW_BYTES + channel % WORD] = byte;
                sum += (self->are_weights_signed ? (int8_t)byte : byte) - self->weights.zero_point;
                if (++channel == channels) {
                    channel = 0;
                    to += self->tap_words * PANEL_ROW_BYTES;
                }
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
    const ac_quantized_product *product = &self->product;
    int32_t src_zero_point = call->inputs[AC_SRC].info.quantization.zero_point;
    uint8_t *panels = ac_advance(call->packed.data, (ptrdiff_t)self->panels_offset);
    memset(panels + begin * self->panel_bytes, 0, (size_t)((end - begin) * self->panel_bytes));
    for (int64_t place = begin * PANEL; place < end * PANEL; place++) {
        int64_t group = place / self->group_columns, index = place % self->group_columns;
        ac_int8_column column = {.multiplier = 1};
        if (group < product->groups && index < product->columns)
            column = ac_quantized_column(call, &product->output, group * product->columns + index);
        int64_t sum = pack_column(
            self, panels + place / PANEL * self->panel_bytes + place % PANEL * WORD, column);
        ac_cl_quad_scaling *scaling = (ac_cl_quad_scaling *)call->packed.data + place / 4;
        scaling->biases[place % 4] = (int32_t)(column.bias - sum * src_zero_point);
        scaling->multipliers[place % 4] = column.multiplier;
    }
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_parallel_for(call, self->panels, self->panel_bytes * 8, pack_panels, call);
    memset(ac_advance(call->packed.data, (ptrdiff_t)self->padding_offset),
           call->inputs[AC_SRC].info.quantization.zero_point,
           self->panels_offset - self->padding_offset);
}

static bool is_src_aligned(const ac_call *call, size_t pixel_stride, int bytes)
{
    const state *self = call->state;
    return ac_cl_is_aligned(call, call->inputs[AC_SRC].at,
                            pixel_stride | (size_t)self->product.channels, (size_t)bytes);
}

/* Taps leave fewer registers for the input, and without a dot product its bytes are unpacked. */
static int step_of(const ac_call *call, const ac_cl_patches *patches, size_t pixel_stride)
{
    int step = ac_cl_device_of(call)->dot == AC_CL_NO_DOT ? WORD : ac_cl_has_taps(patches) ? 8 : 16;
    while (step > WORD && !is_src_aligned(call, pixel_stride, step))
        step /= 2;
    return step;
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_quantized_product *product = &self->product;
    ac_cl_patches patches = ac_cl_patches_of(&product->window, product->in.size, product->out.size);
    int64_t rows = product->out.batch * product->out.size[0] * product->out.size[1];
    size_t pixel_stride = ac_cl_matrix_of(&call->inputs[AC_SRC]).row_stride;

    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_quantized_product, "quantized_product");
    ac_cl_define_dot(&launch, self->is_src_signed);
    ac_cl_buffer(&launch, call->inputs[AC_SRC].at);
    ac_cl_buffer(&launch, ac_address_plus(call->packed, (ptrdiff_t)self->padding_offset));
    ac_cl_int(&launch, (int64_t)(self->panels_offset - self->padding_offset));
    ac_cl_int4(&launch, rows, product->channels, product->columns, self->panel_bytes);
    ac_cl_int(&launch, self->weights.zero_point);
    ac_cl_pass_walk(&launch, &patches, rows, pixel_stride);
    ac_cl_pass_quantized_output(&launch, product, product->columns, self->is_coarse);
    ac_cl_constant(&launch, "ROWS", rows == 1 ? 1 : ROWS);
    ac_cl_constant(&launch, "HAS_GROUPS", product->groups > 1);
    ac_cl_constant(&launch, "STEP", step_of(call, &patches, pixel_stride));
    ac_cl_constant(&launch, "IS_SRC_ALIGNED", is_src_aligned(call, pixel_stride, WORD));
    ac_cl_constant(&launch, "SUMS_ROWS", self->weights.zero_point != 0);
    launch.item_work = self->panel_bytes / PANEL * ROWS * COLUMNS;
    return ac_cl_run(&launch, self->group_columns / COLUMNS, ac_divide_up(rows, ROWS),
                     product->groups);
}

const ac_implementation ac_quantized_product_cl = {
    .name = "gemm_int8",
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
