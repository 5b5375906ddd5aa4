#include "backends/cpu/gemm_f16.h"

#include "backends/cpu/copy.h"

#include <string.h>

/* A block's rows are whole tiles of either height. A run of a panel stays in the first cache while
 * they pass over it. */
enum { PANEL = AC_GEMM_F16_PANEL, HALF = sizeof(uint16_t) };
enum { TILE_MULTIPLE = 40, MOST_BLOCK_ROWS = 200, ROW_BLOCK_BYTES = 128 << 10 };

typedef struct task {
    const ac_call *call;
    const ac_gemm_f16 *gemm;
    const ac_gemm_f16_job *job;
} task;

static int64_t depth_of(const ac_gemm_f16 *gemm)
{
    return gemm->segments * gemm->segment_length;
}

static int64_t padded(int64_t columns)
{
    return ac_round_up(columns, AC_GEMM_F16_LANES);
}

/* A panel is its bias, and then its row for each step of the depth. The last may be narrower. */
static uint16_t *panel_at(const ac_gemm_f16 *gemm, const void *panels, int64_t batch,
                          int64_t column)
{
    return ac_advance(panels,
                      (batch * padded(gemm->columns) + column) * (depth_of(gemm) + 1) * HALF);
}

size_t ac_gemm_f16_plan(ac_call *call, ac_gemm_f16 *gemm)
{
    int64_t row_bytes = (gemm->segment_length + gemm->patch_length) * HALF +
                        gemm->segments * (int64_t)sizeof(void *);
    int64_t most = ac_clamp(ac_threshold(call->context, ROW_BLOCK_BYTES) / row_bytes, TILE_MULTIPLE,
                            MOST_BLOCK_ROWS);
    int64_t evened = ac_divide_up(gemm->rows, ac_divide_up(gemm->rows, most));
    size_t rows = (size_t)ac_min(ac_round_up(evened, TILE_MULTIPLE), gemm->rows);
    gemm->block_rows = (int64_t)rows;

    size_t bytes = ac_size_multiply(rows * sizeof(void *), gemm->segments);
    gemm->patch_offset = ac_reserve(&bytes, ac_size_multiply(rows * HALF, gemm->patch_length));
    gemm->totals_offset = ac_reserve(&bytes, rows * PANEL * sizeof(float));
    gemm->edge_offset = ac_reserve(&bytes, rows * PANEL * HALF);
    call->thread_scratch_bytes = bytes;
    return ac_size_multiply(ac_size_multiply(gemm->batches, padded(gemm->columns) * HALF),
                            depth_of(gemm) + 1);
}

/* `count` panels of `columns` each, from column `first` on. */
static void pack_panels(const ac_call *call, const ac_gemm_f16 *gemm, void *panels,
                        const ac_gemm_weights *b, int64_t first, int64_t count, int64_t columns)
{
    if (count * columns == 0)
        return;
    const int64_t *sizes = b->depth_sizes;
    ptrdiff_t row = padded(columns) * HALF, panel = row * (depth_of(gemm) + 1);
    for (int64_t batch = 0; batch < gemm->batches; batch++) {
        for (int64_t i = 0; i < count; i++) {
            uint16_t *bias = panel_at(gemm, panels, batch, first + i * PANEL);
            memset(bias, 0, (size_t)(columns == padded(columns) ? row : panel));
            for (int64_t x = 0; b->bias && b->bias->present && x < columns; x++)
                bias[x] = *(const uint16_t *)ac_row(b->bias,
                                                    batch * gemm->columns + first + i * PANEL + x);
        }
    }
    ac_loop loop = {
        .rank = 6,
        .operands = 2,
        .shape = {gemm->batches, count, sizes[0], sizes[1], sizes[2], columns},
        .strides = {{padded(gemm->columns) * (depth_of(gemm) + 1) * HALF, panel,
                     sizes[1] * sizes[2] * row, sizes[2] * row, row, HALF},
                    {b->batch_stride, PANEL * b->column_stride, b->depth_strides[0],
                     b->depth_strides[1], b->depth_strides[2], b->column_stride}},
    };
    if (depth_of(gemm) == 0)
        return;
    ac_loop_simplify(&loop);
    ac_cpu_copy_loop(call, &loop, HALF, ac_advance(panel_at(gemm, panels, 0, first), row),
                     ac_advance(b->data, first * b->column_stride));
}

void ac_gemm_f16_pack(const ac_call *call, const ac_gemm_f16 *gemm, void *panels,
                      const ac_gemm_weights *b)
{
    int64_t whole = gemm->columns / PANEL;
    pack_panels(call, gemm, panels, b, 0, whole, PANEL);
    pack_panels(call, gemm, panels, b, whole * PANEL, 1, gemm->columns % PANEL);
}

/* A run is several short segments, or a part of a long one. */
static void multiply_runs(const ac_gemm_f16 *gemm, ac_gemm_f16_run run)
{
    int64_t length = gemm->segment_length;
    int64_t group = ac_max(AC_F16_RUN / ac_max(length, 1), 1);
    int64_t part = padded(ac_divide_up(length, ac_max(ac_divide_up(length, AC_F16_RUN), 1)));
    for (int64_t segment = 0; segment < gemm->segments; segment += group) {
        run.segments = (size_t)ac_min(group, gemm->segments - segment);
        for (int64_t offset = 0; offset == 0 || offset < length; offset += ac_max(part, 1)) {
            run.offset = (size_t)offset;
            run.length = (size_t)ac_min(part, length - offset);
            run.is_last = segment + group >= gemm->segments && offset + part >= length;
            AC_F16_KERNEL(ac_gemm_f16_multiply)(&run);
            run.panel += run.segments * run.length * run.width;
            run.bias = NULL;
        }
        run.pointers += run.segments * run.rows;
    }
}

/* The kernel stores whole vectors, so a panel that ends within one goes through a buffer. */
static void multiply_edge(const ac_gemm_f16 *gemm, const ac_gemm_f16_run *run, size_t columns,
                          uint16_t *edge)
{
    ac_gemm_f16_run buffered = *run;
    buffered.dst = edge;
    buffered.addend = run->addend ? edge : NULL;
    buffered.dst_stride = buffered.addend_stride = PANEL;
    for (size_t row = 0; run->addend && row < run->rows; row++) {
        memset(edge + row * PANEL, 0, (size_t)PANEL * HALF);
        memcpy(edge + row * PANEL, run->addend + row * run->addend_stride, columns * HALF);
    }
    multiply_runs(gemm, buffered);
    for (size_t row = 0; row < run->rows; row++)
        memcpy(run->dst + row * run->dst_stride, edge + row * PANEL, columns * HALF);
}

static uint16_t *value_at(ac_matrix matrix, const ac_gemm_f16_rows *rows, int64_t column)
{
    size_t offset = rows->batch * matrix.batch_stride + rows->first * matrix.row_stride;
    return matrix.data ? (uint16_t *)ac_advance(matrix.data, (ptrdiff_t)offset) + column : NULL;
}

/* One block of rows times the columns from `begin` up to `end`. */
static void multiply_block(const task *work, const ac_gemm_f16_rows *rows, int64_t begin,
                           int64_t end, void *scratch)
{
    const ac_gemm_f16 *gemm = work->gemm;
    const ac_gemm_f16_job *job = work->job;
    const uint16_t *a = value_at(job->a, rows, 0);
    if (job->locate)
        job->locate(work->call, rows);
    for (int64_t row = 0; !job->locate && row < rows->count; row++)
        rows->pointers[row] = ac_advance(a, row * job->a.row_stride);

    ac_gemm_f16_run run = {
        .pointers = rows->pointers,
        .rows = (size_t)rows->count,
        .totals = ac_advance(scratch, gemm->totals_offset),
        .addend_stride = job->addend.row_stride / HALF,
        .dst_stride = job->dst.row_stride / HALF,
        .scale = job->scale != 0 ? job->scale : 1,
    };
    bool is_fused = ac_activation_bounds(job->activation, &run.low, &run.high);
    for (int64_t column = begin; column < end; column += PANEL) {
        size_t columns = (size_t)ac_min(PANEL, end - column);
        run.width = (size_t)padded((int64_t)columns);
        run.bias = panel_at(gemm, job->panels, rows->batch, column);
        run.panel = run.bias + run.width;
        run.addend = value_at(job->addend, rows, column);
        run.dst = value_at(job->dst, rows, column);
        if (columns == run.width)
            multiply_runs(gemm, run);
        else
            multiply_edge(gemm, &run, columns, ac_advance(scratch, gemm->edge_offset));
    }
    if (!is_fused)
        ac_activate_f16(work->call, job->activation, value_at(job->dst, rows, begin),
                        job->dst.row_stride, rows->count, end - begin);
}

/* An item is one panel of one block of rows. */
static void multiply_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const task *work = argument;
    const ac_gemm_f16 *gemm = work->gemm;
    int64_t panels = ac_divide_up(gemm->columns, PANEL);
    int64_t blocks = ac_divide_up(gemm->rows, gemm->block_rows);
    ac_gemm_f16_rows rows = {.pointers = scratch,
                             .patches = ac_advance(scratch, gemm->patch_offset)};
    for (int64_t item = begin, count; item < end; item += count) {
        int64_t block = item / panels, column = item % panels * PANEL;
        count = ac_min(end - item, panels - item % panels);
        rows.batch = block / blocks;
        rows.first = block % blocks * gemm->block_rows;
        rows.count = ac_min(gemm->block_rows, gemm->rows - rows.first);
        multiply_block(work, &rows, column, ac_min(column + count * PANEL, gemm->columns), scratch);
    }
}

void ac_gemm_f16_run_job(const ac_call *call, const ac_gemm_f16 *gemm, const ac_gemm_f16_job *job)
{
    int64_t blocks = gemm->batches * ac_divide_up(gemm->rows, gemm->block_rows);
    ac_parallel_for(call, blocks * ac_divide_up(gemm->columns, PANEL),
                    gemm->block_rows * PANEL * (depth_of(gemm) + 4) / 4, multiply_items,
                    &(task){call, gemm, job});
}
