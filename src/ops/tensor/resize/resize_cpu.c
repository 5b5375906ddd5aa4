/* Each row of dst is filtered vertically into scratch memory, and from there horizontally. */
#include "ops/tensor/resize/resize.h"

#include <string.h>

typedef struct resizing {
    ac_resize_table tables[2];
    size_t planes, channels; /* of an image, and of a pixel of each plane */
} resizing;

static const char *plan(ac_call *call, size_t planes)
{
    resizing *state = call->state;
    ac_resize_plan_tables(call);
    state->planes = planes;
    state->channels = (size_t)call->inputs[0].info.shape[3] / planes;
    size_t pixels = (size_t)state->tables[1].inputs + (size_t)state->tables[1].taps;
    call->thread_scratch_bytes =
        ac_size_add(ac_size_multiply(pixels, state->channels * sizeof(float)), AC_MAX_VECTOR_BYTES);
    return NULL;
}

static const char *plan_planes(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info, *dst = &call->outputs[0].info;
    if (src->strides[2] != sizeof(float) || dst->strides[2] != sizeof(float) || dst->shape[2] == 1)
        return "the channels do not lie in planes";
    return plan(call, (size_t)src->shape[3]);
}

static const char *plan_pixels(ac_call *call)
{
    return plan(call, 1);
}

static void *row_of(const ac_operand *tensor, int64_t image, int64_t plane, int64_t y)
{
    const size_t *strides = tensor->info.strides;
    return ac_advance(tensor->at.data,
                      (ptrdiff_t)(image * strides[0] + y * strides[1] + plane * strides[3]));
}

static void fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void filter_vertically(const ac_call *call, const float *src, const float *weights,
                              float *line)
{
    const resizing *state = call->state;
    const size_t *strides = call->inputs[0].info.strides;
    size_t width = (size_t)state->tables[1].inputs, channels = state->channels;
    size_t together = strides[2] == channels * sizeof(float) ? width : 1;
    for (size_t x = 0; x < width; x += together)
        AC_KERNEL(call, ac_resize)
            ->vertical(line + x * channels, ac_advance(src, (ptrdiff_t)(x * strides[2])),
                       together * channels, strides[1], weights, (size_t)state->tables[0].outputs,
                       (size_t)state->tables[0].taps);
}

static void resize_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const resizing *state = call->state;
    const ac_resize_table *down = &state->tables[0], *across = &state->tables[1];
    const int32_t *first = ac_advance(call->packed.data, (ptrdiff_t)down->first);
    const float *weights = ac_advance(call->packed.data, (ptrdiff_t)down->weights);
    float outside = ((const ac_resize_params *)call->params)->extrapolation_value, *line = scratch;
    ac_resize_row row = {
        .src = line,
        .first = ac_advance(call->packed.data, (ptrdiff_t)across->first),
        .weights = ac_advance(call->packed.data, (ptrdiff_t)across->weights),
        .outputs = (size_t)across->outputs,
        .taps = (size_t)across->taps,
        .channels = state->channels,
        .dst_step = call->outputs[0].info.strides[2] / sizeof(float),
    };
    /* Columns outside the input take the pixel after the line's last. */
    size_t length = (size_t)across->inputs * state->channels;
    memset(line + length, 0, row.taps * row.channels * sizeof(float) + AC_MAX_VECTOR_BYTES);
    fill(line + length, row.channels, outside);

    int64_t y = begin % down->outputs, planes = (int64_t)state->planes;
    int64_t plane = begin / down->outputs % planes, image = begin / down->outputs / planes;
    for (int64_t item = begin; item < end; item++) {
        row.dst = row_of(&call->outputs[0], image, plane, y);
        if (first[y] == down->inputs) {
            for (size_t x = 0; x < row.outputs; x++)
                fill(row.dst + x * row.dst_step, row.channels, outside);
        } else {
            if (down->taps > 1 || item == begin || y == 0 || first[y] != first[y - 1])
                filter_vertically(call, row_of(&call->inputs[0], image, plane, first[y]),
                                  &weights[y], line);
            AC_KERNEL(call, ac_resize)->horizontal(&row);
        }
        if (++y == down->outputs) {
            y = 0;
            plane = plane + 1 < planes ? plane + 1 : 0;
            image += plane == 0;
        }
    }
}

static ac_status run(const ac_call *call)
{
    const resizing *state = call->state;
    const ac_resize_table *down = &state->tables[0], *across = &state->tables[1];
    int64_t products =
        (int64_t)down->taps * across->inputs + (int64_t)across->taps * across->outputs;
    ac_parallel_for(call, call->outputs[0].info.shape[0] * (int64_t)state->planes * down->outputs,
                    products * (int64_t)state->channels, resize_rows, call);
    return AC_OK;
}

const ac_implementation ac_resize_planes_cpu = {
    .name = "planes",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ANY,
    .state_size = sizeof(resizing),
    .plan = plan_planes,
    .pack = ac_resize_pack_tables,
    .run = run,
};

const ac_implementation ac_resize_pixels_cpu = {
    .name = "pixels",
    .input_strides = AC_STRIDES_ROWS,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(resizing),
    .plan = plan_pixels,
    .pack = ac_resize_pack_tables,
    .run = run,
};
