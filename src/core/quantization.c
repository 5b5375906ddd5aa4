#include "core/quantization.h"

#include "base/common.h"
#include "base/hash.h"
#include "core/activation.h"

#include <math.h>
#include <string.h>

ac_data_type ac_stored_type(ac_data_type type)
{
    switch (type) {
    case AC_TYPE_QASYMM8: return AC_TYPE_U8;
    case AC_TYPE_QASYMM16: return AC_TYPE_U16;
    case AC_TYPE_QSYMM16: return AC_TYPE_S16;
    default: return ac_type_in(type, AC_QUANTIZED8_TYPES) ? AC_TYPE_S8 : type;
    }
}

static size_t scale_bytes(const ac_tensor_info *info)
{
    return (size_t)info->quantization.scale_count * sizeof(float);
}

ac_status ac_quantization_check(const ac_tensor_info *info)
{
    const ac_quantization *own = &info->quantization;
    for (int i = 0; i < (own->scales ? own->scale_count : 1); i++) {
        /* Some targets flush subnormal numbers to zero. */
        float scale = ac_scale_at(info, i);
        if (!isnormal(scale) || scale < 0)
            return AC_INVALID("scale %g is not a positive, finite and normal number", scale);
    }
    ac_data_type stored = ac_stored_type(info->type);
    bool has_zero_point = ac_type_in(info->type, AC_ASYMMETRIC8_TYPES | 1 << AC_TYPE_QASYMM16);
    if (!has_zero_point && own->zero_point)
        return AC_INVALID("zero point %" PRId32 " must be 0 in %s", own->zero_point,
                          ac_data_type_name(info->type));
    if (own->zero_point < ac_lowest_integer(stored) ||
        own->zero_point > (int64_t)ac_highest_integer(stored))
        return AC_INVALID("zero point %" PRId32 " lies outside %s", own->zero_point,
                          ac_data_type_name(info->type));
    return AC_OK;
}

bool ac_same_quantization(const ac_tensor_info *a, const ac_tensor_info *b)
{
    const ac_quantization *x = &a->quantization, *y = &b->quantization;
    if (x->zero_point != y->zero_point || !x->scales != !y->scales)
        return false;
    if (!x->scales)
        return x->scale == y->scale;
    return x->axis == y->axis && x->scale_count == y->scale_count &&
           memcmp(x->scales, y->scales, scale_bytes(a)) == 0;
}

uint64_t ac_quantization_hash(const ac_tensor_info *info)
{
    const ac_quantization *own = &info->quantization;
    uint64_t hash = ac_hash(AC_HASH_START, &own->zero_point, sizeof own->zero_point);
    if (!own->scales)
        return ac_hash(hash, &own->scale, sizeof own->scale);
    return ac_hash(ac_hash(hash, &own->axis, sizeof own->axis), own->scales, scale_bytes(info));
}

float ac_requantization_multiplier(double src_scale, float dst_scale)
{
    float multiplier = (float)fmin(fmax(src_scale / dst_scale, 0x1p-32), 0x1p19);
    return nearbyintf(multiplier * 0x1p53f) * 0x1p-53f;
}

static int32_t quantized_bound(const ac_tensor_info *dst, float bound)
{
    ac_data_type stored = ac_stored_type(dst->type);
    double value = nearbyint((double)bound / ac_scale_at(dst, 0)) + dst->quantization.zero_point;
    return (int32_t)fmin(fmax(value, (double)ac_lowest_integer(stored)),
                         (double)ac_highest_integer(stored));
}

ac_output_range ac_output_range_of(const ac_tensor_info *dst, ac_activation activation)
{
    float low, high;
    ac_activation_bounds(activation, &low, &high);
    return (ac_output_range){dst->quantization.zero_point, quantized_bound(dst, low),
                             quantized_bound(dst, high)};
}
