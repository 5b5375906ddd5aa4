/* Seeded operands, and the requantisation, for the references of the int8 products. */
#pragma once

#include "harness/sweep.h"

#include <math.h>

static const ac_data_type quantized_types[] = {AC_TYPE_QASYMM8, AC_TYPE_QASYMM8_SIGNED,
                                               AC_TYPE_QSYMM8,  AC_TYPE_QSYMM8_PER_CHANNEL,
                                               AC_TYPE_QSYMM16, AC_TYPE_QASYMM16};
enum { ACTIVATION_TYPES = 2, BYTE_TYPES = 4 };

/* With a zero point, often an extreme one, and with scales on `axis` unless that is negative. */
static inline ac_tensor_info quantized(sweep *s, ac_tensor_info info, int axis)
{
    int low = info.type == AC_TYPE_QASYMM8_SIGNED ? -128 : 0;
    int high = info.type == AC_TYPE_QASYMM16         ? 65535
               : info.type == AC_TYPE_QASYMM8        ? 255
               : info.type == AC_TYPE_QASYMM8_SIGNED ? 127
                                                     : 0;
    int beyond = sweep_int(s, low - (high - low) / 4, high + (high - low) / 4);
    info.quantization.zero_point = beyond < low ? low : beyond > high ? high : beyond;
    if (axis < 0) {
        info.quantization.scale = sweep_real(s, 0.01, 0.03);
        return info;
    }
    float *scales = test_allocate((size_t)info.shape[axis] * sizeof(float) + 1);
    for (int i = 0; i < info.shape[axis]; i++)
        scales[i] = sweep_real(s, 0.01, 0.03);
    info.quantization.scales = scales;
    info.quantization.scale_count = (int)info.shape[axis];
    info.quantization.axis = axis;
    return info;
}

/* Of value `index` of a dense array. */
static inline float scale_of(const ac_tensor_info *info, int64_t index)
{
    const ac_quantization *own = &info->quantization;
    for (int axis = info->rank - 1; own->scales && axis > own->axis; axis--)
        index /= info->shape[axis];
    return own->scales ? own->scales[index % own->scale_count] : own->scale;
}

static inline int64_t steps_at(const array *values, int64_t index)
{
    return (int64_t)array_get(values, index) - values->info.quantization.zero_point;
}

static inline ac_activation any_clamp(sweep *s, float scale)
{
    return (ac_activation){sweep_int(s, AC_ACTIVATION_NONE, AC_ACTIVATION_CLAMP), -40.3f * scale,
                           70.8f * scale};
}

static inline void set_requantized(array *dst, int64_t index, int64_t sum, double sum_scale,
                                   ac_activation activation)
{
    /* A double holds the product exactly while the sum is below 2^29. */
    double scale = dst->info.quantization.scale;
    double steps = floor((double)sum * (float)(sum_scale / scale) + 0.5);
    if (activation.kind == AC_ACTIVATION_RELU)
        steps = fmax(steps, 0);
    if (activation.kind == AC_ACTIVATION_CLAMP)
        steps = fmin(fmax(steps, nearbyint(activation.a / scale)), nearbyint(activation.b / scale));
    array_set(dst, index, steps + dst->info.quantization.zero_point);
}

static inline array *any_bias(sweep *s, int64_t count)
{
    if (sweep_one_in(s, 3))
        return sweep_no_input(s);
    array *bias = sweep_input(s, ac_array_info(AC_TYPE_S32, AC_LIST(count)));
    sweep_fill(s, bias, -20000, 20000);
    return bias;
}

static inline int64_t bias_at(const array *bias, int64_t index)
{
    return bias ? (int64_t)array_get(bias, index) : 0;
}

static inline array *any_bytes(sweep *s, ac_tensor_info info, int type_count, int axis)
{
    info.type = quantized_types[sweep_int(s, 0, type_count - 1)];
    axis = sweep_one_in(s, 2) ? axis : -1;
    array *values = sweep_input(s, quantized(s, info, axis));
    /* Pairs of extreme products are what saturates 16-bit sums. */
    for (int64_t i = 0; s->number % 5 == 4 && i < values->count; i++)
        array_set(values, i, sweep_one_in(s, 2) ? 1000 : -1000);
    return values;
}

/* With a scale that keeps most sums of this depth within the type. */
static inline array *layer_output(sweep *s, ac_tensor_info info, int64_t depth)
{
    info.type = quantized_types[sweep_int(s, 0, ACTIVATION_TYPES - 1)];
    info = quantized(s, info, -1);
    info.quantization.scale *= 4 * sqrtf((float)depth + 1);
    s->needs_output_infos = true;
    return sweep_output(s, info);
}
