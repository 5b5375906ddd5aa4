/* Transposed convolution as one matrix product, where the stride divides the kernel.
 *
 * The output is then made of cells of stride x stride pixels, and all pixels of a cell are reached
 * by the same few inputs. So a row of A is those inputs, and a row of the result a whole cell. That
 * fills the vectors even with one output channel. */
#include "backends/cpu/product/product.h"
#include "ops/neural/convolution/convolution.h"

#include <string.h>

enum { FEW_CHANNELS = 16, MOST_CELLS = 256 };

typedef struct state {
    ac_window window;
    int64_t taps[2];  /* the inputs that reach a cell */
    int64_t cells[2]; /* that cover the output and its padding before */
    ac_product product;
    size_t zeros_offset, cells_offset; /* in packed memory, and in a thread's scratch memory */
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_deconvolution_params *params = call->params;
    const ac_window *window = &self->window;
    const int64_t *src = call->inputs[AC_SRC].info.shape, *dst = call->outputs[0].info.shape;
    self->window = ac_deconvolution_window(call);
    for (int axis = 0; axis < 2; axis++) {
        if (window->size[axis] % window->stride[axis] != 0 || window->dilation[axis] != 1 ||
            window->before[axis] < 0)
            return "it takes kernels that the stride divides, without dilation";
        self->taps[axis] = window->size[axis] / window->stride[axis];
        self->cells[axis] =
            ac_divide_up(window->before[axis] + dst[1 + axis], window->stride[axis]);
    }
    if (params->groups > 1 || src[3] == 0 ||
        (dst[3] > FEW_CHANNELS && self->taps[0] * self->taps[1] > 1))
        return "it is for one group, with few output channels or kernels that do not overlap";
    self->product = (ac_product){
        .batches = 1,
        .rows = ac_min(self->cells[1], MOST_CELLS),
        .columns = window->stride[0] * window->stride[1] * dst[3],
        .depth = self->taps[0] * self->taps[1] * src[3],
        .segments = self->taps[0] * self->taps[1],
    };
    ac_product_plan(call, &self->product, &call->inputs[AC_SRC].info,
                    &call->inputs[AC_WEIGHTS].info);
    self->zeros_offset = ac_reserve(&call->packed_bytes, (size_t)src[3] * sizeof(float));
    self->cells_offset =
        ac_reserve(&call->thread_scratch_bytes,
                   ac_size_multiply(self->product.rows * sizeof(float), self->product.columns));
    return NULL;
}

/* The columns of B are a cell's y, x and channel, and its depth the tap's y, x and channel. */
static void pack(const ac_call *call)
{
    const state *self = call->state;
    const ac_product *product = &self->product;
    const ac_operand *weights = &call->inputs[AC_WEIGHTS], *bias = &call->inputs[AC_BIAS];
    const int64_t *stride = self->window.stride, *shape = weights->info.shape;
    memset(call->packed.data, 0, call->packed_bytes);
    for (int64_t column = 0; column < product->columns; column++) {
        int64_t index = column % product->panel_columns;
        int64_t pixel = column / shape[3], channel = column % shape[3];
        ac_float_panel panel = ac_float_panel_at(call, product, 0, column - index);
        ac_pack_bias((float *)panel.bias + index, sizeof(float), 1, bias, channel, 1);
        for (int64_t tap = 0; tap < product->segments; tap++) {
            int64_t y = tap / self->taps[1] * stride[0] + pixel / stride[1];
            int64_t x = tap % self->taps[1] * stride[1] + pixel % stride[1];
            ac_copy_row((float *)panel.rows + tap * shape[0] * panel.width + index,
                        (ptrdiff_t)(panel.width * sizeof(float)),
                        ac_channel_at(weights, 0, y, x, channel),
                        (ptrdiff_t)weights->info.strides[0], (size_t)shape[0], sizeof(float));
        }
    }
}

/* Cells are counted through all rows and images, and these are of one row. */
static void locate(const ac_call *call, const ac_product_rows *rows)
{
    const state *self = call->state;
    const ac_operand *src = &call->inputs[AC_SRC];
    const void *zeros = ac_advance(call->packed.data, self->zeros_offset);
    const int64_t *shape = src->info.shape, line = rows->first / self->cells[1];
    const size_t step = src->info.strides[2];
    for (int64_t tap = 0; tap < self->product.segments; tap++) {
        const void **pointers = rows->pointers + tap * rows->count;
        int64_t y = line % self->cells[0] - tap / self->taps[1];
        int64_t x = rows->first % self->cells[1] - tap % self->taps[1];
        uint64_t width = y >= 0 && y < shape[1] ? (uint64_t)shape[2] : 0;
        const char *pixels = width ? ac_channel_at(src, line / self->cells[0], y, 0, 0) : NULL;
        for (int64_t i = 0, count = rows->count; i < count; i++, x++)
            pointers[i] = (uint64_t)x < width ? pixels + x * step : zeros;
    }
}

/* `count` cells, of which the first is number `first`. */
static void spread_cells(const ac_call *call, const float *cells, int64_t first, int64_t count)
{
    const state *self = call->state;
    const ac_operand *dst = &call->outputs[0];
    const int64_t *stride = self->window.stride, *shape = dst->info.shape;
    const int64_t line = first / self->cells[1], columns = self->product.columns;
    for (int64_t pixel = 0; pixel < stride[0] * stride[1]; pixel++) {
        int64_t y = line % self->cells[0] * stride[0] + pixel / stride[1] - self->window.before[0];
        int64_t x = first % self->cells[1] * stride[1] + pixel % stride[1] - self->window.before[1];
        int64_t begin = ac_divide_up(ac_max(-x, 0), stride[1]);
        int64_t end = ac_min(count, ac_divide_up(ac_max(shape[2] - x, 0), stride[1]));
        if (y >= 0 && y < shape[1] && begin < end)
            ac_copy_row(ac_pixel(dst, line / self->cells[0], y, x + begin * stride[1]),
                        (ptrdiff_t)(stride[1] * dst->info.strides[2]),
                        cells + begin * columns + pixel * shape[3],
                        (ptrdiff_t)(columns * sizeof(float)), (size_t)(end - begin),
                        (size_t)shape[3] * sizeof(float));
    }
}

static void compute_lines(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    const ac_deconvolution_params *params = call->params;
    float *cells = ac_advance(scratch, self->cells_offset);
    size_t cell_bytes = (size_t)self->product.columns * sizeof(float);
    ac_product_job job = {locate, .activation = params->activation};
    for (int64_t first = begin * self->cells[1], count; first < end * self->cells[1];
         first += count) {
        count = ac_min(self->product.rows, self->cells[1] - first % self->cells[1]);
        /* The product addresses a matrix of all cells, which is made to lie so that these fit. */
        job.dst = (ac_matrix){ac_advance(cells, -(ptrdiff_t)(first * cell_bytes)), cell_bytes, 0};
        ac_product_run_rows(call, &self->product, &job, 0, first, first + count, scratch);
        spread_cells(call, cells, first, count);
    }
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    int64_t lines = call->outputs[0].info.shape[0] * self->cells[0];
    ac_parallel_for(call, lines, (int64_t)(call->operations / 2) / lines, compute_lines, call);
    return AC_OK;
}

const ac_implementation ac_deconvolution_cells_cpu = {
    .name = "cells",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
