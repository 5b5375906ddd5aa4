/* Transposed convolution, in which only real inputs are multiplied.
 *
 * Output rows a stride apart are reached by the same rows of the kernel. For a band of them, a
 * matrix product gives each input column's share for each column of the kernel, and each output
 * pixel then sums the shares that fall on it. With one channel in each group, there is no product,
 * and that sum has weights. */
#include "backends/cpu/product/product.h"
#include "ops/neural/convolution/depthwise.h"

#include <string.h>

enum { BAND_PIXELS = 96 };

/* The taps that reach an output position: how many, the first, and the input position under it. */
typedef struct arrivals {
    int64_t count, tap, input;
    int64_t span; /* how many positions, a stride apart and from this one on, have these taps */
} arrivals;

/* Pixels of an output row that lie a stride apart, from `x` on, and have the same taps. Scratch
 * memory holds those of a row, and then one with no pixels. */
typedef struct stretch {
    int64_t x, pixels;
    arrivals first;
} stretch;

typedef struct state {
    ac_window window;
    int64_t tap_step[2], input_step[2]; /* from one arrival to the next */
    bool is_depthwise;
    int64_t groups, band_rows, bands; /* the last for each phase of the stride */
    ac_product product;               /* a B for each group and row of the kernel */
    size_t shares_offset;
} state;

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_deconvolution_params *params = call->params;
    const int64_t *src = call->inputs[AC_SRC].info.shape, *dst = call->outputs[0].info.shape;
    ac_window window = self->window = ac_deconvolution_window(call);
    int64_t groups = ac_or_one(params->groups);
    self->is_depthwise = src[3] == groups && dst[3] == groups;
    self->groups = self->is_depthwise ? 1 : groups;
    self->band_rows =
        ac_min(ac_divide_up(BAND_PIXELS, src[2]), ac_divide_up(dst[1], window.stride[0]));
    self->bands = ac_divide_up(dst[1], window.stride[0] * self->band_rows);
    ac_depthwise_reserve(call, self->is_depthwise ? window.size[0] * window.size[1] : 0);
    for (int axis = 0; axis < 2; axis++) {
        int64_t divisor = common_divisor(window.stride[axis], window.dilation[axis]);
        self->tap_step[axis] = window.stride[axis] / divisor;
        self->input_step[axis] = -window.dilation[axis] / divisor;
    }
    /* A stretch starts with a phase of the stride, or where a tap enters or leaves the input. */
    int64_t stretches = ac_min(window.stride[1] + 2 * window.size[1], dst[2]);
    call->scratch_bytes = ac_size_multiply(stretches + 1, sizeof(stretch));
    if (self->is_depthwise)
        return NULL;
    self->product = (ac_product){
        .batches = groups * window.size[0],
        .rows = self->band_rows * src[2],
        .columns = window.size[1] * (dst[3] / groups),
        .depth = src[3] / groups,
    };
    ac_product_plan(call, &self->product, &call->inputs[AC_SRC].info,
                    &call->inputs[AC_WEIGHTS].info);
    self->shares_offset =
        ac_reserve(&call->thread_scratch_bytes,
                   ac_size_multiply(self->product.rows * sizeof(float), self->product.columns));
    return NULL;
}

/* A tap can reach a position only from a whole number of strides away. Such taps are tap_step
 * apart, and each has its input `gap` before that of the last. So the first few may lie past the
 * input's end, and the last few before its start. A stride further on, all inputs are one later. */
static arrivals arrivals_at(const ac_call *call, int axis, int64_t position)
{
    const state *self = call->state;
    const ac_window *window = &self->window;
    const int64_t size = call->inputs[AC_SRC].info.shape[1 + axis], stride = window->stride[axis];
    const int64_t tap_step = self->tap_step[axis], gap = -self->input_step[axis];
    const arrivals none = {.span = INT64_MAX};

    int64_t tap = 0, distance = position + window->before[axis];
    for (; distance % stride != 0; distance -= window->dilation[axis])
        if (++tap == ac_min(tap_step, window->size[axis]))
            return none;
    int64_t input = distance / stride, taps = ac_divide_up(window->size[axis] - tap, tap_step);
    int64_t first = input < size ? 0 : (input - size) / gap + 1;
    int64_t end = input < 0 ? 0 : ac_min(input / gap + 1, taps);
    if (first >= taps)
        return none;
    int64_t until_one_enters = end < taps ? end * gap - input : INT64_MAX;
    if (first == end)
        return (arrivals){.span = until_one_enters};
    input -= first * gap;
    return (arrivals){.count = end - first,
                      .tap = tap + first * tap_step,
                      .input = input,
                      .span = ac_min(size - input, until_one_enters)};
}

static void list_stretches(const ac_call *call)
{
    const state *self = call->state;
    int64_t width = call->outputs[0].info.shape[2], stride = self->window.stride[1];
    stretch *next = call->scratch.data;
    for (int64_t phase = 0; phase < ac_min(stride, width); phase++) {
        for (int64_t x = phase; x < width; next++) {
            arrivals first = arrivals_at(call, 1, x);
            *next = (stretch){x, ac_min(first.span, ac_divide_up(width - x, stride)), first};
            x += next->pixels * stride;
        }
    }
    next->pixels = 0;
}

/* The columns of a B are the kernel's x, and within it the output channel. */
static void pack_batches(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const state *self = call->state;
    const ac_product *product = &self->product;
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    int64_t height = weights->info.shape[1], outputs = weights->info.shape[3];
    for (int64_t batch = begin; batch < end; batch++) {
        for (int64_t first = 0; first < product->columns; first += product->panel_columns) {
            ac_float_panel panel = ac_float_panel_at(call, product, batch, first);
            memset(panel.bias, 0, (size_t)(panel.width * (product->depth + 1)) * sizeof(float));
            for (int64_t i = 0; i < panel.columns; i++) {
                const float *column = ac_pixel(weights, batch / height * product->depth,
                                               batch % height, (first + i) / outputs);
                ac_copy_row((float *)panel.rows + i, (ptrdiff_t)(panel.width * sizeof(float)),
                            column + (first + i) % outputs * ac_step(weights, 3),
                            (ptrdiff_t)weights->info.strides[0], (size_t)product->depth,
                            sizeof(float));
            }
        }
    }
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    if (self->is_depthwise) {
        ac_depthwise_pack(call);
        return;
    }
    ac_depthwise_pack_bias(call);
    ac_parallel_for(call, self->product.batches, 8 * self->product.columns * self->product.depth,
                    pack_batches, call);
}

typedef struct band {
    int64_t image, group, top, rows;
} band;

static void compute_shares(const ac_call *call, band at, void *scratch)
{
    const state *self = call->state;
    const ac_window *window = &self->window;
    const ac_operand *src = &call->inputs[AC_SRC];
    int64_t width = src->info.shape[2];
    size_t share_bytes = (size_t)self->product.columns * sizeof(float);
    char *shares = ac_advance(scratch, self->shares_offset);
    memset(shares, 0, (size_t)(at.rows * width) * share_bytes);
    for (int64_t tap = 0; tap < window->size[0]; tap++) {
        int64_t distance = at.top + window->before[0] - tap * window->dilation[0];
        int64_t y = distance / window->stride[0], first = ac_max(-y, 0);
        int64_t end = ac_min(at.rows, src->info.shape[1] - y);
        if (distance % window->stride[0] != 0 || first >= end)
            continue;
        ac_product_job job = {.a = ac_matrix_of(src)};
        job.a.data = ac_pixel(src, at.image, y + first, 0) + at.group * self->product.depth;
        job.dst = job.addend = (ac_matrix){shares + first * width * share_bytes, share_bytes, 0};
        ac_product_run_rows(call, &self->product, &job, at.group * window->size[0] + tap, 0,
                            (end - first) * width, scratch);
    }
}

/* `row` is what input column 0 gives through column 0 of the kernel. */
static void sum_row(const ac_call *call, ac_depthwise_run row, ptrdiff_t share_step)
{
    const state *self = call->state;
    ptrdiff_t weight_step = row.weight_steps[1];
    ac_depthwise_run run = row;
    run.src_steps[1] = self->input_step[1] * row.src_step + self->tap_step[1] * share_step;
    run.weight_steps[1] *= self->tap_step[1];
    run.dst_step *= ac_min(self->window.stride[1], call->outputs[0].info.shape[2]);
    for (const stretch *part = call->scratch.data; part->pixels; part++) {
        arrivals first = part->first;
        run.taps[1] = (size_t)first.count;
        run.pixels = (size_t)part->pixels;
        run.src = (const float *)row.src + (first.input * row.src_step + first.tap * share_step);
        run.weights = row.weights ? (const float *)row.weights + first.tap * weight_step : NULL;
        run.dst = (float *)row.dst + part->x * row.dst_step;
        AC_KERNEL(call, ac_depthwise_f32)->inside(&run);
    }
}

static void weigh_input(const ac_call *call, int64_t image, int64_t y, ac_depthwise_run *run)
{
    const state *self = call->state;
    const ac_operand *src = &call->inputs[AC_SRC];
    arrivals lines = arrivals_at(call, 0, y);
    int64_t row = ac_depthwise_row(call), kernel_row = row * self->window.size[1];
    run->taps[0] = (size_t)lines.count;
    run->src = ac_pixel(src, image, lines.input, 0);
    run->src_step = ac_step(src, 2);
    run->src_steps[0] = self->input_step[0] * ac_step(src, 1);
    run->weights = (const float *)run->bias + row + lines.tap * kernel_row;
    run->weight_steps[0] = self->tap_step[0] * kernel_row;
    run->weight_steps[1] = row;
}

static void compute_band(const ac_call *call, band at, void *scratch)
{
    const state *self = call->state;
    const ac_deconvolution_params *params = call->params;
    const ac_operand *dst = &call->outputs[0];
    int64_t outputs = dst->info.shape[3] / self->groups;
    if (!self->is_depthwise)
        compute_shares(call, at, scratch);
    for (int64_t i = 0; i < at.rows; i++) {
        int64_t y = at.top + i * self->window.stride[0];
        ac_depthwise_run run = {
            .taps = {1},
            .channels = (size_t)outputs,
            .bias = (const float *)call->packed.data + at.group * outputs,
            .dst = ac_pixel(dst, at.image, y, 0) + at.group * outputs,
            .src_step = self->product.columns,
            .dst_step = ac_step(dst, 2),
        };
        if (self->is_depthwise)
            weigh_input(call, at.image, y, &run);
        else
            run.src = (const float *)ac_advance(scratch, self->shares_offset) +
                      i * call->inputs[AC_SRC].info.shape[2] * run.src_step;
        bool is_fused = ac_activation_bounds(params->activation, &run.low, &run.high);
        sum_row(call, run, self->is_depthwise ? 0 : outputs);
        if (!is_fused)
            ac_activate_rows(call, params->activation,
                             (ac_matrix){run.dst, dst->info.strides[2], 0}, dst->info.shape[2],
                             outputs);
    }
}

static void compute_bands(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    int64_t height = call->outputs[0].info.shape[1],
            phases = ac_min(self->window.stride[0], height);
    for (int64_t item = begin; item < end; item++) {
        int64_t plane = item / phases / self->bands;
        band at = {plane / self->groups, plane % self->groups,
                   .top = item / phases % self->bands * self->band_rows * phases + item % phases};
        at.rows = ac_min(self->band_rows, ac_divide_up(height - at.top, phases));
        compute_band(call, at, scratch);
    }
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const int64_t *dst = call->outputs[0].info.shape;
    int64_t items = dst[0] * self->groups * self->bands * ac_min(self->window.stride[0], dst[1]);
    list_stretches(call);
    ac_parallel_for(call, items, (int64_t)(call->operations / 2) / items, compute_bands, call);
    return AC_OK;
}

const ac_implementation ac_deconvolution_cpu = {
    .name = "gemm",
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_ROWS},
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
