#include "backends/cpu/gemm.h"

#include "backends/cpu/elementwise.h"

#include <math.h>
#include <string.h>

/* Blocking, for a level 2 cache of 256 KiB and up. A block of rows stays there while every panel
 * passes over it, and so does one panel's block of the depth while the rows' tiles do. */
enum {
    BLOCK_DEPTH = 512,
    FEWEST_BLOCK_ROWS = 48,
    MOST_BLOCK_ROWS = 240,
    ROW_BLOCK_BYTES = 64 << 10,
    POINTER_BYTES = 64 << 10,
    CACHED_WEIGHT_BYTES = 256 << 10,
    CACHED_RESULT_BYTES = 512 << 10,
};

typedef struct task {
    const ac_call *call;
    const ac_gemm *gemm;
    const ac_gemm_weights *weights;
    const ac_gemm_job *job;
    bool is_uncached;
} task;

/* Memory to prefetch while a panel is multiplied. */
typedef struct span {
    uintptr_t start;
    size_t bytes;
} span;

static int64_t depth_of(const ac_gemm *gemm)
{
    return gemm->segments * gemm->segment_length;
}

static int64_t panels_of(const ac_gemm *gemm)
{
    return ac_divide_up(gemm->columns, gemm->panel_columns);
}

static int64_t padded(const ac_gemm *gemm, int64_t columns)
{
    return ac_round_up(columns, gemm->kernel->lanes);
}

static int64_t packed_count(const ac_gemm *gemm)
{
    return gemm->packs_while_running ? 0 : gemm->b_count ? gemm->b_count : gemm->batches;
}

static ac_gemm_panel panel_in(const ac_gemm *gemm, float *memory, int64_t column)
{
    int64_t columns = ac_min(gemm->panel_columns, gemm->columns - column);
    return (ac_gemm_panel){memory, memory + padded(gemm, columns), columns, padded(gemm, columns)};
}

ac_gemm_panel ac_gemm_panel_at(const ac_call *call, const ac_gemm *gemm, int64_t batch,
                               int64_t column)
{
    float *first = ac_advance(call->packed.data, gemm->packed_offset);
    int64_t before = batch * padded(gemm, gemm->columns) + column;
    return panel_in(gemm, first + before * (depth_of(gemm) + 1), column);
}

static int64_t choose_block_rows(const ac_gemm *gemm, const ac_context *context)
{
    /* Weights that do not stay in the cache are read again for each block, so those get few. */
    int64_t row_bytes = (gemm->segment_length + gemm->patch_length + 1) * (int64_t)sizeof(float);
    int64_t rows = ac_clamp(ROW_BLOCK_BYTES / row_bytes, FEWEST_BLOCK_ROWS, MOST_BLOCK_ROWS);
    if (!gemm->caches_weights)
        rows = MOST_BLOCK_ROWS;
    rows =
        ac_clamp(ac_threshold(context, POINTER_BYTES) / (gemm->segments * (int64_t)sizeof(float *)),
                 1, rows);
    int64_t evened = ac_divide_up(gemm->rows, ac_divide_up(gemm->rows, rows));
    return ac_round_up(evened, gemm->kernel->tile_rows);
}

/* A last panel of one vector is slow, so panels are a vector narrower where that evens them. */
static int64_t choose_panel_columns(const ac_gemm *gemm)
{
    int64_t lanes = gemm->kernel->lanes, widest = gemm->kernel->panel_columns / lanes;
    int64_t vectors = ac_divide_up(gemm->columns, lanes);
    bool evens = ac_divide_up(vectors, widest - 1) == ac_divide_up(vectors, widest);
    return (evens ? widest - 1 : widest) * lanes;
}

void ac_gemm_plan(ac_call *call, ac_gemm *gemm)
{
    gemm->kernel = AC_KERNEL(call, ac_gemm_f32);
    gemm->panel_columns = gemm->panel_columns ? gemm->panel_columns : choose_panel_columns(gemm);
    gemm->caches_weights =
        !gemm->packs_while_running && depth_of(gemm) * gemm->columns * (int64_t)sizeof(float) <=
                                          ac_threshold(call->context, CACHED_WEIGHT_BYTES);
    gemm->cached_result_bytes = ac_threshold(call->context, CACHED_RESULT_BYTES);
    gemm->block_depth = ac_threshold(call->context, BLOCK_DEPTH);
    gemm->block_rows = choose_block_rows(gemm, call->context);
    size_t columns =
        ac_size_multiply(packed_count(gemm), padded(gemm, gemm->columns) * sizeof(float));
    gemm->packed_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(columns, depth_of(gemm) + 1));

    size_t bytes = ac_size_multiply(gemm->block_rows * sizeof(float *), gemm->segments);
    gemm->patch_offset =
        ac_reserve(&bytes, ac_size_multiply(gemm->block_rows * sizeof(float), gemm->patch_length));
    if (gemm->packs_while_running)
        gemm->panel_offset = ac_reserve(
            &bytes, ac_size_multiply(gemm->panel_columns * sizeof(float), depth_of(gemm) + 1));
    if (bytes > call->thread_scratch_bytes)
        call->thread_scratch_bytes = bytes;
}

void ac_gemm_pack_bias(ac_gemm_panel panel, const ac_operand *bias, int64_t first)
{
    memset(panel.bias, 0, (size_t)panel.width * sizeof(float));
    for (int64_t i = 0; bias && bias->present && i < panel.columns; i++)
        panel.bias[i] = *(const float *)ac_row(bias, first + i);
}

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const task *work = argument;
    const ac_gemm *gemm = work->gemm;
    for (int64_t item = begin; item < end; item++) {
        int64_t batch = item / panels_of(gemm);
        int64_t first = item % panels_of(gemm) * gemm->panel_columns;
        ac_gemm_panel panel = ac_gemm_panel_at(work->call, gemm, batch, first);
        ac_gemm_weights b = *work->weights;
        ac_gemm_pack_bias(panel, b.bias, batch * gemm->columns + first);
        b.data = ac_advance(b.data, batch * b.batch_stride + first * b.column_stride);
        AC_KERNEL(work->call, ac_gemm_pack_f32)(panel.rows, panel.width, &b, panel.columns);
    }
}

void ac_gemm_pack(const ac_call *call, const ac_gemm *gemm, const ac_gemm_weights *weights)
{
    task work = {call, gemm, .weights = weights};
    ac_parallel_for(call, packed_count(gemm) * panels_of(gemm),
                    4 * depth_of(gemm) * gemm->panel_columns, pack_panels, &work);
}

ac_matrix ac_matrix_of(const ac_operand *operand)
{
    ac_matrix matrix = {0};
    if (operand->present) {
        matrix.data = operand->at.data;
        ac_info_merge_axes(&operand->info, 0, operand->info.rank - 1, &matrix.row_stride);
    }
    return matrix;
}

static float *element(ac_matrix matrix, int64_t row, int64_t column)
{
    return matrix.data ? (float *)ac_advance(matrix.data, row * matrix.row_stride) + column : NULL;
}

void ac_activate_rows(const ac_call *call, ac_activation activation, ac_matrix values, int64_t rows,
                      int64_t columns)
{
    if (values.row_stride == (size_t)columns * sizeof(float)) {
        columns *= rows;
        rows = 1;
    }
    for (int64_t row = 0; activation.kind != AC_ACTIVATION_NONE && row < rows; row++)
        ac_activate(call, activation, element(values, row, 0), (size_t)columns);
}

/* The depth goes in blocks of several short segments, or of parts of a long one. Each block but
 * the first adds to dst. */
static void multiply_depth(const ac_gemm *gemm, ac_gemm_block *block, float low, float high,
                           span ahead)
{
    int64_t length = gemm->segment_length, width = padded(gemm, (int64_t)block->columns);
    int64_t blocks = ac_max((depth_of(gemm) + gemm->block_depth / 2) / gemm->block_depth, 1);
    int64_t group = ac_divide_up(gemm->segments, blocks);
    int64_t part = ac_divide_up(length, ac_divide_up(blocks, gemm->segments));
    for (int64_t segment = 0; segment < gemm->segments; segment += group) {
        block->segments = (size_t)ac_min(group, gemm->segments - segment);
        int64_t offset = 0;
        do {
            block->offset = (size_t)offset;
            block->length = (size_t)ac_min(part, length - offset);
            offset += part;
            bool is_last = segment + group >= gemm->segments && offset >= length;
            block->low = is_last ? low : -INFINITY;
            block->high = is_last ? high : INFINITY;
            const float *next = block->panel + block->segments * block->length * (size_t)width;
            block->upcoming = ahead.bytes ? ahead.start : (uintptr_t)next;
            block->upcoming_bytes = ahead.bytes ? ahead.bytes / (size_t)blocks
                                                : (size_t)(next - block->panel) * sizeof(float);
            ahead.start += block->upcoming_bytes;
            gemm->kernel->multiply(block);

            block->panel = next;
            block->bias = NULL;
            block->addend = block->dst;
            block->addend_stride = block->dst_stride;
        } while (offset < length);
        block->pointers += block->segments * block->pointer_stride;
    }
}

/* Moves a job's matrices on to a batch, and returns the number of its packed B. */
static int64_t select_batch(ac_gemm_job *job, int64_t batch)
{
    ac_cursor cursor = {
        .offsets = {batch * job->dst.batch_stride, batch * job->a.batch_stride, batch}};
    if (job->batches)
        cursor = ac_cursor_at(job->batches, batch);
    job->dst.data = ac_advance(job->dst.data, cursor.offsets[0]);
    if (job->a.data)
        job->a.data = ac_advance(job->a.data, cursor.offsets[1]);
    if (job->b.data)
        job->b.data = ac_advance(job->b.data, cursor.offsets[2]);
    if (job->addend.data)
        job->addend.data = ac_advance(job->addend.data, batch * job->addend.batch_stride);
    return cursor.offsets[2];
}

static ac_gemm_panel pack_now(const task *work, int64_t column, void *scratch)
{
    ac_gemm_panel panel =
        panel_in(work->gemm, ac_advance(scratch, work->gemm->panel_offset), column);
    ac_gemm_weights b = work->job->b;
    b.data = ac_advance(b.data, column * b.column_stride);
    AC_KERNEL(work->call, ac_gemm_pack_f32)(panel.rows, panel.width, &b, panel.columns);
    panel.bias = NULL;
    return panel;
}

/* Where the weights stay in the cache, it is the widest of the matrices that has to be waited for.
 * This is a panel's share of its next block of rows, or nothing. The first block brings in the
 * weights. */
static span next_rows(const task *work, ac_gemm_rows rows, int64_t column)
{
    const ac_gemm *gemm = work->gemm;
    const ac_gemm_job *job = work->job;
    bool is_a = !job->locate && depth_of(gemm) >= gemm->columns;
    ac_matrix widest = is_a ? job->a : job->addend.data ? job->addend : job->dst;
    size_t row_bytes = (size_t)(is_a ? depth_of(gemm) : gemm->columns) * sizeof(float);
    if (!gemm->caches_weights || widest.row_stride != row_bytes || rows.first == 0 ||
        gemm->rows * (int64_t)row_bytes <= gemm->cached_result_bytes)
        return (span){0};
    size_t column_bytes = (size_t)rows.count * row_bytes / (size_t)gemm->columns;
    return (span){(uintptr_t)widest.data + (size_t)(rows.first + rows.count) * row_bytes +
                      (size_t)column * column_bytes,
                  (size_t)ac_min(gemm->panel_columns, gemm->columns - column) * column_bytes};
}

/* One block of rows times the columns from `begin` up to `end`. */
static void multiply_block(const task *work, ac_gemm_rows rows, int64_t b_number, int64_t begin,
                           int64_t end, void *scratch)
{
    const ac_gemm *gemm = work->gemm;
    const ac_gemm_job *job = work->job;
    rows.pointers = scratch;
    rows.patches = ac_advance(scratch, gemm->patch_offset);
    if (job->locate)
        job->locate(work->call, &rows);
    for (int64_t row = 0; !job->locate && row < rows.count; row++)
        rows.pointers[row] = ac_advance(job->a.data, (rows.first + row) * job->a.row_stride);

    float low, high;
    bool is_fused = ac_activation_bounds(job->activation, &low, &high);
    for (int64_t column = begin; column < end; column += gemm->panel_columns) {
        ac_gemm_panel panel = gemm->packs_while_running
                                  ? pack_now(work, column, scratch)
                                  : ac_gemm_panel_at(work->call, gemm, b_number, column);
        ac_gemm_block block = {
            .pointers = rows.pointers,
            .pointer_stride = (size_t)rows.count,
            .rows = (size_t)rows.count,
            .columns = (size_t)panel.columns,
            .panel = panel.rows,
            .bias = panel.bias,
            .addend = element(job->addend, rows.first, column),
            .dst = element(job->dst, rows.first, column),
            .addend_stride = job->addend.row_stride / sizeof(float),
            .dst_stride = job->dst.row_stride / sizeof(float),
            .is_uncached = work->is_uncached,
        };
        multiply_depth(gemm, &block, low, high, next_rows(work, rows, column));
    }
    ac_matrix results = {element(job->dst, rows.first, begin), .row_stride = job->dst.row_stride};
    if (!is_fused)
        ac_activate_rows(work->call, job->activation, results, rows.count, end - begin);
}

/* An item is one panel of one block of rows. */
static void multiply_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const task *work = argument;
    const ac_gemm *gemm = work->gemm;
    int64_t panels = panels_of(gemm), blocks = ac_divide_up(gemm->rows, gemm->block_rows);
    for (int64_t block = begin / panels; block * panels < end; block++) {
        ac_gemm_rows rows = {.batch = block / blocks, .first = block % blocks * gemm->block_rows};
        rows.count = ac_min(gemm->block_rows, gemm->rows - rows.first);
        ac_gemm_job job = *work->job;
        int64_t b_number = select_batch(&job, rows.batch), width = gemm->panel_columns;
        multiply_block(&(task){work->call, gemm, NULL, &job, work->is_uncached}, rows, b_number,
                       ac_max(begin - block * panels, 0) * width,
                       ac_min((end - block * panels) * width, gemm->columns), scratch);
    }
}

void ac_gemm_run_rows(const ac_call *call, const ac_gemm *gemm, const ac_gemm_job *job,
                      int64_t batch, int64_t begin, int64_t end, void *scratch)
{
    ac_gemm_job own = *job;
    int64_t b_number = select_batch(&own, batch);
    for (int64_t first = begin; first < end; first += gemm->block_rows) {
        ac_gemm_rows block = {batch, first, .count = ac_min(gemm->block_rows, end - first)};
        multiply_block(&(task){call, gemm, .job = &own}, block, b_number, 0, gemm->columns,
                       scratch);
    }
}

void ac_gemm_run(const ac_call *call, const ac_gemm *gemm, const ac_gemm_job *job)
{
    task work = {call, gemm, .job = job};
    work.is_uncached = panels_of(gemm) > 1 && gemm->rows * gemm->columns * (int64_t)sizeof(float) >
                                                  gemm->cached_result_bytes;
    int64_t items = gemm->batches * ac_divide_up(gemm->rows, gemm->block_rows) * panels_of(gemm);
    int64_t cost = gemm->block_rows * gemm->panel_columns * (depth_of(gemm) + 4) / 2;
    ac_parallel_for(call, items, cost, multiply_items, &work);
}
