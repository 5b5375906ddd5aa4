/* What the values of quantised tensors mean. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/core/tensor_info.h>

#include "core/numbers.h"

enum {
    AC_ASYMMETRIC8_TYPES = 1 << AC_TYPE_QASYMM8 | 1 << AC_TYPE_QASYMM8_SIGNED,
    AC_QUANTIZED8_TYPES =
        AC_ASYMMETRIC8_TYPES | 1 << AC_TYPE_QSYMM8 | 1 << AC_TYPE_QSYMM8_PER_CHANNEL,
    AC_QUANTIZED_TYPES = AC_QUANTIZED8_TYPES | 1 << AC_TYPE_QSYMM16 | 1 << AC_TYPE_QASYMM16,
};

/* The integer type in which a quantised one is stored. Any other type is its own. */
ac_data_type ac_stored_type(ac_data_type type);

/* The scale at this index of the axis that has them, or the only one. */
static inline float ac_scale_at(const ac_tensor_info *info, int64_t index)
{
    return info->quantization.scales ? info->quantization.scales[index] : info->quantization.scale;
}

/* Refuses scales and zero points that cannot be computed with. The type is quantised, or S32. */
ac_status ac_quantization_check(const ac_tensor_info *info);

bool ac_same_quantization(const ac_tensor_info *a, const ac_tensor_info *b);
uint64_t ac_quantization_hash(const ac_tensor_info *info);

/* The multiplier of a requantisation. It is kept from 2^-32 to 2^19, which changes no result. */
float ac_requantization_multiplier(double src_scale, float dst_scale);

/* What follows the multiplication: the zero point is added, and the sum is clamped. */
typedef struct ac_output_range {
    int32_t zero_point, low, high;
} ac_output_range;

/* The activation is one that ac_activation_bounds() accepts. */
ac_output_range ac_output_range_of(const ac_tensor_info *dst, ac_activation activation);

/* What turns a tensor's bytes into a kernel's: 128 flips between signed and unsigned. */
typedef struct ac_int8_code {
    uint8_t flip;
    int32_t zero_point; /* after that */
} ac_int8_code;

static inline ac_int8_code ac_int8_code_of(const ac_tensor_info *info, bool is_unsigned)
{
    if ((info->type == AC_TYPE_QASYMM8) == is_unsigned)
        return (ac_int8_code){0, info->quantization.zero_point};
    return (ac_int8_code){128, info->quantization.zero_point + (is_unsigned ? 128 : -128)};
}
