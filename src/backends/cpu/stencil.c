#include "backends/cpu/stencil.h"

#include "core/border.h"
#include "core/loop.h"
#include "core/scalar.h"

#include <string.h>

size_t ac_line_bytes(const ac_tensor_info *image, int radius, size_t value_size)
{
    size_t values = (size_t)(image->shape[1] + 2 * radius) * image->channels + AC_LINE_SLACK;
    size_t bytes = ac_size_multiply(values, value_size);
    return ac_reserve(&bytes, 0);
}

static void fill(void *pixels, int64_t count, const ac_tensor_info *info, double value)
{
    char stored[sizeof(double)];
    size_t size = ac_data_type_size(info->type);
    ac_scalar_store(info->type, stored, value);
    ac_copy_row(pixels, (ptrdiff_t)size, stored, 0, (size_t)count * info->channels, size);
}

void ac_line_load(void *line, const ac_operand *image, int64_t y, int radius, ac_border border,
                  double border_value)
{
    const ac_tensor_info *info = &image->info;
    int64_t width = info->shape[1], row = ac_border_index(border, y, info->shape[0]);
    if (row == AC_OUTSIDE) {
        fill(line, width + 2 * radius, info, border_value);
        return;
    }

    ptrdiff_t pixel = (ptrdiff_t)info->strides[1];
    const char *src = ac_row(image, row);
    char *inside = ac_advance(line, radius * pixel);
    memcpy(inside, src, (size_t)(width * pixel));
    if (border == AC_BORDER_CONSTANT) {
        fill(line, radius, info, border_value);
        fill(inside + width * pixel, radius, info, border_value);
        return;
    }
    for (int64_t left = -1, right = width; left >= -radius; left--, right++) {
        const char *from_left = src + ac_border_index(border, left, width) * pixel;
        const char *from_right = src + ac_border_index(border, right, width) * pixel;
        for (ptrdiff_t i = 0; i < pixel; i++) {
            inside[left * pixel + i] = from_left[i];
            inside[right * pixel + i] = from_right[i];
        }
    }
}

static size_t ring_line_bytes(const ac_call *call)
{
    const ac_stencil *stencil = call->state;
    const ac_tensor_info *src = &call->inputs[0].info;
    return ac_line_bytes(src, stencil->radius_x, ac_data_type_size(src->type));
}

void ac_stencil_plan(ac_call *call)
{
    const ac_stencil *stencil = call->state;
    call->thread_scratch_bytes = ac_size_add(
        ac_size_multiply(ring_line_bytes(call), 2 * stencil->radius_y + 1),
        ac_line_bytes(&call->inputs[0].info, stencil->radius_x, stencil->temporary_size));
}

static void filter_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_stencil *stencil = call->state;
    const ac_operand *src = &call->inputs[0];
    int last = 2 * stencil->radius_y;
    size_t line_bytes = ring_line_bytes(call);
    ac_stencil_rows rows = {
        .count = (size_t)src->info.shape[1] * src->info.channels,
        .channels = (size_t)src->info.channels,
        .temporary = ac_advance(scratch, (last + 1) * line_bytes),
        .params = stencil->params,
    };
    for (int i = 0; i <= last; i++)
        rows.src[i] = ac_advance(scratch, i * line_bytes);

    for (int64_t y = begin - last; y < end; y++) {
        void *oldest = (void *)rows.src[0];
        for (int i = 0; i < last; i++)
            rows.src[i] = rows.src[i + 1];
        rows.src[last] = oldest;
        ac_line_load(oldest, src, y + stencil->radius_y, stencil->radius_x, stencil->border,
                     stencil->border_value);
        if (y < begin)
            continue;
        for (int i = 0; i < call->output_count; i++)
            rows.dst[i] = call->outputs[i].present ? ac_row(&call->outputs[i], y) : NULL;
        stencil->kernel(&rows);
    }
}

ac_status ac_stencil_run(const ac_call *call)
{
    const ac_stencil *stencil = call->state;
    const ac_tensor_info *src = &call->inputs[0].info;
    int64_t cost = src->shape[1] * src->channels * (stencil->radius_x + stencil->radius_y + 1);
    ac_parallel_for(call, src->shape[0], cost, filter_rows, call);
    return AC_OK;
}
