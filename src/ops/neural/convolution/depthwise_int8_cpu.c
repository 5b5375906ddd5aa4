#include "ops/neural/convolution/depthwise_int8.h"

enum { MOST_PART_BYTES = 4 << 20, FEWEST_PART_PIXELS = 16 };

AC_DECLARE_KERNEL_OF(AC_INT8_BUILDS, const ac_depthwise_int8_kernel, ac_depthwise_int8);

static int64_t columns_under(const ac_window *window, int64_t pixels)
{
    return (pixels - 1) * window->stride[1] + ac_window_reach(window, 1);
}

static int64_t blocks_of(const ac_depthwise_int8 *layer)
{
    return ac_divide_up(layer->product.groups, layer->kernel->channels);
}

static const char *plan(ac_call *call)
{
    ac_depthwise_int8 *layer = call->state;
    layer->product = ac_quantized_product_of(call);
    if (!layer->product.is_depthwise)
        return "a group has more than one channel";
    const ac_window *window = &layer->product.window;
    const ac_depthwise_int8_kernel *kernel = layer->kernel = AC_KERNEL(call, ac_depthwise_int8);
    call->extensions = call->context->host->features & (AC_DOTPROD | AC_VNNI);
    layer->src = ac_int8_code_of(&call->inputs[AC_SRC].info, kernel->is_unsigned);
    layer->weights = ac_int8_code_of(&call->inputs[AC_WEIGHTS].info, false);
    layer->groups = ac_divide_up(window->size[0], kernel->group_lines);
    int64_t column_bytes = layer->groups * kernel->tap_bytes, width = layer->product.out.size[1];
    layer->block_bytes = (size_t)(kernel->header_bytes + window->size[1] * column_bytes);
    call->packed_bytes = ac_size_multiply(blocks_of(layer), layer->block_bytes);

    /* The interleaved columns of a part should stay in the first cache. */
    int64_t most = ac_max(ac_caches_of(call->context).l1 / 2 / column_bytes / window->stride[1],
                          ac_max(ac_window_reach(window, 1), FEWEST_PART_PIXELS));
    layer->part_width = ac_divide_up(width, ac_divide_up(width, most));
    size_t bytes = ac_size_multiply(columns_under(window, layer->part_width), column_bytes);
    if (bytes > MOST_PART_BYTES)
        return "its windows lie too far apart";
    size_t *scratch = &call->thread_scratch_bytes;
    ac_reserve(scratch, (size_t)(layer->groups * kernel->group_lines) * sizeof(void *));
    layer->columns_offset = ac_reserve(scratch, bytes);
    return NULL;
}

static void pack_blocks(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_depthwise_int8 *layer = call->state;
    for (int64_t block = begin; block < end; block++)
        layer->kernel->pack(call, layer, block);
}

static void pack(const ac_call *call)
{
    const ac_depthwise_int8 *layer = call->state;
    ac_parallel_for(call, blocks_of(layer), 16 * (int64_t)layer->block_bytes, pack_blocks, call);
}

/* `line` is numbered through all images. */
static void convolve_part(const ac_call *call, int64_t line, int64_t x, bool is_in_order,
                          void *scratch)
{
    const ac_depthwise_int8 *layer = call->state;
    const ac_quantized_product *product = &layer->product;
    const ac_window *window = &product->window;
    int64_t count = ac_min(layer->part_width, product->out.size[1] - x);
    int64_t left = x * window->stride[1] - window->before[1], total = columns_under(window, count);
    int64_t before = ac_clamp(-left, 0, total);
    int64_t inside = ac_clamp(product->in.size[1] - left - before, 0, total - before);

    const size_t *strides = product->src_strides;
    const uint8_t **lines = scratch, *src = call->inputs[AC_SRC].at.data;
    size_t start = line / product->out.size[0] * strides[0] + (left + before) * strides[2];
    int64_t y = line % product->out.size[0] * window->stride[0] - window->before[0];
    for (int64_t i = 0; i < layer->groups * layer->kernel->group_lines; i++) {
        bool exists = i < window->size[0] && y >= 0 && y < product->in.size[0] && inside;
        lines[i] = exists ? src + (start + y * strides[1]) : NULL;
        y += window->dilation[0];
    }
    ac_depthwise_int8_part part = {
        .lines = lines,
        .before = (size_t)before,
        .inside = (size_t)inside,
        .total = (size_t)total,
        .columns = ac_advance(scratch, layer->columns_offset),
        .packed = call->packed.data,
        .dst = ac_advance(call->outputs[0].at.data,
                          (line * product->out.size[1] + x) * product->dst_stride),
        .count = (size_t)count,
        .is_in_order = is_in_order,
    };
    layer->kernel->convolve(layer, &part);
    if (layer->finisher.finish)
        layer->finisher.finish(
            layer->finisher.argument,
            (ac_finished_part){line * product->out.size[1] + x, count, 0, product->groups});
    if (!product->output.adds)
        return;
    const ac_operand *residual = &call->inputs[AC_RESIDUAL];
    const size_t *steps = residual->info.strides;
    ac_matrix addend = {ac_advance(ac_row(residual, line / product->out.size[0]),
                                   line % product->out.size[0] * steps[1] + x * steps[2]),
                        .row_stride = steps[2]};
    ac_add_byte_rows(ac_residual_adder(call, &product->output),
                     (ac_matrix){part.dst, .row_stride = product->dst_stride}, addend, count,
                     product->groups);
}

static int64_t parts_in_line(const ac_depthwise_int8 *layer)
{
    return ac_divide_up(layer->product.out.size[1], layer->part_width);
}

static void convolve_parts(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_depthwise_int8 *layer = call->state;
    int64_t parts = parts_in_line(layer);
    bool is_in_order = ac_core_kind_of_caller(call) != AC_CORE_OUT_OF_ORDER;
    for (int64_t item = begin; item < end; item++)
        convolve_part(call, item / parts, item % parts * layer->part_width, is_in_order, scratch);
}

static void run_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    int64_t parts = parts_in_line(((const ac_call *)argument)->state);
    convolve_parts(argument, begin * parts, end * parts, scratch);
}

static ac_status run(const ac_call *call)
{
    const ac_depthwise_int8 *layer = call->state;
    const ac_quantized_product *product = &layer->product;
    int64_t cost =
        layer->part_width * product->groups * product->window.size[0] * product->window.size[1];
    ac_parallel_for(call, product->out.batch * product->out.size[0] * parts_in_line(layer), cost,
                    convolve_parts, call);
    return AC_OK;
}

void ac_run_depthwise_sums(const ac_call *call, uint8_t padding, ac_finisher finisher)
{
    ac_depthwise_int8 own = *(const ac_depthwise_int8 *)call->state;
    own.src.zero_point = padding ^ own.src.flip;
    own.finisher = finisher;
    ac_call padded = *call;
    padded.state = &own;
    run(&padded);
}

const ac_implementation ac_quantized_depthwise_cpu = {
    .name = "depthwise_int8",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_MATRIX},
    .state_size = sizeof(ac_depthwise_int8),
    .is_quantized = true,
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
    .run_rows = run_rows,
};
