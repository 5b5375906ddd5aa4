/* Each row of a level is made from rows of its neighbour where they lie, through a few lines. */
#include "backends/cpu/copy.h"
#include "backends/cpu/stencil.h"
#include "core/border.h"
#include "ops/vision/pyramid/pyramid.h"

#include <string.h>

enum { RADIUS = 2, LINES = 4 };

typedef struct state {
    ac_row_gather columns[AC_MAX_PYRAMID_LEVELS]; /* of the levels that are not halves */
    size_t line_bytes;
} state;

typedef struct step {
    const ac_call *call;
    const ac_operand *dst, *src, *coarse;
    int level;
} step;

static int64_t kept_column(const void *argument, int64_t x)
{
    const ac_operand *level = argument;
    return ac_nearest_index(x, level[-1].info.shape[1], level->info.shape[1], AC_SAMPLING_CENTER);
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    self->line_bytes = AC_ALIGNMENT + ac_line_bytes(&call->inputs[0].info, RADIUS, sizeof(int16_t));
    call->thread_scratch_bytes = LINES * self->line_bytes;
    for (int level = 1; level < call->output_count; level++) {
        const ac_operand *dst = &call->outputs[level];
        if (!ac_is_half(dst->info.shape[1], dst[-1].info.shape[1]))
            self->columns[level] = ac_row_gather_plan(call, ac_values_in_row(dst - 1),
                                                      ac_values_in_row(dst), kept_column, dst);
    }
    return ac_pyramid_plan(call);
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    for (int level = 1; level < call->output_count; level++)
        ac_row_gather_pack(call, &self->columns[level], kept_column, &call->outputs[level]);
}

/* There is room before each line for its border. */
static void *line_at(const step *work, void *scratch, int number)
{
    const state *self = work->call->state;
    return ac_advance(scratch, number * self->line_bytes + AC_ALIGNMENT);
}

/* `columns` are the even and the odd ones. */
static void fill_border_column(uint16_t *const *columns, int64_t x, int64_t width,
                               const ac_pyramid_params *params)
{
    int64_t from = ac_border_index(params->border, x, width);
    columns[x & 1][x >> 1] =
        from == AC_OUTSIDE ? (uint16_t)(16 * params->border_value) : columns[from & 1][from >> 1];
}

static void reduce_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const step *work = argument;
    const state *self = work->call->state;
    const ac_pyramid_params *params = work->call->params;
    const ac_pyramid_kernels *kernels = AC_KERNEL(work->call, ac_pyramid_table);
    const ac_row_gather_kernels *gather = AC_KERNEL(work->call, ac_row_gather_table);
    const int64_t *in = work->src->info.shape, *out = work->dst->info.shape;
    uint16_t *columns[] = {line_at(work, scratch, 0), line_at(work, scratch, 1)};
    uint8_t *blurred = line_at(work, scratch, 2);
    uint8_t *constant = memset(line_at(work, scratch, 3), params->border_value, (size_t)in[1]);

    for (int64_t y = begin; y < end; y++) {
        int64_t centre = ac_nearest_index(y, in[0], out[0], AC_SAMPLING_CENTER);
        const uint8_t *rows[2 * RADIUS + 1];
        for (int i = 0; i < AC_COUNT(rows); i++) {
            int64_t row = ac_border_index(params->border, centre + i - RADIUS, in[0]);
            rows[i] = row == AC_OUTSIDE ? constant : ac_row(work->src, row);
        }
        kernels->blur_down(columns[0], columns[1], rows, (size_t)in[1]);
        for (int i = 0; i < RADIUS; i++) {
            fill_border_column(columns, -1 - i, in[1], params);
            fill_border_column(columns, in[1] + i, in[1], params);
        }

        uint8_t *dst = ac_row(work->dst, y);
        if (ac_is_half(out[1], in[1])) {
            int phase = ac_half_phase(in[1]);
            kernels->blur_half(dst, columns[phase], columns[!phase] - !phase, (size_t)out[1]);
        } else {
            kernels->blur_all(blurred, columns[0], columns[1], (size_t)in[1]);
            gather->copy(dst, blurred, &self->columns[work->level], work->call->packed.data);
        }
    }
}

static ac_status reduce(const ac_call *call, int level, const ac_operand *dst,
                        const ac_operand *src)
{
    step work = {call, dst, src, .level = level};
    ac_parallel_for(call, dst->info.shape[0], 8 * src->info.shape[1], reduce_rows, &work);
    return AC_OK;
}

/* Row y of the expansion, in `fine`. It starts a coarse pixel early, for an axis of even length. */
static const int16_t *expand_row(const step *work, int64_t y, int16_t *line, int16_t *fine)
{
    const ac_pyramid_kernels *kernels = AC_KERNEL(work->call, ac_pyramid_table);
    const int64_t *in = work->coarse->info.shape, *out = work->dst->info.shape;
    int64_t place = y - ac_half_phase(out[0]);
    const void *rows[3];
    for (int i = 0; i < AC_COUNT(rows); i++)
        rows[i] = ac_row(work->coarse, ac_clamp((place >> 1) + i - 1, 0, in[0] - 1));
    kernels->expand_down(line, rows, work->coarse->info.type == AC_TYPE_S16, place & 1,
                         (size_t)in[1]);
    line[-2] = line[-1] = line[0];
    line[in[1]] = line[in[1] - 1];
    kernels->expand_across(fine, line - 1, (size_t)in[1] + 1);
    return fine + 2 - ac_half_phase(out[1]);
}

static void combine_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const step *work = argument;
    const ac_pyramid_kernels *kernels = AC_KERNEL(work->call, ac_pyramid_table);
    size_t count = ac_values_in_row(work->dst);
    int16_t *line = line_at(work, scratch, 0);
    int16_t *fine = memset(line_at(work, scratch, 1), 0, count * sizeof *fine);
    for (int64_t y = begin; y < end; y++) {
        const int16_t *expansion = work->coarse ? expand_row(work, y, line, fine) : fine;
        void *dst = ac_row(work->dst, y), *src = ac_row(work->src, y);
        if (work->src->info.type == AC_TYPE_U8)
            kernels->subtract(dst, src, expansion, count);
        else
            kernels->add(dst, work->dst->info.type == AC_TYPE_S16, src, expansion, count);
    }
}

static ac_status combine(const ac_call *call, const ac_operand *dst, const ac_operand *src,
                         const ac_operand *coarse)
{
    step work = {call, dst, src, .coarse = coarse};
    ac_parallel_for(call, dst->info.shape[0], 8 * dst->info.shape[1], combine_rows, &work);
    return AC_OK;
}

static ac_status run(const ac_call *call)
{
    return ac_pyramid_run(call, &(ac_pyramid_target){ac_cpu_copy, reduce, combine});
}

const ac_implementation ac_pyramid_cpu = {
    .name = "rows",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(state),
    .plan = plan,
    .pack = pack,
    .run = run,
};
