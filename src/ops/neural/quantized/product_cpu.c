#include "ops/neural/quantized/product.h"

typedef struct state {
    ac_quantized_product product;
    ac_gemm_int8 gemm;
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_quantized_product *product = &self->product;
    self->product = ac_quantized_product_of(call);
    self->gemm = (ac_gemm_int8){
        .batches = product->groups,
        .rows = product->out.batch * product->out.size[0] * product->out.size[1],
        .columns = product->columns,
        .length = product->window.size[0] * product->window.size[1] * product->channels,
    };
    ac_gemm_int8_plan(call, &self->gemm, &call->inputs[AC_SRC].info,
                      &call->inputs[AC_WEIGHTS].info);
    return NULL;
}

static void pack(const ac_call *call)
{
    ac_gemm_int8_pack(call, &((const state *)call->state)->gemm, ac_quantized_column);
}

/* Copies the windows of `count` neighbours in a line, of which the same taps lie in the image. */
static void gather_windows(const state *self, const uint8_t *image, ac_taps lines, ac_taps columns,
                           int64_t count, uint8_t *rows)
{
    const ac_window *window = &self->product.window;
    const size_t *strides = self->product.src_strides;
    int64_t channels = self->product.channels;
    int64_t height = lines.end - lines.first, width = columns.end - columns.first;
    if (height < window->size[0] || width < window->size[1])
        ac_gemm_int8_clear(&self->gemm, rows, count);

    /* Taps that follow each other in memory are one run. */
    int64_t merged = window->dilation[1] * strides[2] == (size_t)channels ? width : 1;
    ac_int8_runs runs = {
        .length = (size_t)(merged * channels),
        .counts = {(size_t)height, (size_t)count},
        .src_strides = {window->dilation[0] * strides[1], window->stride[1] * strides[2]},
        .dst_strides = {(size_t)(window->size[1] * channels), (size_t)self->gemm.depth},
    };
    int64_t y = lines.origin + lines.first * window->dilation[0];
    for (int64_t tap = columns.first; height > 0 && tap < columns.end; tap += merged) {
        int64_t x = columns.origin + tap * window->dilation[1];
        runs.src = image + (y * strides[1] + x * strides[2]);
        runs.dst = rows + (lines.first * window->size[1] + tap) * channels;
        ac_gemm_int8_copy(&self->gemm, &runs);
    }
}

static void gather(const ac_call *call, int64_t group, int64_t first, int64_t count, uint8_t *rows)
{
    const state *self = call->state;
    const ac_quantized_product *product = &self->product;
    const ac_window *window = &product->window;
    int64_t height = product->out.size[0], width = product->out.size[1];
    int64_t spare = product->in.size[1] + window->before[1] - ac_window_reach(window, 1);
    int64_t inner_end = spare / window->stride[1] + 1; /* of the windows that have every column */

    for (int64_t line = first / width, x = first % width; count > 0; line++, x = 0) {
        const uint8_t *image =
            ac_advance(call->inputs[AC_SRC].at.data,
                       line / height * product->src_strides[0] + group * product->channels);
        ac_taps lines = ac_window_taps(window, 0, line % height, product->in.size[0]);
        for (int64_t end = ac_min(width, x + count); x < end;) {
            ac_taps columns = ac_window_taps(window, 1, x, product->in.size[1]);
            bool is_inner = columns.end - columns.first == window->size[1];
            int64_t alike = is_inner ? ac_min(inner_end, end) - x : 1;
            gather_windows(self, image, lines, columns, alike, rows);
            rows += alike * self->gemm.depth;
            count -= alike;
            x += alike;
        }
    }
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    ac_gemm_int8_job job = {
        .gather = self->product.matrix_stride ? NULL : gather,
        .a = call->inputs[AC_SRC].at.data,
        .a_stride = self->product.matrix_stride,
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
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
