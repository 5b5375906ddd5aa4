/* Rows stream down a strip of the image. Each votes once, and adds to every block that holds it. */
#include "core/border.h"
#include "ops/vision/hog/hog.h"

#include <math.h>
#include <string.h>

enum { LANES = AC_HOG_LANES };

typedef struct job {
    const ac_call *call;
    const ac_hog_model *model;
    const ac_operand *blocks, *image;
    float brightness[UINT8_MAX + 1];
} job;

/* One thread's memory, in arrays of LANES values. */
typedef struct workspace {
    ac_hog_strip strip;
    int32_t *columns; /* of the image, for each value of a line */
    float *lines;     /* three */
    float *sums;      /* of the block rows that are open */
} workspace;

/* The strides that a block touches: as many block rows are open at once. */
static int strides_in_block(const ac_hog_model *model)
{
    return (int)ac_divide_up(model->params.block_size, model->params.block_stride);
}

static int blocks_in_strip(const ac_hog_model *model)
{
    return LANES + 1 - strides_in_block(model);
}

static size_t line_values(const ac_hog_model *model)
{
    return (size_t)(model->params.block_stride + 2) * LANES;
}

static size_t vote_values(const ac_hog_model *model)
{
    return (size_t)(model->params.bins * model->params.block_stride + 1) * LANES;
}

size_t ac_hog_describe_scratch_bytes(const ac_hog_model *model)
{
    size_t sums = (size_t)strides_in_block(model) * model->block_values * LANES;
    return (4 * line_values(model) + vote_values(model) + sums) * sizeof(float);
}

static workspace open_strip(const job *work, int64_t first, int64_t count, void *scratch)
{
    const ac_hog *self = work->call->state;
    const ac_hog_model *model = work->model;
    int stride = model->params.block_stride;
    float *memory = memset(scratch, 0, ac_hog_describe_scratch_bytes(model));
    workspace space = {
        .strip.model = model,
        .strip.lanes = (size_t)(count + strides_in_block(model) - 1),
        .strip.votes = memory + 4 * line_values(model),
        .strip.weights = ac_advance(work->call->packed.data, self->weights),
        .columns = scratch,
        .lines = memory + line_values(model),
        .sums = memory + 4 * line_values(model) + vote_values(model),
    };
    for (int pixel = 0; pixel < model->params.block_size; pixel++)
        space.strip.offsets[pixel] = (pixel % stride * LANES + pixel / stride) * (int)sizeof(float);
    for (int i = 0; i < (int)line_values(model); i++) {
        int64_t x = (first + i % LANES) * stride + i / LANES - 1 - model->params.padding;
        space.columns[i] =
            (int32_t)ac_border_index(AC_BORDER_REFLECT, x, work->image->info.shape[1]);
    }
    return space;
}

static float *line_at(const job *work, const workspace *space, int64_t y)
{
    return space->lines + (y + 1) % 3 * line_values(work->model);
}

/* Row y of the padded image, from -1 on. One table look-up both reorders and takes the root. */
static void load_line(const job *work, const workspace *space, int64_t y)
{
    int64_t inside = y - work->model->params.padding, height = work->image->info.shape[0];
    const uint8_t *row = ac_row(work->image, ac_border_index(AC_BORDER_REFLECT, inside, height));
    const int32_t *columns = space->columns;
    float *line = line_at(work, space, y);
    for (size_t first = 0; first < line_values(work->model); first += LANES) {
        for (size_t i = first; i < first + space->strip.lanes; i += 4) {
            line[i] = work->brightness[row[columns[i]]];
            line[i + 1] = work->brightness[row[columns[i + 1]]];
            line[i + 2] = work->brightness[row[columns[i + 2]]];
            line[i + 3] = work->brightness[row[columns[i + 3]]];
        }
    }
}

static float *sums_at(const job *work, const workspace *space, int64_t block_row)
{
    return space->sums +
           block_row % strides_in_block(work->model) * work->model->block_values * LANES;
}

/* Adds row y to the block rows from `top` up to `bottom` that hold it. */
static void add_row(const job *work, const workspace *space, int64_t y, int64_t top, int64_t bottom)
{
    const ac_hog_kernels *kernels = AC_KERNEL(work->call, ac_hog_table);
    const ac_hog_params *params = &work->model->params;
    load_line(work, space, y + 1);
    kernels->vote(&space->strip, line_at(work, space, y - 1), line_at(work, space, y),
                  line_at(work, space, y + 1));

    ac_hog_target targets[2 * AC_HOG_MAX_CELLS]; /* two cells in each of up to eight block rows */
    int count = 0;
    for (int64_t row = top; row < bottom && row * params->block_stride <= y; row++) {
        for (int cell = 0; cell < work->model->cells; cell++) {
            float weight =
                space->strip.weights[cell * params->block_size + y - row * params->block_stride];
            if (weight > 0)
                targets[count++] = (ac_hog_target){
                    sums_at(work, space, row) + cell * params->bins * LANES, weight};
        }
    }
    kernels->accumulate(&space->strip, targets, count);
}

static void describe_strip(const job *work, int64_t strip, int64_t top, int64_t bottom,
                           void *scratch)
{
    const ac_hog_kernels *kernels = AC_KERNEL(work->call, ac_hog_table);
    const ac_hog_params *params = &work->model->params;
    int values = work->model->block_values;
    int64_t first = strip * blocks_in_strip(work->model), y = top * params->block_stride;
    int64_t count = ac_min(blocks_in_strip(work->model), work->blocks->info.shape[1] - first);
    workspace space = open_strip(work, first, count, scratch);
    load_line(work, &space, y - 1);
    load_line(work, &space, y);
    for (int64_t row = top; row < bottom; row++) {
        for (; y < row * params->block_stride + params->block_size; y++)
            add_row(work, &space, y, row, bottom);
        float *sums = sums_at(work, &space, row);
        kernels->normalize(&space.strip, sums);
        float *block = (float *)ac_row(work->blocks, row) + first * values;
        for (int64_t lane = 0; lane < count; lane++)
            for (int i = 0; i < values; i++)
                *block++ = sums[i * LANES + lane];
        memset(sums, 0, (size_t)values * LANES * sizeof *sums);
    }
}

/* An item is a block row of a strip. */
static void describe_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const job *work = argument;
    int64_t rows = work->blocks->info.shape[0];
    for (int64_t strip = begin / rows; strip * rows < end; strip++)
        describe_strip(work, strip, ac_max(begin - strip * rows, 0),
                       ac_min(end - strip * rows, rows), scratch);
}

ac_status ac_hog_describe_cpu(const ac_call *call, const ac_operand *blocks,
                              const ac_operand *image)
{
    const ac_hog *self = call->state;
    job work = {call, &self->model, blocks, .image = image};
    for (int value = 0; value <= UINT8_MAX; value++)
        work.brightness[value] = self->model.params.linear ? (float)value : sqrtf((float)value);
    int64_t strips = ac_divide_up(blocks->info.shape[1], blocks_in_strip(&self->model));
    int stride = self->model.params.block_stride;
    ac_parallel_for(call, strips * blocks->info.shape[0], 16 * LANES * stride * stride,
                    describe_rows, &work);
    return AC_OK;
}
