/* Convolution with one input channel in each group. */
#include "backends/cpu/copy.h"
#include "backends/cpu/f16.h"
#include "backends/cpu/product/product.h"
#include "ops/neural/convolution/depthwise.h"
#include "ops/neural/convolution/depthwise_sme2.h"

typedef struct state {
    ac_window window;
    const ac_depthwise_kernels *kernels;
    ac_depthwise_kernel *line, *two_lines; /* NULL if none fits */
    int64_t line_pixels;                   /* how many of a row those compute */
    int64_t row;                           /* values in a row of packed weights */
    ptrdiff_t value_bytes;
    bool uses_sme2;
} state;

typedef struct task {
    const ac_call *call;
    ac_operand src; /* with as many channels as dst */
} task;

const char *ac_depthwise_declines(const ac_call *call)
{
    const ac_convolution_params *params = call->params;
    if (params->groups < 2 || call->inputs[AC_WEIGHTS].info.shape[3] != 1)
        return "it needs a group for each input channel";
    return ac_names_one_method(params) ? ac_convolution_declines(call, AC_CONVOLUTION_DIRECT)
                                       : NULL;
}

static size_t value_bytes(const ac_call *call)
{
    return ac_data_type_size(call->outputs[0].info.type);
}

void ac_depthwise_reserve(ac_call *call, int64_t taps)
{
    ac_reserve(&call->packed_bytes,
               ac_size_multiply(ac_depthwise_row(call) * value_bytes(call), 1 + taps));
}

void ac_depthwise_pack_bias(const ac_call *call)
{
    ac_pack_bias(call->packed.data, sizeof(float), ac_depthwise_row(call), &call->inputs[AC_BIAS],
                 0, call->outputs[0].info.shape[3]);
}

/* Rows of `width` values, from channel `first` on. */
static void pack_channels(const ac_call *call, void *out, int64_t first, int64_t width)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const ac_tensor_info *info = &weights->info;
    int64_t columns = ac_min(width, info->shape[0] - first);
    ac_product_weights source = {
        .data = ac_row(weights, first),
        .column_stride = info->strides[0],
        .depth_strides = {0, info->strides[1], info->strides[2]},
        .depth_sizes = {1, info->shape[1], info->shape[2]},
    };
    ac_pack_bias(out, value_bytes(call), width, &call->inputs[AC_BIAS], first, columns);
    void *taps = ac_advance(out, width * value_bytes(call));
    if (ac_is_half(weights))
        AC_KERNEL(call, ac_pack_f16)(taps, (size_t)width, &source, (size_t)columns);
    else
        AC_KERNEL(call, ac_pack_f32)(taps, (size_t)width, &source, (size_t)columns, 1);
}

void ac_depthwise_pack(const ac_call *call)
{
    pack_channels(call, call->packed.data, 0, ac_depthwise_row(call));
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    int64_t channels = call->outputs[0].info.shape[3], row = self->row;
    int64_t rows = 1 + self->window.size[0] * self->window.size[1];
    for (int64_t c = 0; c < channels; c += row)
        pack_channels(call, ac_advance(call->packed.data, c * rows * self->value_bytes),
                      ac_clamp(channels - row, 0, c), row);
}

/* With fewer channels than lanes, a line's vectors run on into the next pixels. Each store mends
 * the one before, and the last pixels of a row are left to the other kernel. */
static int64_t narrow_line_pixels(const ac_call *call, const ac_window *window, int lanes)
{
    const ac_operand *src = &call->inputs[AC_SRC], *dst = &call->outputs[0];
    const ac_operand *residual = &call->inputs[AC_RESIDUAL];
    int64_t channels = dst->info.shape[3], overrun = ac_divide_up(lanes, channels) - 1;
    if (window->dilation[1] > 1 || ac_step(dst, 2) != channels ||
        (src->info.shape[3] == channels && ac_step(src, 2) != channels) ||
        (residual->present && ac_step(residual, 2) != channels))
        return 0;
    int64_t room = src->info.shape[2] - overrun + window->before[1] - window->size[1];
    return room < 0 ? 0 : ac_min(room / window->stride[1] + 1, dst->info.shape[2] - overrun);
}

/* With a dilation, every so many pixels of a row form a line without one. */
static void choose_lines(const ac_call *call, state *self)
{
    const ac_depthwise_kernels *kernels = self->kernels;
    const ac_window *window = &self->window;
    const int64_t *shape = call->outputs[0].info.shape;
    int64_t size = window->size[1], stride = window->stride[1], dilation = window->dilation[1];
    int64_t pixels =
        shape[3] >= kernels->lanes ? shape[2] : narrow_line_pixels(call, window, kernels->lanes);
    if (size > AC_DEPTHWISE_WIDEST || stride > (dilation == 1 ? 2 : 1) ||
        ac_max(window->before[1], window->after[1]) > size / 2 * dilation ||
        pixels / dilation < AC_DEPTHWISE_SHORTEST_LINE || !kernels->line[size][stride])
        return;
    self->line = kernels->line[size][stride];
    self->line_pixels = pixels;
    if (size == 3 && stride == 1 && window->size[0] == 3 && window->stride[0] == 1 &&
        window->dilation[0] == 1)
        self->two_lines = kernels->two_lines;
}

static bool suits_sme2(const ac_call *call, const ac_window *window)
{
    const int64_t *shape = call->outputs[0].info.shape;
    return ac_may_use(call, AC_SME2) && window->size[0] <= 3 && window->size[1] == 3 &&
           window->stride[1] <= 2 && window->dilation[1] == 1 && shape[2] >= 4 && shape[3] >= 16;
}

static ac_tensor_info repeated_info(const ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    return ac_info_reshaped(
        src, AC_LIST(src->shape[0], src->shape[1], src->shape[2], call->outputs[0].info.shape[3]));
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const char *reason = ac_depthwise_declines(call);
    if (reason)
        return reason;
    bool is_half = ac_is_half(&call->outputs[0]);
    self->window = ac_convolution_window(call);
    self->kernels = is_half ? AC_KERNEL(call, ac_depthwise_f16) : AC_KERNEL(call, ac_depthwise_f32);
    self->value_bytes = (ptrdiff_t)value_bytes(call);
    self->uses_sme2 = !is_half && suits_sme2(call, &self->window);
    call->extensions |= self->uses_sme2 ? AC_SME2 : 0;
    if (!self->uses_sme2)
        choose_lines(call, self);
    self->row = self->line ? self->kernels->lanes : ac_depthwise_row(call);
    call->packed_layout = (uint64_t)self->row;
    ac_depthwise_reserve(call, self->window.size[0] * self->window.size[1]);
    ac_tensor_info repeated = repeated_info(call);
    if (!ac_same_shape(&repeated, &call->inputs[AC_SRC].info))
        call->scratch_bytes = ac_size_multiply(ac_info_extent(&repeated, 0, 3) * value_bytes(call),
                                               repeated.shape[3]);
    return NULL;
}

static const char *plan_in_half(ac_call *call)
{
    const char *reason = ac_f16_declines(call);
    if (!reason && ac_info_extent(&call->inputs[AC_WEIGHTS].info, 1, 3) > AC_F16_RUN)
        reason = "the kernel is too large";
    return reason ? reason : plan(call);
}

/* NULL stays NULL. */
static void *values_on(const state *self, const void *values, ptrdiff_t count)
{
    return values ? ac_advance(values, count * self->value_bytes) : NULL;
}

static ac_depthwise_run from_pixel(const state *self, ac_depthwise_run run, int64_t x)
{
    run.dst = values_on(self, run.dst, x * run.dst_step);
    run.residual = values_on(self, run.residual, x * run.residual_step);
    return run;
}

static void sum_as_lines(const state *self, ac_depthwise_kernel *kernel,
                         const ac_depthwise_run *row)
{
    int64_t dilation = self->window.dilation[1];
    for (int64_t x = 0; x < dilation; x++) {
        ac_depthwise_run line = from_pixel(self, *row, x);
        int64_t origin = x - self->window.before[1];
        int64_t column = (origin % dilation + dilation) % dilation;
        line.src = values_on(self, line.src, column * row->src_step);
        line.channels = (size_t)ac_max((int64_t)row->channels, self->row);
        line.origin = (origin - column) / dilation;
        line.width = ac_divide_up(row->width - column, dilation);
        line.pixels = (size_t)ac_divide_up(self->line_pixels - x, dilation);
        line.dst_step *= dilation;
        line.residual_step *= dilation;
        kernel(&line);
    }
}

/* What lines leave. Neighbours of whose taps the same lie within the input are one run. */
static void sum_as_runs(const state *self, const ac_depthwise_run *row)
{
    const ac_window *window = &self->window;
    for (int64_t x = self->line_pixels; x < (int64_t)row->pixels;) {
        ac_taps columns = ac_window_taps(window, 1, x, row->width);
        ac_depthwise_run run = from_pixel(self, *row, x);
        run.taps[1] = (size_t)(columns.end - columns.first);
        int64_t end =
            ac_min((row->width - 1 - columns.origin - (columns.end - 1) * window->dilation[1]) /
                           window->stride[1] +
                       1,
                   (int64_t)row->pixels - x);
        if (columns.first > 0) /* until the tap before the first comes inside */
            end = ac_min(end,
                         ac_divide_up(-(columns.origin + (columns.first - 1) * window->dilation[1]),
                                      window->stride[1]));
        run.pixels = run.taps[1] ? (size_t)end : 1;
        if (run.taps[1]) {
            int64_t column = columns.origin + columns.first * window->dilation[1];
            run.src = values_on(self, run.src, column * row->src_step);
            run.weights = values_on(self, run.weights, columns.first * run.weight_steps[1]);
        }
        run.src_step *= run.pixels > 1 ? window->stride[1] : 0;
        self->kernels->inside(&run);
        x += (int64_t)run.pixels;
    }
}

/* Returns false if the thread cannot use it just now. */
static bool sum_on_sme2(const state *self, const ac_depthwise_run *row)
{
#ifdef __aarch64__
    if (!ac_sme2_is_free())
        return false;
    ac_sme2_depthwise_row(&(ac_sme2_depthwise){
        .src = row->src,
        .weights = row->weights,
        .bias = row->bias,
        .residual = row->residual,
        .low = &row->low,
        .high = &row->high,
        .dst = row->dst,
        .rows = row->taps[0],
        .channels = row->channels,
        .pixels = row->pixels,
        .width = row->width,
        .origin = -self->window.before[1],
        .stride = self->window.stride[1],
        .src_row_step = row->src_steps[0],
        .src_step = row->src_step,
        .weight_step = row->weight_steps[1],
        .residual_step = row->residual_step,
        .dst_step = row->dst_step,
    });
    return true;
#else
    (void)self, (void)row;
    return false;
#endif
}

static void sum_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const task *work = argument;
    const ac_call *call = work->call;
    const state *self = call->state;
    const ac_convolution_params *params = call->params;
    const ac_window *window = &self->window;
    const ac_operand *src = &work->src, *dst = &call->outputs[0];
    int64_t height = dst->info.shape[1], row = self->row;
    ac_depthwise_run run = {
        .src_steps = {window->dilation[0] * ac_step(src, 1), window->dilation[1] * ac_step(src, 2)},
        .weight_steps = {window->size[1] * row, row},
        .channels = (size_t)dst->info.shape[3],
        .pixels = (size_t)dst->info.shape[2],
        .bias = call->packed.data,
        .src_step = ac_step(src, 2),
        .residual_step = ac_step(&call->inputs[AC_RESIDUAL], 2),
        .dst_step = ac_step(dst, 2),
        .width = src->info.shape[2],
        .block_step = (1 + window->size[0] * window->size[1]) * row,
        .residual_row_step = ac_step(&call->inputs[AC_RESIDUAL], 1),
        .dst_row_step = ac_step(dst, 1),
    };
    bool is_fused = ac_activation_bounds(params->activation, &run.low, &run.high);
    run.clamps = is_fused && params->activation.kind != AC_ACTIVATION_NONE;
    for (int64_t item = begin, rows; item < end; item += rows) {
        int64_t image = item / height, y = item % height;
        ac_taps lines = ac_window_taps(window, 0, y, src->info.shape[1]);
        run.taps[0] = (size_t)(lines.end - lines.first);
        int64_t top = run.taps[0] ? lines.origin + lines.first * window->dilation[0] : 0;
        run.src = ac_pixel(src, image, top, 0);
        run.weights = values_on(self, run.bias, row + lines.first * run.weight_steps[0]);
        run.residual = ac_pixel(&call->inputs[AC_RESIDUAL], image, y, 0);
        run.dst = ac_pixel(dst, image, y, 0);
        bool has_pair = item + 1 < end && y + 1 < height && lines.origin >= 0 &&
                        lines.origin + 4 <= src->info.shape[1];
        rows = self->two_lines && has_pair ? 2 : 1;
        if (self->line)
            sum_as_lines(self, rows == 2 ? self->two_lines : self->line, &run);
        for (int64_t i = 0; i < rows && (!is_fused || self->line_pixels < dst->info.shape[2]);
             i++) {
            if (!self->uses_sme2 || !sum_on_sme2(self, &run))
                sum_as_runs(self, &run);
            if (!is_fused)
                ac_activate_rows(call, params->activation,
                                 (ac_matrix){run.dst, dst->info.strides[2], 0}, dst->info.shape[2],
                                 dst->info.shape[3]);
            run.src = values_on(self, run.src, run.src_steps[0]);
            run.residual = values_on(self, run.residual, run.residual_row_step);
            run.dst = values_on(self, run.dst, run.dst_row_step);
        }
    }
}

/* With a channel multiplier, each input channel is first repeated for its outputs. */
static ac_operand repeat_channels(const ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    ac_operand repeated = ac_operand_at(repeated_info(call), call->scratch, 0);
    ac_loop loop = {.rank = 5, .operands = 2, .strides[0][4] = (ptrdiff_t)value_bytes(call)};
    loop.shape[4] = repeated.info.shape[3] / src->shape[3];
    for (int axis = 0; axis < 4; axis++) {
        loop.shape[axis] = src->shape[axis];
        loop.strides[0][axis] =
            (ptrdiff_t)repeated.info.strides[axis] * (axis == 3 ? loop.shape[4] : 1);
        loop.strides[1][axis] = (ptrdiff_t)src->strides[axis];
    }
    ac_loop_simplify(&loop);
    ac_cpu_copy_loop(call, &loop, value_bytes(call), repeated.at.data,
                     call->inputs[AC_SRC].at.data);
    return repeated;
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_tensor_info *dst = &call->outputs[0].info;
    task work = {call, call->scratch_bytes ? repeat_channels(call) : call->inputs[AC_SRC]};
    int64_t taps = ac_min(self->window.size[0] * self->window.size[1], 1 << 16);
    ac_parallel_for(call, ac_info_extent(dst, 0, 2), ac_info_extent(dst, 2, 4) * taps, sum_rows,
                    &work);
    return AC_OK;
}

static void run_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    sum_rows(&(task){call, call->inputs[AC_SRC]}, begin, end, scratch);
}

#define EITHER_TYPE                                                                                \
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS}, .state_size = sizeof(state),                    \
    .packed_inputs = AC_WEIGHTS_AND_BIAS, .packs_only_weights = true, .pack = pack, .run = run,    \
    .run_rows = run_rows

const ac_implementation ac_convolution_depthwise_cpu = {
    .name = "depthwise", .plan = plan, EITHER_TYPE};
const ac_implementation ac_convolution_depthwise_f16_cpu = {
    .name = "f16_depthwise", .f16 = AC_F16_ONLY, .plan = plan_in_half, EITHER_TYPE};
