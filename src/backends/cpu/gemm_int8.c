#include "backends/cpu/gemm_int8.h"

#include "backends/cpu/features.h"

#include <string.h>

/* A block of rows stays in the first cache while the panels pass, if the weights stay in the
 * second. Otherwise they are read again for each block, so blocks grow to the size of the second.
 */
enum {
    SMALL_BLOCK_BYTES = 16 << 10,
    LARGE_BLOCK_BYTES = 256 << 10,
    CACHED_WEIGHT_BYTES = 256 << 10,
    FEWEST_BLOCK_ROWS = 48,
    MOST_BLOCK_ROWS = 240,
    ITEMS_PER_THREAD = 4,
};

/* A thread's last block, which it need not gather again for its next range of items. */
typedef struct held_block {
    int64_t number; /* through all batches, or -1 */
    ac_gemm_int8_block block;
} held_block;

AC_DECLARE_INT8_KERNEL(const ac_gemm_int8_kernel, ac_gemm_int8);

const ac_gemm_int8_kernel *ac_gemm_int8_kernel_for(const ac_call *call)
{
    return AC_INT8_KERNEL(call, ac_gemm_int8);
}

ac_int8_code ac_int8_code_of(const ac_tensor_info *info, bool is_unsigned)
{
    if ((info->type == AC_TYPE_QASYMM8) == is_unsigned)
        return (ac_int8_code){0, info->quantization.zero_point};
    return (ac_int8_code){128, info->quantization.zero_point + (is_unsigned ? 128 : -128)};
}

/* As narrow as they can be without being more, since a last panel of one vector is slow. */
static int64_t choose_panel_columns(const ac_gemm_int8 *gemm)
{
    int64_t panels = ac_divide_up(gemm->columns, gemm->kernel->panel_columns);
    return ac_round_up(ac_divide_up(gemm->columns, panels), gemm->kernel->column_step);
}

static int64_t choose_block_rows(const ac_gemm_int8 *gemm, const ac_context *context)
{
    int threads = ac_context_threads(context);
    bool are_cached = gemm->depth * gemm->columns <= ac_threshold(context, CACHED_WEIGHT_BYTES);
    int64_t row_bytes = gemm->depth * (gemm->kernel->widen ? 2 : 1);
    int64_t rows = ac_clamp(
        ac_threshold(context, are_cached ? SMALL_BLOCK_BYTES : LARGE_BLOCK_BYTES) / row_bytes,
        FEWEST_BLOCK_ROWS, MOST_BLOCK_ROWS);
    int64_t blocks = ac_max((gemm->rows + rows / 4) / rows, 1);
    if (threads > 1)
        blocks = ac_max(blocks, ac_divide_up((int64_t)ITEMS_PER_THREAD * threads,
                                             gemm->batches * gemm->panels));
    return ac_round_up(ac_divide_up(gemm->rows, blocks), gemm->kernel->tile_rows);
}

void ac_gemm_int8_plan(ac_call *call, ac_gemm_int8 *gemm, const ac_tensor_info *a,
                       const ac_tensor_info *b)
{
    const ac_gemm_int8_kernel *kernel = gemm->kernel = ac_gemm_int8_kernel_for(call);
    gemm->a = ac_int8_code_of(a, kernel->is_unsigned);
    gemm->b = ac_int8_code_of(b, false);
    gemm->depth = ac_round_up(ac_max(gemm->length, 1), kernel->depth_step);
    gemm->panel_columns = choose_panel_columns(gemm);
    gemm->panels = ac_divide_up(gemm->columns, gemm->panel_columns);
    gemm->panel_bytes =
        (size_t)ac_round_up(kernel->header_bytes + gemm->panel_columns * gemm->depth, AC_ALIGNMENT);
    gemm->packed_offset = ac_reserve(
        &call->packed_bytes, ac_size_multiply(gemm->batches * gemm->panels, gemm->panel_bytes));

    gemm->block_rows = choose_block_rows(gemm, call->context);
    size_t *scratch = &call->thread_scratch_bytes, bytes = (size_t)(gemm->block_rows * gemm->depth);
    gemm->held_offset = ac_reserve(scratch, sizeof(held_block));
    gemm->rows_offset = ac_reserve(scratch, bytes);
    if (kernel->widen)
        gemm->wide_offset = ac_reserve(scratch, 2 * (bytes + AC_MAX_VECTOR_BYTES));
    gemm->terms_offset = ac_reserve(scratch, (size_t)gemm->block_rows * sizeof(int32_t));
}

/* Panels are numbered through all batches. */
static void *panel_at(const ac_call *call, const ac_gemm_int8 *gemm, int64_t index)
{
    return ac_advance(call->packed.data, gemm->packed_offset + index * gemm->panel_bytes);
}

typedef struct task {
    const ac_call *call;
    const ac_gemm_int8 *gemm;
    ac_int8_column (*column_at)(const ac_call *call, int64_t column);
    const ac_gemm_int8_job *job;
} task;

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const task *work = argument;
    const ac_gemm_int8 *gemm = work->gemm;
    for (int64_t index = begin; index < end; index++) {
        int64_t batch = index / gemm->panels, first = index % gemm->panels * gemm->panel_columns;
        int count = (int)ac_min(gemm->panel_columns, gemm->columns - first);
        ac_int8_column columns[AC_MAX_INT8_PANEL_COLUMNS];
        for (int i = 0; i < count; i++)
            columns[i] = work->column_at(work->call, batch * gemm->columns + first + i);
        gemm->kernel->pack(panel_at(work->call, gemm, index), gemm, columns, count);
    }
}

void ac_gemm_int8_pack(const ac_call *call, const ac_gemm_int8 *gemm,
                       ac_int8_column (*column_at)(const ac_call *call, int64_t column))
{
    ac_parallel_for(call, gemm->batches * gemm->panels, 4 * (int64_t)gemm->panel_bytes, pack_panels,
                    &(task){call, gemm, .column_at = column_at});
}

void ac_gemm_int8_copy(const ac_gemm_int8 *gemm, const ac_int8_runs *runs)
{
    gemm->kernel->copy(runs, gemm->a.flip);
}

void ac_gemm_int8_clear(const ac_gemm_int8 *gemm, uint8_t *rows, int64_t count)
{
    memset(rows, gemm->a.zero_point, (size_t)(count * gemm->depth));
}

/* Points the block at its rows as bytes. Any values pad a row, since B has zeros there. */
static void find_bytes(const task *work, int64_t batch, int64_t first, uint8_t *gathered,
                       ac_gemm_int8_block *block)
{
    const ac_gemm_int8 *gemm = work->gemm;
    const ac_gemm_int8_job *job = work->job;
    size_t length = (size_t)gemm->length, depth = block->depth;
    block->a = gathered;
    block->a_stride = depth;
    if (length == 0)
        return;
    if (job->gather) {
        job->gather(work->call, batch, first, (int64_t)block->rows, gathered);
        return;
    }
    const uint8_t *a = job->a + first * job->a_stride + batch * gemm->length;
    bool is_one_run = length == depth && job->a_stride == depth;
    if (!gemm->a.flip && (gemm->kernel->widen ? is_one_run : length == depth)) {
        block->a = a;
        block->a_stride = job->a_stride;
    } else if (is_one_run) {
        ac_gemm_int8_copy(gemm,
                          &(ac_int8_runs){a, gathered, block->rows * depth, .counts = {1, 1}});
    } else {
        ac_gemm_int8_copy(
            gemm,
            &(ac_int8_runs){a, gathered, length, {1, block->rows}, {0, job->a_stride}, {0, depth}});
    }
}

/* Fills in all but the panel's side of the block. */
static void take_rows(const task *work, int64_t batch, int64_t first, void *scratch,
                      ac_gemm_int8_block *block)
{
    const ac_gemm_int8 *gemm = work->gemm;
    *block = (ac_gemm_int8_block){
        .rows = (size_t)ac_min(gemm->block_rows, gemm->rows - first),
        .depth = (size_t)gemm->depth,
        .range = work->job->range,
        .dst_stride = work->job->dst_stride,
        .upcoming_bytes = gemm->panel_bytes,
    };
    find_bytes(work, batch, first, ac_advance(scratch, gemm->rows_offset), block);
    if (gemm->b.zero_point) {
        int32_t *terms = ac_advance(scratch, gemm->terms_offset);
        gemm->kernel->sum_rows(terms, block, (size_t)gemm->length, -gemm->b.zero_point);
        block->row_terms = terms;
    }
    if (gemm->kernel->widen) {
        int16_t *values = ac_advance(scratch, gemm->wide_offset);
        gemm->kernel->widen(values, block->a, block->rows * block->depth);
        block->a = (const uint8_t *)values;
        block->a_stride = block->depth * sizeof *values;
    }
}

/* An item is one panel, for one block of rows. */
static void multiply_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const task *work = argument;
    const ac_gemm_int8 *gemm = work->gemm;
    const ac_gemm_int8_job *job = work->job;
    int64_t blocks = ac_divide_up(gemm->rows, gemm->block_rows);
    int64_t value_size = job->range ? 1 : sizeof(int32_t);
    held_block *held = ac_advance(scratch, gemm->held_offset);
    ac_gemm_int8_block *block = &held->block;

    for (int64_t item = begin; item < end;) {
        int64_t number = item / gemm->panels;
        int64_t batch = number / blocks, first = number % blocks * gemm->block_rows;
        if (held->number != number)
            take_rows(work, batch, first, scratch, block);
        held->number = number;
        uint8_t *dst = job->dst + first * job->dst_stride + batch * gemm->columns * value_size;
        for (int64_t index = item % gemm->panels; index < gemm->panels && item < end;
             index++, item++) {
            int64_t column = index * gemm->panel_columns;
            block->panel = panel_at(work->call, gemm, batch * gemm->panels + index);
            block->columns = (size_t)ac_min(gemm->panel_columns, gemm->columns - column);
            block->dst = dst + column * value_size;
            gemm->kernel->multiply(block);
        }
    }
}

void ac_gemm_int8_run(const ac_call *call, const ac_gemm_int8 *gemm, const ac_gemm_int8_job *job)
{
    for (int thread = 0; thread < ac_context_threads(call->context); thread++) {
        size_t offset = thread * call->thread_scratch_bytes + gemm->held_offset;
        ((held_block *)ac_advance(call->thread_scratch, offset))->number = -1;
    }
    int64_t items = gemm->batches * ac_divide_up(gemm->rows, gemm->block_rows) * gemm->panels;
    int64_t cost = gemm->block_rows * gemm->panel_columns * (gemm->depth / 8 + 2);
    ac_parallel_for(call, items, cost, multiply_items, &(task){call, gemm, .job = job});
}
