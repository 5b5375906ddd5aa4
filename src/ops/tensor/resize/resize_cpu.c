/* Each row of dst is filtered vertically into scratch memory, and from there horizontally.
 * That second step is the slow one for few channels. So where dst has more rows than src, it comes
 * first, into a ring of the rows that the vertical filter needs. */
#include "ops/tensor/resize/resize.h"

#include <string.h>

enum { RING_ROWS = 4, FEW_CHANNELS = 4 };

typedef struct resizing {
    ac_resize_table tables[2];
    size_t planes, channels; /* of an image, and of a pixel of each plane */
    size_t ring; /* its offset in a thread's scratch memory, after the line; 0 for none */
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

    const ac_resize_params *params = call->params;
    const ac_resize_table *down = &state->tables[0];
    size_t pixel_bytes = call->outputs[0].info.strides[2];
    bool may_go_back = params->coordinates == AC_RESIZE_TF_CROP_AND_RESIZE;
    if (down->outputs > down->inputs && down->taps <= RING_ROWS && !may_go_back &&
        state->channels <= FEW_CHANNELS && pixel_bytes == state->channels * sizeof(float))
        state->ring = ac_reserve(&call->thread_scratch_bytes,
                                 RING_ROWS * pixel_bytes * (size_t)state->tables[1].outputs);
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

/* With the extrapolation value, at dst's stride. */
static void fill_pixels(const ac_call *call, float *pixels, size_t count)
{
    size_t channels = ((const resizing *)call->state)->channels;
    size_t step = call->outputs[0].info.strides[2] / sizeof(float);
    for (size_t x = 0; x < count; x++)
        for (size_t channel = 0; channel < channels; channel++)
            pixels[x * step + channel] =
                ((const ac_resize_params *)call->params)->extrapolation_value;
}

static void filter_vertically(const ac_call *call, const float *src, const float *weights,
                              size_t taps, float *line)
{
    const resizing *state = call->state;
    const size_t *strides = call->inputs[0].info.strides;
    size_t width = (size_t)state->tables[1].inputs, channels = state->channels;
    size_t together = strides[2] == channels * sizeof(float) ? width : 1;
    for (size_t x = 0; x < width; x += together)
        AC_KERNEL(call, ac_resize)
            ->vertical(line + x * channels, ac_advance(src, (ptrdiff_t)(x * strides[2])),
                       together * channels, strides[1], weights, (size_t)state->tables[0].outputs,
                       taps);
}

/* One thread's work on one plane. */
typedef struct resizer {
    const ac_call *call;
    int64_t image, plane;
    int32_t next_row; /* of src: the ones just before it are in the scratch memory already */
    float *line, *ring;
    ac_resize_row row;
} resizer;

static void row_by_line(resizer *own, int32_t first, const float *weights, float *dst)
{
    const ac_call *call = own->call;
    const ac_resize_table *down = ((const resizing *)call->state)->tables;
    if (down->taps > 1 || own->next_row != first + 1)
        filter_vertically(call, row_of(&call->inputs[0], own->image, own->plane, first), weights,
                          (size_t)down->taps, own->line);
    own->next_row = first + 1;
    own->row.dst = dst;
    AC_KERNEL(call, ac_resize)->horizontal(&own->row);
}

/* Row y of src goes to place y % taps of the ring, so the weights turn instead of the rows. */
static void row_by_ring(resizer *own, int32_t first, const float *weights, float *dst)
{
    const ac_call *call = own->call;
    const ac_resize_table *down = ((const resizing *)call->state)->tables;
    size_t length = own->row.outputs * own->row.channels;
    float turned[RING_ROWS];
    for (int32_t y = first; y < first + down->taps; y++) {
        int place = y % down->taps;
        turned[place] = weights[(y - first) * down->outputs];
        if (y < own->next_row)
            continue;
        filter_vertically(call, row_of(&call->inputs[0], own->image, own->plane, y), weights, 1,
                          own->line);
        own->row.dst = own->ring + (size_t)place * length;
        AC_KERNEL(call, ac_resize)->horizontal(&own->row);
    }
    own->next_row = first + down->taps;
    AC_KERNEL(call, ac_resize)
        ->vertical(dst, own->ring, length, length * sizeof(float), turned, 1, (size_t)down->taps);
}

static resizer begin_resizing(const ac_call *call, void *scratch)
{
    const resizing *state = call->state;
    const ac_resize_table *across = &state->tables[1];
    resizer own = {call, .line = scratch, .ring = ac_advance(scratch, (ptrdiff_t)state->ring)};
    own.row = (ac_resize_row){
        .src = own.line,
        .first = ac_advance(call->packed.data, (ptrdiff_t)across->first),
        .weights = ac_advance(call->packed.data, (ptrdiff_t)across->weights),
        .outputs = (size_t)across->outputs,
        .taps = (size_t)across->taps,
        .channels = state->channels,
        .dst_step = call->outputs[0].info.strides[2] / sizeof(float),
    };
    /* Columns outside the input take the pixel after the line's last. */
    float *beyond = own.line + (size_t)across->inputs * state->channels;
    memset(beyond, 0, own.row.taps * state->channels * sizeof(float) + AC_MAX_VECTOR_BYTES);
    fill_pixels(call, beyond, 1);
    return own;
}

static void resize_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const resizing *state = call->state;
    const ac_resize_table *down = &state->tables[0];
    const int32_t *first = ac_advance(call->packed.data, (ptrdiff_t)down->first);
    const float *weights = ac_advance(call->packed.data, (ptrdiff_t)down->weights);
    resizer own = begin_resizing(call, scratch);
    for (int64_t item = begin, y = begin % down->outputs; item < end; item++) {
        if (item == begin || y == 0) {
            own.plane = item / down->outputs % (int64_t)state->planes;
            own.image = item / down->outputs / (int64_t)state->planes;
            own.next_row = 0;
        }
        float *dst = row_of(&call->outputs[0], own.image, own.plane, y);
        if (first[y] == down->inputs)
            fill_pixels(call, dst, own.row.outputs);
        else
            (state->ring ? row_by_ring : row_by_line)(&own, first[y], &weights[y], dst);
        y = y + 1 < down->outputs ? y + 1 : 0;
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
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(resizing),
    .plan = plan_planes,
    .pack = ac_resize_pack_tables,
    .run = run,
};

const ac_implementation ac_resize_pixels_cpu = {
    .name = "pixels",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(resizing),
    .plan = plan_pixels,
    .pack = ac_resize_pack_tables,
    .run = run,
};
