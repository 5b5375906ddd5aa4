/* Each thread streams a band of rows through gradients, magnitudes and thinning into `dst`, and
 * follows the weak edges within it. One thread then follows those that cross between bands. */
#include "ops/vision/canny/canny.h"

#include <string.h>

enum { GRADIENT_LINES = 4, MAGNITUDE_LINES = 3 };

typedef struct state {
    ac_stencil sobel;
    size_t gradient_bytes, magnitude_bytes; /* of a line */
    size_t gradients, magnitudes;           /* in a thread's scratch memory, after the stencil's */
    size_t seeds;                           /* in the call's, after a flag for each row at a seam */
} state;

/* Rows of `dst`. */
typedef struct band {
    uint8_t *pixels;
    ptrdiff_t stride, width, top, bottom; /* the bottom row is the last one in it */
} band;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_canny_edge_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    self->sobel = ac_filter_stencil(AC_KERNEL(call, ac_gradient_filters),
                                    ac_short_sobel(params->gradient_size),
                                    (ac_filter_params){params->border, params->border_value});
    self->gradient_bytes = ac_line_bytes(src, 0, sizeof(int16_t));
    self->magnitude_bytes = ac_size_add(AC_ALIGNMENT, ac_line_bytes(src, 0, sizeof(int32_t)));
    size_t *bytes = &call->thread_scratch_bytes;
    *bytes = ac_stencil_scratch_bytes(&self->sobel, src);
    self->gradients = ac_reserve(bytes, ac_size_multiply(self->gradient_bytes, GRADIENT_LINES));
    self->magnitudes = ac_reserve(bytes, ac_size_multiply(self->magnitude_bytes, MAGNITUDE_LINES));
    call->scratch_bytes = (size_t)src->shape[0];
    self->seeds = ac_reserve(&call->scratch_bytes, self->magnitude_bytes);
    return NULL;
}

static int16_t *gradient_line(const state *self, void *scratch, int64_t y, int axis)
{
    return ac_advance(scratch, self->gradients + ((y & 1) * 2 + axis) * self->gradient_bytes);
}

static void classify_rows(const ac_call *call, int64_t begin, int64_t end, void *scratch)
{
    const state *self = call->state;
    const ac_canny_edge_params *params = call->params;
    const ac_operand *src = &call->inputs[0];
    const struct ac_canny_norm_kernels *kernels =
        &AC_KERNEL(call, ac_canny_table)->by_norm[params->norm];
    ac_canny_row row = {.thresholds = ac_canny_thresholds_of(params),
                        .width = (size_t)src->info.shape[1]};
    memset(ac_advance(scratch, self->gradients), 0, call->thread_scratch_bytes - self->gradients);
    row.above = ac_advance(scratch, self->magnitudes + AC_ALIGNMENT);
    row.middle = ac_advance(row.above, self->magnitude_bytes);
    row.below = ac_advance(row.middle, self->magnitude_bytes);

    ac_stencil_stream sobel;
    int64_t first = ac_max(begin - 1, 0);
    ac_stencil_start(&sobel, &self->sobel, src, first, scratch);
    for (int64_t y = first; y <= end; y++) {
        void *newest = (void *)row.above;
        int16_t *dx = gradient_line(self, scratch, y, 0), *dy = gradient_line(self, scratch, y, 1);
        if (y < src->info.shape[0]) {
            ac_stencil_next(&sobel, dx, dy);
            kernels->measure(newest, dx, dy, row.width);
        } else {
            memset(newest, 0, self->magnitude_bytes - AC_ALIGNMENT);
        }
        row.above = row.middle;
        row.middle = row.below;
        row.below = newest;
        if (y > begin)
            kernels->classify(ac_row(&call->outputs[0], y - 1), &row);
        row.dx = dx;
        row.dy = dy;
    }
}

/* The eight directions, in raster order. */
static const int8_t step_x[] = {-1, 0, 1, -1, 1, -1, 0, 1}, step_y[] = {-1, -1, -1, 0, 0, 1, 1, 1};

/* A bit for each direction in which the neighbour has `flag`. */
static inline unsigned neighbours_with(const band *rows, ptrdiff_t x, ptrdiff_t y, unsigned flag)
{
    const uint8_t *own = rows->pixels + y * rows->stride + x;
    unsigned found = 0;
    if (x > 0 && x + 1 < rows->width && y > rows->top && y < rows->bottom) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            found |= (own[step_y[i] * rows->stride + step_x[i]] & flag) << i;
        return found / flag;
    }
    for (int i = 0; i < 8; i++) {
        ptrdiff_t column = x + step_x[i], row = y + step_y[i];
        if (column >= 0 && column < rows->width && row >= rows->top && row <= rows->bottom)
            found |= (own[step_y[i] * rows->stride + step_x[i]] & flag) << i;
    }
    return found / flag;
}

/* Makes an edge of a weak pixel and of all that it connects to. The search needs no stack: a pixel
 * notes the direction in which it was entered. It goes back only as far as it left branches. */
static void follow(band rows, ptrdiff_t x, ptrdiff_t y)
{
    uint8_t *own = rows.pixels + y * rows.stride + x;
    if (*own != AC_CANNY_WEAK)
        return;
    *own = AC_CANNY_EDGE;
    for (ptrdiff_t depth = 0, first_branch = PTRDIFF_MAX;;) {
        unsigned weak = neighbours_with(&rows, x, y, AC_CANNY_WEAK);
        if (depth <= first_branch)
            first_branch = weak & (weak - 1) ? depth : PTRDIFF_MAX;
        if (!weak && first_branch > depth)
            return;
        int direction = weak ? __builtin_ctz(weak) : 7 - (*own >> 1 & 7);
        x += step_x[direction];
        y += step_y[direction];
        own = rows.pixels + y * rows.stride + x;
        if (weak)
            *own = (uint8_t)(AC_CANNY_EDGE | direction << 1);
        depth += weak ? 1 : -1;
    }
}

static void follow_from_row(const ac_call *call, const band *rows, ptrdiff_t y, int32_t *seeds)
{
    const uint8_t *own = rows->pixels + y * rows->stride;
    const uint8_t *three[] = {y > rows->top ? own - rows->stride : own, own,
                              y < rows->bottom ? own + rows->stride : own};
    size_t count = AC_KERNEL(call, ac_canny_table)->find_seeds(seeds, three, (size_t)rows->width);
    for (int end = 0; end < 2; end++) {
        ptrdiff_t x = end * (rows->width - 1);
        if (own[x] == AC_CANNY_WEAK && neighbours_with(rows, x, y, AC_CANNY_EDGE))
            seeds[count++] = (int32_t)x;
    }
    for (size_t i = 0; i < count; i++)
        follow(*rows, seeds[i], y);
}

static band band_of(const ac_call *call, int64_t begin, int64_t end)
{
    const ac_operand *dst = &call->outputs[0];
    return (band){dst->at.data, (ptrdiff_t)dst->info.strides[0], (ptrdiff_t)dst->info.shape[1],
                  (ptrdiff_t)begin, (ptrdiff_t)end - 1};
}

static void detect_in_band(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    classify_rows(call, begin, end, scratch);

    band rows = band_of(call, begin, end);
    bool *is_at_seam = call->scratch.data;
    for (ptrdiff_t y = rows.top; y <= rows.bottom; y++) {
        follow_from_row(call, &rows, y, ac_advance(scratch, self->magnitudes));
        is_at_seam[y] = y == rows.top || y == rows.bottom;
    }
}

static void finish_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_operand *dst = &call->outputs[0];
    (void)scratch;
    for (int64_t y = begin; y < end; y++)
        AC_KERNEL(call, ac_canny_table)->finish(ac_row(dst, y), (size_t)dst->info.shape[1]);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const int64_t *shape = call->inputs[0].info.shape;
    ac_parallel_for(call, shape[0], 4 * shape[1], detect_in_band, call);

    band all = band_of(call, 0, shape[0]);
    const bool *is_at_seam = call->scratch.data;
    for (ptrdiff_t y = 0; y <= all.bottom; y++)
        if (is_at_seam[y])
            follow_from_row(call, &all, y, ac_advance(call->scratch.data, self->seeds));
    ac_parallel_for(call, shape[0], shape[1], finish_rows, call);
    return AC_OK;
}

const ac_implementation ac_canny_cpu = {
    .name = "streaming",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(state),
    .plan = plan,
    .run = run,
};
