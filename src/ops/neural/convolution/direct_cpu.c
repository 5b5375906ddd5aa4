/* Direct convolution, for few input or few output channels.
 *
 * A thread copies the input under a band of output rows into its cache, with the padding. Every tap
 * is then at a fixed offset from its pixel, and a planar image needs no transposing. */
#include "backends/cpu/matrix_vector.h"
#include "ops/neural/convolution/convolution.h"
#include "ops/neural/convolution/direct.h"

#include <string.h>

enum { MOST_BAND_ROWS = 16, MOST_FLOATS = 1 << 28 };

typedef struct state {
    ac_window window;
    ac_product product; /* the filters, unless it takes dots */
    bool takes_dots;
    int64_t groups, channels, outputs, band_rows;
    int64_t width, steps[3]; /* of the copy: y, x and channel */
    int64_t run_length;      /* the taps for each offset */
    size_t offsets_offset;   /* in a thread's scratch memory, after the copy */
} state;

static int64_t depth_of(const state *self)
{
    return self->window.size[0] * self->window.size[1] * self->channels;
}

static int64_t inputs_under(const ac_window *window, int axis, int64_t outputs)
{
    return (outputs - 1) * window->stride[axis] + ac_window_reach(window, axis);
}

static const char *plan_band(ac_call *call)
{
    state *self = call->state;
    const ac_window *window = &self->window;
    const ac_operand *src = &call->inputs[AC_SRC];
    const int64_t *dst = call->outputs[0].info.shape;
    self->width = inputs_under(window, 1, dst[2] + AC_DIRECT_OVERRUN);
    double row = (double)self->width * (double)ac_max(self->channels, 1);
    int64_t rows = (int64_t)((double)ac_caches_of(call->context).l2 * 3 / 16 /
                             (row * sizeof(float) * (double)window->stride[0]));
    self->band_rows = ac_clamp(ac_max(rows, window->size[0]), 1, ac_min(MOST_BAND_ROWS, dst[1]));
    int64_t height = inputs_under(window, 0, self->band_rows);
    if (row * (double)height > MOST_FLOATS)
        return "a band of the padded input is too large";

    bool is_planar = !self->takes_dots && ac_step(src, 2) < ac_step(src, 3);
    self->steps[0] = self->width * self->channels;
    self->steps[1] = is_planar ? 1 : self->channels;
    self->steps[2] = is_planar ? self->width : 1;
    call->thread_scratch_bytes =
        (size_t)(height * self->steps[0]) * sizeof(float) + AC_MAX_VECTOR_BYTES;
    self->offsets_offset = ac_reserve(
        &call->thread_scratch_bytes, (size_t)(depth_of(self) / self->run_length) * sizeof(int32_t));
    return NULL;
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_convolution_params *params = call->params;
    const char *reason = ac_convolution_declines(call, AC_CONVOLUTION_DIRECT);
    if (reason)
        return reason;
    self->window = ac_convolution_window(call);
    self->groups = ac_or_one(params->groups);
    self->channels = call->inputs[AC_WEIGHTS].info.shape[3];
    self->outputs = call->outputs[0].info.shape[3] / self->groups;
    self->takes_dots = ac_direct_takes_dots(call);
    call->packed_layout = self->takes_dots;
    self->run_length = 1;
    if (self->takes_dots) {
        self->run_length =
            self->channels * (self->window.dilation[1] == 1 ? self->window.size[1] : 1);
        call->packed_bytes =
            ac_size_multiply(self->groups * self->outputs * sizeof(float), depth_of(self) + 1);
    } else {
        self->product = (ac_product){self->groups, 1, self->outputs, .depth = depth_of(self)};
        ac_product_plan(call, &self->product, &call->inputs[AC_SRC].info,
                        &call->inputs[AC_WEIGHTS].info);
    }
    return plan_band(call);
}

/* For dots: a filter's weights, and then its bias. */
static float *filter_at(const ac_call *call, int64_t output)
{
    const state *self = call->state;
    return (float *)call->packed.data + output * (depth_of(self) + 1);
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    if (!self->takes_dots) {
        ac_product_weights weights = ac_convolution_weights(call);
        ac_product_pack(call, &self->product, &weights);
        return;
    }
    const ac_operand *weights = &call->inputs[AC_WEIGHTS], *bias = &call->inputs[AC_BIAS];
    ac_tensor_info filters = ac_info_like(&weights->info);
    filters.strides[0] = (size_t)(depth_of(self) + 1) * sizeof(float);
    filters = ac_info_resolved(&filters);
    ac_copy_elements(&filters, filter_at(call, 0), &weights->info, weights->at.data);
    for (int64_t output = 0; output < filters.shape[0]; output++)
        filter_at(call, output)[depth_of(self)] =
            bias->present ? *(float *)ac_row(bias, output) : 0;
}

/* Where each run of taps starts in the copy. That follows the image's width, so it is not packed.
 */
static void list_offsets(const state *self, void *scratch)
{
    const ac_window *window = &self->window;
    int32_t *offsets = ac_advance(scratch, self->offsets_offset);
    int64_t columns = self->takes_dots && window->dilation[1] == 1 ? 1 : window->size[1];
    for (int64_t y = 0; y < window->size[0]; y++) {
        for (int64_t x = 0; x < columns; x++) {
            int64_t tap =
                y * window->dilation[0] * self->steps[0] + x * window->dilation[1] * self->steps[1];
            for (int64_t c = 0; c < self->channels; c += self->run_length)
                *offsets++ = (int32_t)(tap + c * self->steps[2]);
        }
    }
}

static void copy_line(const ac_call *call, float *line, int64_t image, int64_t group, int64_t y)
{
    const state *self = call->state;
    const ac_operand *src = &call->inputs[AC_SRC];
    int64_t left = self->window.before[1], pixels = ac_min(src->info.shape[2], self->width - left);
    memset(line, 0, (size_t)self->steps[0] * sizeof(float));
    if (y < 0 || y >= src->info.shape[1] || pixels <= 0)
        return;
    const float *from = ac_pixel(src, image, y, 0) + group * self->channels * ac_step(src, 3);
    line += left * self->steps[1];
    int inner = self->steps[1] < self->steps[2] ? 1 : 2, outer = 3 - inner;
    int64_t counts[] = {0, pixels, self->channels};
    if (inner == 2 && ac_step(src, 2) == self->channels * ac_step(src, 3)) {
        counts[inner] *= pixels;
        counts[outer] = 1;
    }
    for (int64_t i = 0; i < counts[outer]; i++)
        ac_copy_row(line + i * self->steps[outer], sizeof(float),
                    from + i * ac_step(src, 1 + outer), (ptrdiff_t)src->info.strides[1 + inner],
                    (size_t)counts[inner], sizeof(float));
}

static void compute_dots(const ac_call *call, const ac_direct_row *row, int64_t output)
{
    const state *self = call->state;
    ac_matrix_vector work = {
        .matrix = row->src,
        .vector = filter_at(call, output),
        .rows = row->pixels,
        .row_step = row->src_step,
        .length = (size_t)self->run_length,
        .segments = row->depth / (size_t)self->run_length,
        .offsets = row->offsets,
        .scale = 1,
        .dst = row->dst,
        .dst_step = row->dst_step,
    };
    AC_KERNEL(call, ac_matrix_vector_f32)->dot(&work);
    for (size_t x = 0; x < row->pixels; x++)
        work.dst[x * row->dst_step] +=
            work.vector[row->depth] +
            (row->residual ? row->residual[x * row->residual_steps[0]] : 0);
}

static void compute_row(const ac_call *call, const float *lines, const int32_t *offsets,
                        int64_t image, int64_t group, int64_t y, ac_core_kind core)
{
    const state *self = call->state;
    const ac_convolution_params *params = call->params;
    const ac_operand *residual = &call->inputs[AC_RESIDUAL], *dst = &call->outputs[0];
    ac_direct_row row = {
        .src = lines,
        .offsets = offsets,
        .depth = (size_t)depth_of(self),
        .pixels = (size_t)dst->info.shape[2],
        .src_step = (size_t)(self->window.stride[1] * self->steps[1]),
        .dst_step = (size_t)ac_step(dst, 2),
        .residual_steps = {(size_t)ac_step(residual, 2), (size_t)ac_step(residual, 3)},
        .core = core,
    };
    bool is_fused = ac_activation_bounds(params->activation, &row.low, &row.high);
    int64_t first = group * self->outputs;
    for (int64_t c = 0; c < self->outputs; c += self->takes_dots ? 1 : row.panel.width) {
        row.dst = ac_pixel(dst, image, y, 0) + first + c;
        if (residual->present)
            row.residual = ac_pixel(residual, image, y, 0) + (first + c) * ac_step(residual, 3);
        if (self->takes_dots) {
            compute_dots(call, &row, first + c);
        } else {
            row.panel = ac_float_panel_at(call, &self->product, group, c);
            AC_KERNEL(call, ac_direct_f32)(&row);
        }
    }
    ac_matrix results = {ac_pixel(dst, image, y, 0) + first, dst->info.strides[2], 0};
    if (!is_fused || self->takes_dots)
        ac_activate_rows(call, params->activation, results, dst->info.shape[2], self->outputs);
}

static void compute_band(const ac_call *call, int64_t image, int64_t group, int64_t top,
                         int64_t rows, float *lines)
{
    const state *self = call->state;
    const ac_window *window = &self->window;
    const int32_t *offsets = ac_advance(lines, self->offsets_offset);
    ac_core_kind core = ac_core_kind_of_caller(call);
    for (int64_t row = 0, copied = 0; row < rows; row++) {
        for (; copied < inputs_under(window, 0, row + 1); copied++)
            copy_line(call, lines + copied * self->steps[0], image, group,
                      top * window->stride[0] - window->before[0] + copied);
        compute_row(call, lines + row * window->stride[0] * self->steps[0], offsets, image, group,
                    top + row, core);
    }
}

static void compute_bands(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    int64_t height = call->outputs[0].info.shape[1], bands = ac_divide_up(height, self->band_rows);
    list_offsets(self, scratch);
    for (int64_t item = begin; item < end; item++) {
        int64_t top = item % bands * self->band_rows;
        compute_band(call, item / bands / self->groups, item / bands % self->groups, top,
                     ac_min(self->band_rows, height - top), scratch);
    }
}

static void run_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    int64_t height = call->outputs[0].info.shape[1];
    list_offsets(self, scratch);
    for (int64_t row = begin, rows; row < end; row += rows) {
        rows = ac_min(self->band_rows, ac_min(end - row, height - row % height));
        for (int64_t group = 0; group < self->groups; group++)
            compute_band(call, row / height, group, row % height, rows, scratch);
    }
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const int64_t *dst = call->outputs[0].info.shape;
    int64_t items = dst[0] * self->groups * ac_divide_up(dst[1], self->band_rows);
    ac_parallel_for(call, items, (int64_t)(call->operations / 2) / items, compute_bands, call);
    return AC_OK;
}

const ac_implementation ac_convolution_direct_cpu = {
    .name = "direct",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ROWS},
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
    .run_rows = run_rows,
};
