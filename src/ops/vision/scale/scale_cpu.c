#include "backends/cpu/stencil.h"
#include "core/border.h"
#include "core/scalar.h"
#include "ops/vision/scale/scale.h"

#include <string.h>

/* Rounding can put a position on the pixel after the last, whose neighbour is read too. */
enum { BORDER = 2 };

/* Offsets into packed memory. */
typedef struct state {
    size_t offsets, weights, constant_row;
} state;

static size_t values_in_row(const ac_operand *image)
{
    return (size_t)image->info.shape[1] * image->info.channels;
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    size_t table_bytes = (values_in_row(&call->outputs[0]) + AC_MAX_VECTOR_BYTES) * sizeof(int32_t);
    self->offsets = ac_reserve(&call->packed_bytes, table_bytes);
    self->weights = ac_reserve(&call->packed_bytes, table_bytes);
    self->constant_row = ac_reserve(&call->packed_bytes, values_in_row(&call->inputs[0]));
    call->thread_scratch_bytes = ac_line_bytes(&call->inputs[0].info, BORDER, sizeof(uint16_t));
    return NULL;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    const ac_scale_params *params = call->params;
    const ac_tensor_info *dst = &call->outputs[0].info;
    memset(call->packed.data, 0, self->constant_row);
    int32_t *offset = ac_advance(call->packed.data, self->offsets);
    int32_t *weight = ac_advance(call->packed.data, self->weights);
    for (int64_t x = 0; x < dst->shape[1]; x++) {
        ac_scale_tap tap = ac_scale_tap_at(call, 1, x);
        for (int channel = 0; channel < dst->channels; channel++) {
            *offset++ = ((tap.index + BORDER) * dst->channels + channel) * (int)sizeof(uint16_t);
            *weight++ = tap.weight;
        }
    }
    uint8_t value;
    ac_scalar_store(AC_TYPE_U8, &value, params->border_value);
    memset(ac_advance(call->packed.data, self->constant_row), value,
           values_in_row(&call->inputs[0]));
}

static const uint8_t *source_row(const ac_call *call, int64_t y)
{
    const state *self = call->state;
    const ac_scale_params *params = call->params;
    int64_t row = ac_border_index(params->border, y, call->inputs[0].info.shape[0]);
    return row == AC_OUTSIDE ? ac_advance(call->packed.data, self->constant_row)
                             : ac_row(&call->inputs[0], row);
}

static void fill_border_pixel(const ac_call *call, uint16_t *inside, int64_t x)
{
    const ac_scale_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int64_t from = ac_border_index(params->border, x, src->shape[1]);
    for (int channel = 0; channel < src->channels; channel++)
        inside[x * src->channels + channel] = from == AC_OUTSIDE
                                                  ? *source_row(call, -1) * AC_SCALE_ONE
                                                  : inside[from * src->channels + channel];
}

static void scale_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    const ac_scale_kernels *kernels = AC_KERNEL(call, ac_scale_table);
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[0];
    uint16_t *inside = (uint16_t *)scratch + BORDER * src->info.channels;
    for (int64_t y = begin; y < end; y++) {
        ac_scale_tap tap = ac_scale_tap_at(call, 0, y);
        kernels->blend_rows(inside, source_row(call, tap.index), source_row(call, tap.index + 1),
                            tap.weight, values_in_row(src));
        for (int i = 0; i < BORDER; i++) {
            fill_border_pixel(call, inside, -1 - i);
            fill_border_pixel(call, inside, src->info.shape[1] + i);
        }
        kernels->blend_columns(ac_row(dst, y), scratch,
                               ac_advance(call->packed.data, self->offsets),
                               ac_advance(call->packed.data, self->weights),
                               (size_t)dst->info.channels, values_in_row(dst));
    }
}

static ac_status run(const ac_call *call)
{
    size_t cost = values_in_row(&call->inputs[0]) + 8 * values_in_row(&call->outputs[0]);
    ac_parallel_for(call, call->outputs[0].info.shape[0], (int64_t)cost, scale_rows, call);
    return AC_OK;
}

const ac_implementation ac_scale_cpu = {
    .name = "bilinear",
    .input_strides = AC_STRIDES_ROWS,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(state),
    .plan = plan,
    .pack = pack,
    .run = run,
};
