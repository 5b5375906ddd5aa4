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
    PACKING_DEPTH = 16,
};

typedef struct task {
    const ac_call *call;
    const ac_gemm *gemm;
    const ac_gemm_weights *weights;
    const ac_gemm_job *job;
} task;

static int64_t depth_of(const ac_gemm *gemm)
{
    return gemm->segments * gemm->segment_length;
}

static int64_t panels_of(const ac_gemm *gemm)
{
    return ac_divide_up(gemm->columns, gemm->kernel->panel_columns);
}

static int64_t padded(const ac_gemm *gemm, int64_t columns)
{
    return ac_round_up(columns, gemm->kernel->lanes);
}

/* A panel is its bias, and then its row for each step of the depth. */
static float *panel_at(const task *work, int64_t batch, int64_t column)
{
    const ac_gemm *gemm = work->gemm;
    float *first = ac_advance(work->call->packed.data, gemm->packed_offset);
    return first + (batch * padded(gemm, gemm->columns) + column) * (depth_of(gemm) + 1);
}

static int64_t choose_block_rows(const ac_gemm *gemm)
{
    /* Weights that do not stay in the cache are read again for each block, so those get few. */
    int64_t row_bytes = (gemm->segment_length + gemm->patch_length + 1) * (int64_t)sizeof(float);
    int64_t rows = ac_clamp(ROW_BLOCK_BYTES / row_bytes, FEWEST_BLOCK_ROWS, MOST_BLOCK_ROWS);
    if (depth_of(gemm) * gemm->columns * (int64_t)sizeof(float) > CACHED_WEIGHT_BYTES)
        rows = MOST_BLOCK_ROWS;
    rows = ac_clamp(POINTER_BYTES / (gemm->segments * (int64_t)sizeof(float *)), 1, rows);
    int64_t evened = ac_divide_up(gemm->rows, ac_divide_up(gemm->rows, rows));
    return ac_round_up(evened, gemm->kernel->tile_rows);
}

void ac_gemm_plan(ac_call *call, ac_gemm *gemm)
{
    gemm->kernel = AC_KERNEL(call, ac_gemm_f32);
    gemm->block_rows = choose_block_rows(gemm);
    size_t columns = ac_size_multiply(gemm->batches, padded(gemm, gemm->columns) * sizeof(float));
    gemm->packed_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(columns, depth_of(gemm) + 1));

    size_t bytes = ac_size_multiply(gemm->block_rows * sizeof(float *), gemm->segments);
    gemm->patch_offset =
        ac_reserve(&bytes, ac_size_multiply(gemm->block_rows * sizeof(float), gemm->patch_length));
    if (bytes > call->thread_scratch_bytes)
        call->thread_scratch_bytes = bytes;
}

/* A few steps of the depth at a time, so that both sides of the transposition stay in the cache. */
static float *pack_run(float *out, const char *values, const ac_gemm_weights *weights,
                       int64_t columns, int64_t width)
{
    size_t step = weights->depth_strides[2];
    float scale = weights->scale;
    for (int64_t first = 0; first < weights->depth_sizes[2]; first += PACKING_DEPTH) {
        int64_t count = ac_min(PACKING_DEPTH, weights->depth_sizes[2] - first);
        if (columns < width)
            memset(out, 0, (size_t)(count * width) * sizeof *out);
        for (int64_t column = 0; column < columns; column++) {
            const char *from = values + column * weights->column_stride + first * step;
            for (int64_t k = 0; k < count; k++)
                out[k * width + column] = scale * *(const float *)(from + k * step);
        }
        out += count * width;
    }
    return out;
}

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const task *work = argument;
    const ac_gemm *gemm = work->gemm;
    const ac_gemm_weights *weights = work->weights;
    for (int64_t item = begin; item < end; item++) {
        int64_t batch = item / panels_of(gemm);
        int64_t first = item % panels_of(gemm) * gemm->kernel->panel_columns;
        int64_t columns = ac_min(gemm->kernel->panel_columns, gemm->columns - first);
        int64_t width = padded(gemm, columns);

        float *out = panel_at(work, batch, first);
        memset(out, 0, (size_t)width * sizeof *out);
        for (int64_t i = 0; weights->bias && weights->bias->present && i < columns; i++)
            out[i] = *(const float *)ac_row(weights->bias, batch * gemm->columns + first + i);
        out += width;

        const char *values = ac_advance(weights->data, batch * weights->batch_stride +
                                                           first * weights->column_stride);
        for (int64_t outer = 0; outer < weights->depth_sizes[0]; outer++)
            for (int64_t middle = 0; middle < weights->depth_sizes[1]; middle++)
                out = pack_run(out,
                               values + outer * weights->depth_strides[0] +
                                   middle * weights->depth_strides[1],
                               weights, columns, width);
    }
}

void ac_gemm_pack(const ac_call *call, const ac_gemm *gemm, const ac_gemm_weights *weights)
{
    task work = {call, gemm, .weights = weights};
    ac_parallel_for(call, gemm->batches * panels_of(gemm),
                    8 * depth_of(gemm) * gemm->kernel->panel_columns, pack_panels, &work);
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

static float *element(ac_matrix matrix, int64_t batch, int64_t row, int64_t column)
{
    if (!matrix.data)
        return NULL;
    return (float *)ac_advance(matrix.data, batch * matrix.batch_stride + row * matrix.row_stride) +
           column;
}

static void locate_rows(const task *work, const ac_gemm_rows *rows)
{
    if (work->job->locate) {
        work->job->locate(work->call, rows);
        return;
    }
    for (int64_t row = 0; row < rows->count; row++)
        rows->pointers[row] = element(work->job->a, rows->batch, rows->first + row, 0);
}

/* The depth goes in blocks of several short segments, or of parts of a long one. Each block but
 * the first adds to dst. */
static void multiply_depth(const ac_gemm *gemm, ac_gemm_block *block, float low, float high)
{
    int64_t length = gemm->segment_length, width = padded(gemm, (int64_t)block->columns);
    int64_t blocks = ac_max((depth_of(gemm) + BLOCK_DEPTH / 2) / BLOCK_DEPTH, 1);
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
            gemm->kernel->multiply(block);

            block->panel += block->segments * block->length * (size_t)width;
            block->bias = NULL;
            block->addend = block->dst;
            block->addend_stride = block->dst_stride;
        } while (offset < length);
        block->pointers += block->segments * block->pointer_stride;
    }
}

static void multiply_panel(const task *work, const ac_gemm_rows *rows, int64_t column)
{
    const ac_gemm *gemm = work->gemm;
    const ac_gemm_job *job = work->job;
    int64_t columns = ac_min(gemm->kernel->panel_columns, gemm->columns - column);
    const float *bias = panel_at(work, rows->batch, column);
    ac_gemm_block block = {
        .pointers = rows->pointers,
        .pointer_stride = (size_t)rows->count,
        .rows = (size_t)rows->count,
        .columns = (size_t)columns,
        .panel = bias + padded(gemm, columns),
        .bias = bias,
        .addend = element(job->addend, rows->batch, rows->first, column),
        .dst = element(job->dst, rows->batch, rows->first, column),
        .addend_stride = job->addend.row_stride / sizeof(float),
        .dst_stride = job->dst.row_stride / sizeof(float),
    };
    float low, high;
    bool is_fused = ac_activation_bounds(job->activation, &low, &high);
    multiply_depth(gemm, &block, low, high);
    for (size_t row = 0; !is_fused && row < block.rows; row++)
        ac_activate(work->call, job->activation, block.dst + row * block.dst_stride, block.columns);
}

/* An item is one panel of one block of rows. */
static void multiply_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const task *work = argument;
    const ac_gemm *gemm = work->gemm;
    int64_t panels = panels_of(gemm), blocks = ac_divide_up(gemm->rows, gemm->block_rows);
    ac_gemm_rows rows = {.pointers = scratch, .patches = ac_advance(scratch, gemm->patch_offset)};
    for (int64_t item = begin; item < end; item++) {
        if (item == begin || item % panels == 0) {
            rows.batch = item / panels / blocks;
            rows.first = item / panels % blocks * gemm->block_rows;
            rows.count = ac_min(gemm->block_rows, gemm->rows - rows.first);
            locate_rows(work, &rows);
        }
        multiply_panel(work, &rows, item % panels * gemm->kernel->panel_columns);
    }
}

void ac_gemm_run(const ac_call *call, const ac_gemm *gemm, const ac_gemm_job *job)
{
    task work = {call, gemm, .job = job};
    int64_t items = gemm->batches * ac_divide_up(gemm->rows, gemm->block_rows) * panels_of(gemm);
    int64_t cost = gemm->block_rows * gemm->kernel->panel_columns * (depth_of(gemm) + 4) / 2;
    ac_parallel_for(call, items, cost, multiply_items, &work);
}
