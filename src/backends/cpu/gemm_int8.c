#include "backends/cpu/gemm_int8.h"

#include "backends/cpu/features.h"

#include <string.h>

enum {
    BLOCK_BYTES = 24 << 10, /* of gathered rows, which stay in the cache while the panels pass */
    MAX_BLOCK_ROWS = 96,
    TASKS_PER_THREAD = 4,
};

static const ac_gemm_int8_kernel *choose_kernel(const ac_call *call)
{
#ifndef __arm__
    if (ac_isa_has_byte_dot(ac_call_isa(call)))
        return &ac_gemm_int8_byte_dot;
#endif
    return AC_KERNEL(call, ac_gemm_int8);
}

/* The flip that gives a tensor's bytes this signedness, and its zero point after that. */
static uint8_t flip_to(bool is_unsigned, const ac_tensor_info *info, int32_t *zero_point)
{
    bool flips = (info->type == AC_TYPE_QASYMM8) != is_unsigned;
    *zero_point = info->quantization.zero_point + (!flips ? 0 : is_unsigned ? 128 : -128);
    return flips ? 128 : 0;
}

void ac_gemm_int8_plan(ac_call *call, ac_gemm_int8 *gemm, const ac_tensor_info *a,
                       const ac_tensor_info *b)
{
    const ac_gemm_int8_kernel *kernel = gemm->kernel = choose_kernel(call);
    gemm->a_flip = flip_to(kernel->is_unsigned, a, &gemm->a_zero_point);
    gemm->b_flip = flip_to(false, b, &gemm->b_zero_point);
    gemm->depth = ac_round_up(ac_max(gemm->segments * gemm->segment_length, 1), kernel->depth_step);
    gemm->panels = ac_divide_up(gemm->columns, kernel->panel_columns);
    gemm->panel_bytes =
        (size_t)kernel->panel_columns * (sizeof(int32_t) + sizeof(float) + (size_t)gemm->depth);
    gemm->packed_offset = ac_reserve(
        &call->packed_bytes, ac_size_multiply(gemm->batches * gemm->panels, gemm->panel_bytes));

    int64_t row_bytes = gemm->depth * kernel->value_size;
    int64_t rows = ac_min(ac_clamp(BLOCK_BYTES / row_bytes, 16, MAX_BLOCK_ROWS), gemm->rows);
    rows = gemm->block_rows = ac_round_up(rows, kernel->tile_rows);
    size_t *scratch = &call->thread_scratch_bytes;
    ac_reserve(scratch, (size_t)(rows * gemm->segments) * sizeof(void *));
    gemm->values_offset = ac_reserve(scratch, (size_t)(rows * row_bytes) + AC_MAX_VECTOR_BYTES);
    gemm->terms_offset = ac_reserve(scratch, (size_t)rows * sizeof(int32_t));
}

typedef struct packed_panel {
    int32_t *bias;
    float *multipliers;
    int8_t *values;
} packed_panel;

/* Panels are numbered through all batches. */
static packed_panel panel_at(const ac_call *call, const ac_gemm_int8 *gemm, int64_t index)
{
    int32_t *bias = ac_advance(call->packed.data, gemm->packed_offset + index * gemm->panel_bytes);
    ptrdiff_t width = gemm->kernel->panel_columns;
    return (packed_panel){bias, (float *)(bias + width), (int8_t *)(bias + 2 * width)};
}

static void pack_column(const ac_gemm_int8 *gemm, packed_panel panel, int place,
                        const ac_int8_column *column)
{
    ptrdiff_t group = gemm->kernel->group, in_group = 0;
    int8_t *values = panel.values + place * group;
    int64_t sum = 0;
    for (int64_t y = 0; y < column->sizes[0]; y++) {
        for (int64_t x = 0; x < column->sizes[1]; x++) {
            const uint8_t *from = column->data + y * column->strides[0] + x * column->strides[1];
            for (int64_t i = 0; i < column->sizes[2]; i++) {
                values[in_group] = (int8_t)(from[i * column->strides[2]] ^ gemm->b_flip);
                sum += values[in_group] - gemm->b_zero_point;
                if (++in_group == group) {
                    in_group = 0;
                    values += gemm->kernel->panel_columns * group;
                }
            }
        }
    }
    panel.bias[place] = (int32_t)(column->bias - sum * gemm->a_zero_point);
    panel.multipliers[place] = column->multiplier;
}

typedef struct packing {
    const ac_call *call;
    const ac_gemm_int8 *gemm;
    ac_int8_column (*column_at)(const ac_call *call, int64_t column);
} packing;

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const packing *work = argument;
    const ac_gemm_int8 *gemm = work->gemm;
    int width = gemm->kernel->panel_columns;
    for (int64_t index = begin; index < end; index++) {
        packed_panel panel = panel_at(work->call, gemm, index);
        memset(panel.bias, 0, gemm->panel_bytes);
        int64_t batch = index / gemm->panels, first = index % gemm->panels * width;
        for (int place = 0; place < width; place++) {
            panel.multipliers[place] = 1;
            if (first + place >= gemm->columns)
                continue;
            ac_int8_column column =
                work->column_at(work->call, batch * gemm->columns + first + place);
            pack_column(gemm, panel, place, &column);
        }
    }
}

void ac_gemm_int8_pack(const ac_call *call, const ac_gemm_int8 *gemm,
                       ac_int8_column (*column_at)(const ac_call *call, int64_t column))
{
    ac_parallel_for(call, gemm->batches * gemm->panels, 8 * (int64_t)gemm->panel_bytes, pack_panels,
                    &(packing){call, gemm, column_at});
}

typedef struct running {
    const ac_call *call;
    const ac_gemm_int8 *gemm;
    const ac_gemm_int8_job *job;
    int64_t blocks, parts; /* an item is one of `parts` of the panels, for one block of rows */
} running;

/* Fills in the block's side of A. */
static void gather_rows(const running *work, int64_t batch, int64_t first, void *scratch,
                        ac_gemm_int8_block *block)
{
    const ac_gemm_int8 *gemm = work->gemm;
    const ac_gemm_int8_kernel *kernel = gemm->kernel;
    const uint8_t **pointers = scratch;
    char *values = ac_advance(scratch, gemm->values_offset);
    int32_t *terms = ac_advance(scratch, gemm->terms_offset);
    size_t rows = block->rows = (size_t)ac_min(gemm->block_rows, gemm->rows - first);
    block->a = values;
    block->row_terms = gemm->b_zero_point ? terms : NULL;
    work->job->locate(work->call, batch, first, (int64_t)rows, pointers);

    size_t length = (size_t)gemm->segment_length, segments = (size_t)gemm->segments;
    size_t row_bytes = block->depth * kernel->value_size;
    for (size_t row = 0; row < rows; row++, values += row_bytes, pointers += segments) {
        /* Segments that follow each other in memory are one copy. */
        for (size_t start = 0, end = 1; start < segments; start = end++) {
            while (end < segments && pointers[end] == pointers[end - 1] + length)
                end++;
            kernel->gather(values + start * length * kernel->value_size, pointers[start],
                           (end - start) * length, gemm->a_flip);
        }
        size_t used = segments * length * kernel->value_size;
        if (used < row_bytes)
            memset(values + used, 0, row_bytes - used);
        if (gemm->b_zero_point)
            terms[row] = -gemm->b_zero_point * kernel->sum(values, block->depth);
    }
    memset(values, 0, ((size_t)ac_round_up((int64_t)rows, kernel->tile_rows) - rows) * row_bytes);
}

static void run_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const running *work = argument;
    const ac_gemm_int8 *gemm = work->gemm;
    const ac_gemm_int8_job *job = work->job;
    int64_t width = gemm->kernel->panel_columns, value_size = job->range ? 1 : sizeof(int32_t);
    ac_gemm_int8_block block = {.depth = (size_t)gemm->depth, .dst_stride = job->dst_stride};
    if (job->range)
        block.range = *job->range;

    for (int64_t item = begin; item < end; item++) {
        int64_t part = item % work->parts, batch = item / work->parts / work->blocks;
        int64_t first = item / work->parts % work->blocks * gemm->block_rows;
        if (item == begin || part == 0)
            gather_rows(work, batch, first, scratch, &block);
        int64_t last = gemm->panels * (part + 1) / work->parts;
        for (int64_t index = gemm->panels * part / work->parts; index < last; index++) {
            packed_panel panel = panel_at(work->call, gemm, batch * gemm->panels + index);
            block.panel = panel.values;
            block.bias = panel.bias;
            block.multipliers = job->range ? panel.multipliers : NULL;
            block.columns = (size_t)ac_min(width, gemm->columns - index * width);
            block.dst =
                ac_advance(job->dst, first * job->dst_stride +
                                         (batch * gemm->columns + index * width) * value_size);
            gemm->kernel->multiply(&block);
        }
    }
}

void ac_gemm_int8_run(const ac_call *call, const ac_gemm_int8 *gemm, const ac_gemm_int8_job *job)
{
    int64_t blocks = ac_divide_up(gemm->rows, gemm->block_rows);
    int64_t tasks = (int64_t)TASKS_PER_THREAD * ac_context_threads(call->context);
    int64_t parts = ac_min(ac_divide_up(tasks, gemm->batches * blocks), gemm->panels);
    int64_t cost = gemm->block_rows * gemm->columns * (gemm->depth / 4 + 8) / parts;
    ac_parallel_for(call, gemm->batches * blocks * parts, cost, run_items,
                    &(running){call, gemm, job, blocks, parts});
}
