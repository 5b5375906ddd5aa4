/* Cuts a product into blocks that fit the caches, and packs B. */
#include "backends/cpu/product/plan.h"

#include <string.h>

enum { FEWEST_BLOCK_ROWS = 48, MOST_BLOCK_ROWS = 240, ITEMS_PER_THREAD = 4, RUN_STEP = 8 };
enum { MOST_EXACT_DEPTH = 32768 }; /* at which 32 bits hold any sum of 255 x 255 */
enum { MOST_TRANSPOSED_BYTES = 1 << 20, MOST_SME2_ROWS = 4 * AC_SME2_ROWS };

/* With fewer rows or columns, NEON is as fast, and needs no change of mode. */
bool ac_product_suits_sme2(const ac_call *call, int64_t rows, int64_t columns, int64_t row_bytes)
{
    return ac_may_use(call, AC_SME2) && rows >= 8 && columns > 4 && row_bytes > 0 &&
           row_bytes <= 4 * MOST_TRANSPOSED_BYTES / AC_SME2_ROWS;
}

static int64_t transposed_row_bytes(const ac_product *product)
{
    int64_t bytes = product->padded_depth / product->segments * product->value_bytes;
    return product->segments * ac_round_up(bytes, AC_SME2_UNIT_BYTES);
}

static int64_t padded(const ac_product *product, int64_t columns)
{
    return ac_round_up(columns, product->kernel->column_step);
}

static size_t bytes_of_panel(const ac_product *product, int64_t columns)
{
    const ac_product_kernel *kernel = product->kernel;
    size_t column_bytes = ac_size_add(
        kernel->bias_bytes, ac_size_multiply(product->padded_depth, product->value_bytes));
    size_t bytes = ac_size_add(kernel->header_bytes,
                               kernel->weight_bytes
                                   ? kernel->weight_bytes(product)
                                   : ac_size_multiply(padded(product, columns), column_bytes));
    return ac_reserve(&bytes, 0);
}

static int64_t packed_count(const ac_product *product)
{
    return product->packs_while_running ? 0
           : product->b_count           ? product->b_count
                                        : product->batches;
}

/* A last panel of one vector is slow, so the columns are shared evenly among the fewest panels. */
static void plan_panels(ac_product *product)
{
    if (!product->panel_columns) {
        int64_t fewest = ac_divide_up(product->columns, product->kernel->panel_columns);
        product->panel_columns = padded(product, ac_divide_up(product->columns, fewest));
    }
    product->panels = ac_divide_up(product->columns, product->panel_columns);
    int64_t last_columns = product->columns - (product->panels - 1) * product->panel_columns;
    product->panel_bytes = bytes_of_panel(product, product->panel_columns);
    product->b_bytes = ac_size_add(ac_size_multiply(product->panels - 1, product->panel_bytes),
                                   bytes_of_panel(product, last_columns));
}

/* One run of a panel stays in the cache while the tiles of a block's rows pass over it. */
static void plan_runs(ac_product *product, const ac_context *context)
{
    int64_t length = product->padded_depth / product->segments;
    product->run_segments = product->segments;
    product->run_length = length;
    if (!product->kernel->longest_run || length == 0)
        return;
    int64_t longest = ac_round_up(ac_threshold(context, product->kernel->longest_run), RUN_STEP);
    int64_t runs = ac_divide_up(product->segments, ac_max(longest / length, 1));
    product->run_segments = ac_divide_up(product->segments, runs);
    product->run_length =
        ac_round_up(ac_divide_up(length, ac_divide_up(length, longest)), RUN_STEP);
}

/* A block of rows stays in a cache while every panel passes over it. Weights that do not stay in
 * the second cache are read again for each block, and so get large blocks, which are few. */
static int64_t most_block_rows(const ac_product *product, ac_caches caches)
{
    if (product->uses_sme2)
        return ac_clamp(MOST_TRANSPOSED_BYTES / transposed_row_bytes(product), AC_SME2_ROWS,
                        MOST_SME2_ROWS);
    int64_t rows = MOST_BLOCK_ROWS;
    if (product->kernel->prepare_a) {
        int64_t row_bytes = product->padded_depth * product->kernel->a_value_bytes;
        rows = (product->caches_weights ? caches.l1 : caches.l2) / 2 / row_bytes;
    } else if (product->caches_weights) {
        int64_t row_values = product->depth / product->segments + product->patch_length + 1;
        rows = caches.l2 / 8 / (row_values * product->value_bytes);
    }
    rows = ac_clamp(rows, FEWEST_BLOCK_ROWS, MOST_BLOCK_ROWS);
    return ac_clamp(caches.l2 / 8 / (product->segments * (int64_t)sizeof(void *)), 1, rows);
}

static void plan_blocks(ac_product *product, const ac_context *context)
{
    ac_caches caches = ac_caches_of(context);
    product->caches_weights =
        !product->packs_while_running && !product->kernel->weight_bytes &&
        product->depth * product->columns * product->value_bytes <= caches.l2 / 2;
    /* A few rows over the limit are not worth another pass over the weights. */
    int64_t most = most_block_rows(product, caches), threads = ac_context_threads(context);
    int64_t blocks = ac_divide_up(ac_max(product->rows - most / 4, 1), most);
    if (threads > 1)
        blocks = ac_max(
            blocks, ac_divide_up(ITEMS_PER_THREAD * threads, product->batches * product->panels));
    product->block_rows =
        ac_round_up(ac_divide_up(product->rows, blocks),
                    product->uses_sme2 ? AC_SME2_ROWS : product->kernel->tile_rows);
}

static size_t plan_scratch(ac_product *product)
{
    const ac_product_kernel *kernel = product->kernel;
    size_t rows = (size_t)product->block_rows, bytes = sizeof(ac_held_block);
    product->a_offset = ac_reserve(
        &bytes, kernel->prepare_a ? kernel->a_bytes(product, rows)
                                  : ac_size_multiply(rows * sizeof(void *), product->segments));
    product->patch_offset =
        ac_reserve(&bytes, ac_size_multiply(rows * product->value_bytes, product->patch_length));
    product->totals_offset =
        ac_reserve(&bytes, rows * product->panel_columns * kernel->total_bytes);
    product->panel_offset =
        ac_reserve(&bytes, product->packs_while_running ? product->panel_bytes : 0);
    if (product->uses_sme2)
        product->transposed_offset =
            ac_reserve(&bytes, rows * (size_t)transposed_row_bytes(product));
    return bytes;
}

static void plan_for_kernel(ac_call *call, ac_product *product)
{
    product->segments = ac_max(product->segments, 1);
    product->scale = product->scale != 0 ? product->scale : 1;
    product->padded_depth = product->depth;
    if (product->kernel->prepare_a) {
        product->padded_depth = ac_round_up(ac_max(product->depth, 1), product->kernel->depth_step);
        product->segments = 1;
        product->patch_length = 0;
    }
    plan_panels(product);
    plan_runs(product, call->context);
    plan_blocks(product, call->context);
    product->packed_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(packed_count(product), product->b_bytes));
    size_t bytes = plan_scratch(product);
    if (bytes > call->thread_scratch_bytes)
        call->thread_scratch_bytes = bytes;
}

const char *ac_product_plan(ac_call *call, ac_product *product, const ac_tensor_info *a,
                            const ac_tensor_info *b)
{
    const ac_product_kernel *kernel = product->kernel = ac_product_kernel_for(call, a->type);
    if (!kernel)
        return "this processor has no arithmetic of the type";
    product->value_bytes = (int64_t)ac_data_type_size(a->type);
    if (kernel->prepare_a) {
        product->a = ac_int8_code_of(a, kernel->type == AC_TYPE_QASYMM8);
        product->b = ac_int8_code_of(b, false);
    }
    product->uses_sme2 = ac_product_suits_sme2(call, product->rows, product->columns,
                                               product->depth * product->value_bytes);
    call->extensions |= product->uses_sme2 ? AC_SME2 : 0;
    plan_for_kernel(call, product);
    return NULL;
}

const char *ac_product_plan_hybrid(ac_call *call, ac_product *product)
{
    ac_hybrid_format *format = &product->hybrid;
    if (!format->block_size || format->block_size > product->depth)
        format->block_size = ac_max(product->depth, 1);
    bool is_exact = format->bits == 8 && format->block_size >= product->depth &&
                    product->depth <= MOST_EXACT_DEPTH;
    product->kernel = ac_hybrid_kernel_for(call, format->rows == AC_ROWS_F32 ? AC_HYBRID_FLOATS
                                                 : is_exact                  ? AC_HYBRID_BYTES
                                                                             : AC_HYBRID_NIBBLES);
    product->value_bytes = 1;
    product->a.flip = product->kernel->type == AC_TYPE_QASYMM8 ? 0 : 128;
    plan_for_kernel(call, product);
    return NULL;
}

ac_float_panel ac_float_panel_at(const ac_call *call, const ac_product *product, int64_t batch,
                                 int64_t column)
{
    char *start = ac_panel_at(call, product, batch, column / product->panel_columns);
    int64_t columns = ac_min(product->panel_columns, product->columns - column);
    int64_t width = padded(product, columns);
    return (ac_float_panel){start, start + width * product->value_bytes, columns, width};
}

void ac_pack_bias(void *row, size_t value_bytes, int64_t width, const ac_operand *bias,
                  int64_t first, int64_t columns)
{
    memset(row, 0, (size_t)width * value_bytes);
    if (bias && bias->present && columns > 0)
        ac_copy_row(row, (ptrdiff_t)value_bytes, ac_row(bias, first),
                    (ptrdiff_t)bias->info.strides[0], (size_t)columns, value_bytes);
}

void ac_pack_panel(void *panel, const ac_product *product, const ac_product_weights *weights,
                   int64_t batch, int64_t index)
{
    int64_t column = index * product->panel_columns, first = batch * product->columns + column;
    int64_t columns = ac_min(product->panel_columns, product->columns - column);
    ac_product_weights b = *weights;
    b.data = ac_advance(b.data, batch * b.batch_stride + column * b.column_stride);
    if (product->kernel->bias_bytes)
        ac_pack_bias(panel, (size_t)product->kernel->bias_bytes, padded(product, columns), b.bias,
                     first, columns);
    product->kernel->pack_b(panel, product, &b, first, columns);
}

typedef struct packing {
    const ac_call *call;
    const ac_product *product;
    const ac_product_weights *b;
} packing;

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const packing *work = argument;
    for (int64_t item = begin; item < end; item++) {
        int64_t batch = item / work->product->panels, index = item % work->product->panels;
        ac_pack_panel(ac_panel_at(work->call, work->product, batch, index), work->product, work->b,
                      batch, index);
    }
}

void ac_product_pack(const ac_call *call, const ac_product *product, const ac_product_weights *b)
{
    ac_parallel_for(call, packed_count(product) * product->panels,
                    4 * product->padded_depth * product->panel_columns, pack_panels,
                    &(packing){call, product, b});
}
