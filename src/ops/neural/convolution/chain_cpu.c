/* Runs a chain depth first. Each thread takes a band of the last output, and pulls a few rows at a
 * time through the layers, so the tensors between them exist only as small windows of rows. */
#include "backends/cpu/cpu.h"
#include "ops/neural/convolution/chain.h"
#include "ops/neural/pooling/pooling.h"
#include "runtime/inner_call.h"

#include <string.h>

enum {
    MOST_LINKS = AC_CHAIN_MOST_CONVOLUTIONS + 1,
    BAND_ROWS = 64, /* bands compute their neighbours' edges again, so there are few of them */
};

typedef struct layer_plan {
    ac_inner_call inner;
    ac_operand dst;
    ac_window window;
    int64_t step;       /* the output rows that it computes at a time */
    size_t rows_offset; /* of its input's window, in a thread's scratch memory */
} layer_plan;

typedef struct state {
    layer_plan layers[MOST_LINKS];
    int64_t bands;
} state;

/* Rows are counted through all images. */
typedef struct row_range {
    int64_t begin, end;
} row_range;

/* What one thread knows. */
typedef struct pipeline {
    const state *self;
    char *scratch;
    ac_chain_link links[MOST_LINKS];
    row_range held[MOST_LINKS]; /* in the window of each layer's input */
} pipeline;

/* Returns the bytes of its input's window. Steps are even, since kernels like pairs of rows. */
static size_t plan_window(const ac_chain_link *link, layer_plan *layer)
{
    const ac_tensor_info *src = &link->inputs[AC_SRC].info;
    layer->window = link->call.input_count == 1 ? ac_pooling_window(&link->call)
                                                : ac_convolution_window(&link->call);
    int64_t reach = ac_window_reach(&layer->window, 0), stride = layer->window.stride[0];
    int64_t fitting =
        (ac_caches_of(link->call.context).l2 / 4 / (int64_t)src->strides[1] - reach) / stride + 1;
    layer->step = ac_max(fitting - fitting % 2, 2);
    return (size_t)ac_min((layer->step - 1) * stride + reach, src->shape[1]) * src->strides[1];
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    int length = ac_chain_length(call);
    size_t window_bytes[MOST_LINKS];
    for (int i = 0; i < length; i++) {
        layer_plan *layer = &self->layers[i];
        ac_chain_link link;
        ac_chain_infer_link(call, i, i ? &layer[-1].dst : &call->inputs[AC_SRC], &link);
        layer->dst = link.dst = i + 1 < length ? link.dst : call->outputs[0];
        const char *reason = ac_inner_plan(call, &layer->inner, link.call, true);
        if (reason)
            return reason;
        window_bytes[i] = plan_window(&link, layer);
    }
    for (int i = 1; i < length; i++)
        self->layers[i].rows_offset = ac_reserve(&call->thread_scratch_bytes, window_bytes[i]);

    int64_t rows = ac_info_extent(&call->outputs[0].info, 0, 2);
    int64_t threads = ac_context_threads(call->context);
    self->bands = ac_min(
        threads * ac_max(rows / (threads * ac_threshold(call->context, BAND_ROWS)), 1), rows);
    return NULL;
}

/* Spares a planar image its transposition. */
static const char *plan_for_any_strides(ac_call *call)
{
    const state *self = call->state;
    for (int i = AC_RESIDUAL; i < call->input_count; i += AC_CHAIN_INPUTS_EACH)
        if (call->inputs[i].present)
            return "there is a residual";
    const char *reason = plan(call);
    if (!reason && self->layers[0].inner.implementation->strides.inputs != AC_STRIDES_ANY)
        return "the first layer needs dense channels";
    return reason;
}

static void open_link(const ac_call *call, int index, ac_chain_link *link)
{
    const layer_plan *layer = &((const state *)call->state)->layers[index];
    ac_chain_link_at(call, index, index ? &layer[-1].dst : &call->inputs[AC_SRC], link);
    link->dst = index + 1 < ac_chain_length(call) ? layer->dst : call->outputs[0];
    link->call = ac_inner_completed(call, &layer->inner, link->call);
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    for (int i = 0; i < ac_chain_length(call); i++) {
        ac_chain_link link;
        open_link(call, i, &link);
        ac_inner_pack(call, &self->layers[i].inner, link.call);
    }
}

/* The output rows are of one image. */
static row_range rows_under(const ac_chain_link *link, const ac_window *window, row_range output)
{
    int64_t height = link->inputs[AC_SRC].info.shape[1], output_height = link->dst.info.shape[1];
    int64_t first = output.begin / output_height * height;
    int64_t top = output.begin % output_height * window->stride[0] - window->before[0];
    int64_t bottom =
        top + (output.end - output.begin - 1) * window->stride[0] + ac_window_reach(window, 0);
    return (row_range){first + ac_clamp(top, 0, height), first + ac_clamp(bottom, 0, height)};
}

/* Moves the window of a layer's input down, and returns the rows that it still lacks. Both layers
 * go on addressing a whole tensor, which is made to lie so that those rows are in the window. */
static row_range slide(pipeline *work, int index, row_range needed)
{
    ac_operand *src = &work->links[index].inputs[AC_SRC];
    char *window = work->scratch + work->self->layers[index].rows_offset;
    ptrdiff_t row_bytes = (ptrdiff_t)src->info.strides[1];
    row_range held = work->held[index];
    int64_t kept = needed.begin < held.begin ? 0 : ac_max(held.end - needed.begin, 0);
    if (kept)
        memmove(window, window + (needed.begin - held.begin) * row_bytes, (size_t)kept * row_bytes);
    src->at.data = work->links[index - 1].dst.at.data = window - needed.begin * row_bytes;
    work->held[index] = needed;
    return (row_range){needed.begin + kept, needed.end};
}

static void compute(pipeline *work, int index, row_range rows) // NOLINT(misc-no-recursion)
{
    const layer_plan *layer = &work->self->layers[index];
    const ac_chain_link *link = &work->links[index];
    int64_t height = link->dst.info.shape[1];
    for (row_range part = {rows.begin, rows.end}; part.begin < rows.end; part.begin = part.end) {
        if (index > 0) {
            int64_t image_end = ac_round_up(part.begin + 1, height);
            part.end = ac_min(ac_min(part.begin + layer->step, image_end), rows.end);
            compute(work, index - 1, slide(work, index, rows_under(link, &layer->window, part)));
        }
        layer->inner.implementation->run_rows(&link->call, part.begin, part.end, work->scratch);
    }
}

static void compute_bands(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    pipeline work = {call->state, .scratch = scratch};
    int length = ac_chain_length(call);
    for (int i = 0; i < length; i++)
        open_link(call, i, &work.links[i]);
    int64_t rows = ac_info_extent(&call->outputs[0].info, 0, 2), bands = work.self->bands;
    compute(&work, length - 1, (row_range){rows * begin / bands, rows * end / bands});
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    ac_parallel_for(call, self->bands, (int64_t)call->operations / self->bands, compute_bands,
                    call);
    return AC_OK;
}

#define PACKED(layer) (AC_WEIGHTS_AND_BIAS << (layer) * AC_CHAIN_INPUTS_EACH)
#define ANY_TYPE                                                                                   \
    .strides.outputs = AC_STRIDES_MATRIX, .state_size = sizeof(state),                             \
    .packed_inputs = PACKED(0) | PACKED(1) | PACKED(2) | PACKED(3) | PACKED(4) | PACKED(5),        \
    .packs_only_weights = true, .pack = pack, .run = run
#define OF_MATRICES .strides.inputs = AC_STRIDES_MATRIX, .plan = plan, ANY_TYPE

const ac_implementation ac_chain_of_any_strides_cpu = {
    .name = "bands", .strides.inputs = AC_STRIDES_ANY, .plan = plan_for_any_strides, ANY_TYPE};
const ac_implementation ac_chain_cpu = {.name = "bands", OF_MATRICES};
const ac_implementation ac_chain_f16_cpu = {.name = "f16_bands", .f16 = AC_F16_ONLY, OF_MATRICES};
const ac_implementation ac_chain_int8_cpu = {
    .name = "bands_int8", .is_quantized = true, OF_MATRICES};
