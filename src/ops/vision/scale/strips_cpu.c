/* The tables and the bands of bilinear scaling in strips. scale.h has the idea. */
#include "core/border.h"
#include "ops/vision/scale/scale.h"

#include <string.h>

#ifdef __aarch64__
enum { HAS_STRIPS = true };
#else
enum { HAS_STRIPS = false };
#endif

/* For a byte of the gather. The weights are bytes too. So a neighbour that would have all the
 * weight is taken twice. */
static ac_scale_tap strip_tap(const ac_call *call, int64_t byte, int64_t *channel)
{
    const ac_operand *dst = &call->outputs[0];
    int64_t half = AC_GATHER_WINDOW / 2, is_right = byte / half % 2;
    int64_t value =
        ac_min(byte / AC_GATHER_WINDOW * half + byte % half, (int64_t)ac_values_in_row(dst) - 1);
    ac_scale_tap tap = ac_scale_tap_at(call, 1, value / dst->info.channels);
    *channel = value % dst->info.channels;
    if (!tap.weight)
        return (ac_scale_tap){tap.index, AC_SCALE_ONE / 2};
    return is_right ? (ac_scale_tap){tap.index + 1, tap.weight}
                    : (ac_scale_tap){tap.index, AC_SCALE_ONE - tap.weight};
}

static int64_t strip_byte(const void *argument, int64_t byte)
{
    const ac_call *call = argument;
    const ac_scale_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    int64_t channel, x = strip_tap(call, byte, &channel).index;
    return ac_border_index(params->border, x, src->shape[1]) * src->channels + channel;
}

bool ac_scale_plan_strips(ac_call *call)
{
    if (!HAS_STRIPS || !ac_may_use(call, AC_NEON))
        return false;
    ac_scale_state *self = call->state;
    size_t src_bytes = ac_values_in_row(&call->inputs[0]), reserved = call->packed_bytes;
    if (src_bytes < AC_GATHER_WINDOW)
        return false;
    int64_t bytes = ac_round_up(2 * (int64_t)ac_values_in_row(&call->outputs[0]), AC_GATHER_WINDOW);
    self->gather = ac_row_gather_plan(call, src_bytes, (size_t)bytes, strip_byte, call);
    if (self->gather.windows > AC_STRIP_MOST_WINDOWS) {
        call->packed_bytes = reserved;
        return false;
    }
    size_t rows = (size_t)call->outputs[0].info.shape[0];
    self->row_taps = ac_reserve(&call->packed_bytes, rows * sizeof(ac_scale_tap));
    return true;
}

void ac_scale_pack_strips(const ac_call *call)
{
    const ac_scale_state *self = call->state;
    ac_row_gather_pack(call, &self->gather, strip_byte, call);
    uint8_t *weights = ac_advance(call->packed.data, self->weights);
    memset(weights, 0, self->gather.padded_bytes);
    for (int64_t i = 0, unused; i < (int64_t)self->gather.dst_bytes; i++)
        weights[i] = (uint8_t)strip_tap(call, i, &unused).weight;
    ac_scale_tap *taps = ac_advance(call->packed.data, self->row_taps);
    for (int64_t y = 0; y < call->outputs[0].info.shape[0]; y++)
        taps[y] = ac_scale_tap_at(call, 0, y);
}

/* `held` has the rows of src that the strip has, and is brought up to date. */
static ac_strip_row strip_row(const ac_call *call, ac_scale_tap tap, int64_t *held)
{
    const ac_scale_params *params = call->params;
    const ac_operand *src = &call->inputs[0];
    int32_t weight = tap.weight ? tap.weight : AC_SCALE_ONE / 2;
    ac_strip_row row = {0};
    for (int is_lower = 0; is_lower < 2; is_lower++) {
        int64_t index = tap.index + (tap.weight ? is_lower : 0), place = (tap.index + is_lower) & 1;
        if (held[place] != index)
            row.sources[place] =
                ac_row(src, ac_border_index(params->border, index, src->info.shape[0]));
        held[place] = index;
        row.weights[place] = (uint16_t)((is_lower ? weight : AC_SCALE_ONE - weight) * AC_SCALE_ONE);
    }
    return row;
}

void ac_scale_strip_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_scale_state *self = call->state;
    const ac_operand *dst = &call->outputs[0];
    const ac_scale_tap *taps = ac_advance(call->packed.data, self->row_taps);
    ac_strip_row rows[AC_STRIP_BAND_ROWS];
    ac_strip_band band = {
        .gather = &self->gather,
        .packed = call->packed.data,
        .weights = ac_advance(call->packed.data, self->weights),
        .rows = rows,
        .values = ac_values_in_row(dst),
        .dst_stride = dst->info.strides[0],
    };
    for (int64_t top = begin; top < end; top += AC_STRIP_BAND_ROWS) {
        int64_t held[] = {INT64_MIN, INT64_MIN};
        band.row_count = (size_t)ac_min(AC_STRIP_BAND_ROWS, end - top);
        band.dst = ac_row(dst, top);
        for (size_t i = 0; i < band.row_count; i++)
            rows[i] = strip_row(call, taps[top + i], held);
#ifdef __aarch64__
        ac_scale_strips_neon(&band);
#endif
    }
}
