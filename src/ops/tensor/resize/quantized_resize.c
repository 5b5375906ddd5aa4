#include "ops/tensor/resize/quantized_resize.h"

#include <math.h>
#include <string.h>

enum { ROOM = AC_MAX_VECTOR_BYTES * sizeof(float) };

const char *ac_plan_quantized_resize(ac_call *call)
{
    const ac_resize_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info, *dst = &call->outputs[0].info;
    ac_quantized_resize *own = call->state;
    ac_resize_plan_tables(call);
    own->src = ac_byte_code_of(src, (ac_activation){0});
    own->dst = ac_byte_code_of(dst, (ac_activation){0});
    own->ratio = ac_requantization_multiplier(src->quantization.scale, dst->quantization.scale);
    own->outside =
        fminf(fmaxf(params->extrapolation_value / src->quantization.scale, -0x1p60f), 0x1p60f);
    return NULL;
}

static bool picks_pixels(const ac_call *call)
{
    const ac_resize_params *params = call->params;
    return params->mode == AC_RESIZE_NEAREST &&
           ac_same_encoding(&call->inputs[0].info, &call->outputs[0].info) &&
           params->coordinates != AC_RESIZE_TF_CROP_AND_RESIZE;
}

static const char *plan(ac_call *call)
{
    ac_quantized_resize *own = call->state;
    const ac_resize_table *across = &own->tables[1];
    ac_plan_quantized_resize(call);
    call->code = picks_pixels(call) ? AC_MIXED_CODE : NULL;
    size_t pixel = ac_size_multiply(sizeof(float), (uint64_t)call->inputs[0].info.shape[3]);
    call->thread_scratch_bytes =
        ac_size_add(ac_size_multiply(pixel, (uint64_t)across->inputs + across->taps), ROOM);
    own->results =
        ac_reserve(&call->thread_scratch_bytes,
                   ac_size_add(ac_size_multiply(pixel, (uint64_t)across->outputs), ROOM));
    return NULL;
}

/* How many pixels of a row lie without gaps. */
static size_t run_of(const ac_tensor_info *info)
{
    return info->strides[2] == (size_t)info->shape[3] ? (size_t)info->shape[2] : 1;
}

static void fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void filter_row(const ac_call *call, const ac_resize_row *row, const uint8_t *src,
                       const float *weights, float *line)
{
    const ac_quantized_resize *own = call->state;
    const ac_tensor_info *info = &call->inputs[0].info;
    size_t width = (size_t)info->shape[2], run = run_of(info), channels = row->channels;
    for (size_t x = 0; x < width; x += run)
        AC_KERNEL(call, ac_byte_resize)
            ->vertical(line + x * channels, src + x * info->strides[2], run * channels,
                       info->strides[1], weights, own);
    fill(line + width * channels, channels, own->outside); /* for columns beyond the input */
    AC_KERNEL(call, ac_byte_resize)->horizontal(row);
}

static void pick_pixels(const ac_call *call, const ac_resize_row *row, uint8_t *dst,
                        const uint8_t *src)
{
    size_t src_step = call->inputs[0].info.strides[2], dst_step = call->outputs[0].info.strides[2];
    for (size_t x = 0; x < row->outputs; x++)
        memcpy(dst + x * dst_step, src + (size_t)row->first[x] * src_step, row->channels);
}

static void resize_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_quantized_resize *own = call->state;
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[0];
    const ac_resize_table *down = &own->tables[0], *across = &own->tables[1];
    const int32_t *first = ac_advance(call->packed.data, (ptrdiff_t)down->first);
    const float *weights = ac_advance(call->packed.data, (ptrdiff_t)down->weights);
    bool only_picks = picks_pixels(call);
    ac_resize_row row = {
        .src = only_picks ? NULL : memset(scratch, 0, call->thread_scratch_bytes),
        .first = ac_advance(call->packed.data, (ptrdiff_t)across->first),
        .weights = ac_advance(call->packed.data, (ptrdiff_t)across->weights),
        .dst = ac_advance(scratch, (ptrdiff_t)own->results),
        .outputs = (size_t)across->outputs,
        .taps = (size_t)across->taps,
        .channels = (size_t)dst->info.shape[3],
    };
    for (int64_t item = begin; item < end; item++) {
        int64_t image = item / down->outputs, y = item % down->outputs;
        uint8_t *to = ac_advance(ac_row(dst, image), y * dst->info.strides[1]);
        bool is_outside = first[y] == down->inputs;
        const uint8_t *from =
            ac_advance(ac_row(src, image), is_outside ? 0 : first[y] * src->info.strides[1]);
        if (only_picks && item > begin && y > 0 && first[y] == first[y - 1] &&
            run_of(&dst->info) > 1) {
            memcpy(to, to - dst->info.strides[1], row.outputs * row.channels);
            continue;
        }
        if (only_picks) {
            pick_pixels(call, &row, to, from);
            continue;
        }
        if (is_outside)
            fill(row.dst, row.outputs * row.channels, own->outside);
        else
            filter_row(call, &row, from, &weights[y], scratch);
        for (size_t x = 0, run = run_of(&dst->info); x < row.outputs; x += run)
            AC_KERNEL(call, ac_byte_resize)
                ->round(to + x * dst->info.strides[2], row.dst + x * row.channels,
                        run * row.channels, own);
    }
}

static ac_status run(const ac_call *call)
{
    const ac_quantized_resize *own = call->state;
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_parallel_for(call, ac_info_extent(dst, 0, 2),
                    ac_info_extent(dst, 2, 4) * (own->tables[0].taps + own->tables[1].taps),
                    resize_rows, call);
    return AC_OK;
}

const ac_implementation ac_quantized_resize_cpu = {
    .name = "quantized",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(ac_quantized_resize),
    .is_quantized = true,
    .plan = plan,
    .pack = ac_resize_pack_tables,
    .run = run,
};
