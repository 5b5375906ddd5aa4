/* Every mode of resizing becomes the same kind of table, so the kernels know of none. */
#include "ops/tensor/resize/exact_position.h"

#include <math.h>
#include <string.h>

static float scale_of(const ac_resize_params *params, const ac_resize_table *table, int axis)
{
    return params->scale[axis] > 0 ? params->scale[axis]
                                   : (float)table->outputs / (float)table->inputs;
}

/* What distances are multiplied by before the filter weighs them. */
static float narrowing(const ac_resize_params *params, const ac_resize_table *table, int axis)
{
    return params->antialias ? fminf(scale_of(params, table, axis), 1) : 1;
}

/* Taps on each side of a position. */
static int reach_of(const ac_resize_params *params, const ac_resize_table *table, int axis)
{
    return (int)ceilf((params->mode == AC_RESIZE_CUBIC ? 2.0f : 1.0f) /
                      narrowing(params, table, axis));
}

void ac_resize_plan_tables(ac_call *call)
{
    const ac_resize_params *params = call->params;
    for (int axis = 0; axis < 2; axis++) {
        ac_resize_table *table = (ac_resize_table *)call->state + axis;
        table->inputs = (int)call->inputs[0].info.shape[1 + axis];
        table->outputs = (int)call->outputs[0].info.shape[1 + axis];
        table->taps = params->mode == AC_RESIZE_NEAREST
                          ? 1
                          : (int)ac_min(2 * (int64_t)reach_of(params, table, axis), table->inputs);
        size_t bytes = (size_t)table->outputs * sizeof(float);
        table->first = ac_reserve(&call->packed_bytes, bytes);
        table->weights =
            ac_reserve(&call->packed_bytes, ac_size_multiply(bytes, (uint64_t)table->taps));
    }
}

/* For weights, in the single precision of onnxruntime. */
static float position_of(const ac_resize_params *params, const ac_resize_table *table, int axis,
                         float x)
{
    float in = (float)table->inputs, out = (float)table->outputs,
          scale = scale_of(params, table, axis);
    float start = params->region[axis], end = params->region[2 + axis];
    switch (params->coordinates) {
    case AC_RESIZE_HALF_PIXEL: break;
    case AC_RESIZE_HALF_PIXEL_SYMMETRIC:
        return (float)(in / 2 * (1 - out / (scale * in)) + (x + 0.5) / scale - 0.5);
    case AC_RESIZE_PYTORCH_HALF_PIXEL: return out > 1 ? (x + 0.5f) / scale - 0.5f : 0;
    case AC_RESIZE_ALIGN_CORNERS: return out > 1 ? x * (in - 1) / (out - 1) : 0;
    case AC_RESIZE_ASYMMETRIC: return x / scale;
    case AC_RESIZE_TF_HALF_PIXEL_FOR_NN: return (x + 0.5f) / scale;
    case AC_RESIZE_TF_CROP_AND_RESIZE:
        return out > 1 ? start * (in - 1) + x * (end - start) * (in - 1) / (out - 1)
                       : 0.5f * (start + end) * (in - 1);
    }
    return (x + 0.5f) / scale - 0.5f;
}

static int64_t nearest_to(double position, ac_resize_rounding rounding)
{
    double below = floor(position), fraction = position - below;
    bool up = rounding == AC_RESIZE_ROUND_PREFER_FLOOR ? fraction > 0.5
              : rounding == AC_RESIZE_ROUND_PREFER_CEIL
                  ? fraction >= 0.5
                  : rounding == AC_RESIZE_CEIL && fraction > 0;
    return (int64_t)below + up;
}

static float weight_at(const ac_resize_params *params, float distance)
{
    if (params->mode == AC_RESIZE_LINEAR)
        return fmaxf(1 - fabsf(distance), 0);
    bool is_given = params->cubic_coefficient != 0 || params->zero_coefficient;
    return ac_cubic_weight(distance, is_given ? params->cubic_coefficient : -0.75f);
}

/* Adds to one output's zeroed weights, and returns its first pixel. Taps beyond the edge fold onto
 * it, so that the window always lies within the input. */
static int64_t weigh(const ac_resize_params *params, const ac_resize_table *table, int axis,
                     float position, float *weights)
{
    int64_t reach = reach_of(params, table, axis), lowest = (int64_t)floorf(position) - reach + 1;
    int64_t first = ac_clamp(lowest, 0, table->inputs - table->taps);
    float factor = narrowing(params, table, axis), sum = 0;
    for (int64_t pixel = lowest; pixel < lowest + 2 * reach; pixel++) {
        int64_t inside = ac_clamp(pixel, 0, table->inputs - 1);
        if (inside != pixel && params->exclude_outside)
            continue;
        float weight = weight_at(params, ((float)pixel - position) * factor);
        weights[(inside - first) * table->outputs] += weight;
        sum += weight;
    }
    if (sum == 0) /* every tap was excluded */
        weights[(ac_clamp(lowest + reach, 0, table->inputs - 1) - first) * table->outputs] = sum =
            1;
    for (int64_t tap = 0; tap < table->taps; tap++)
        weights[tap * table->outputs] /= sum;
    return first;
}

void ac_resize_pack_tables(const ac_call *call)
{
    const ac_resize_params *params = call->params;
    memset(call->packed.data, 0, call->packed_bytes);
    for (int axis = 0; axis < 2; axis++) {
        const ac_resize_table *table = (const ac_resize_table *)call->state + axis;
        int32_t *first = ac_advance(call->packed.data, (ptrdiff_t)table->first);
        float *weights = ac_advance(call->packed.data, (ptrdiff_t)table->weights);
        ac_exact_axis exact = ac_exact_axis_of(params, table, axis);
        for (int i = 0; i < table->outputs; i++) {
            double position = ac_exact_position(&exact, i);
            bool is_inside = position >= 0 && position <= table->inputs - 1;
            if (params->coordinates == AC_RESIZE_TF_CROP_AND_RESIZE && !is_inside) {
                first[i] = table->inputs;
                weights[i] = 1;
            } else if (params->mode == AC_RESIZE_NEAREST) {
                first[i] =
                    (int32_t)ac_clamp(nearest_to(position, params->rounding), 0, table->inputs - 1);
                weights[i] = 1;
            } else {
                float rough = position_of(params, table, axis, (float)i);
                if (params->coordinates == AC_RESIZE_TF_CROP_AND_RESIZE) /* as the exact one is */
                    rough = fminf(fmaxf(rough, 0), (float)(table->inputs - 1));
                first[i] = (int32_t)weigh(params, table, axis, rough, &weights[i]);
            }
        }
    }
}
