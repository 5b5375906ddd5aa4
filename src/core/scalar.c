#include "core/scalar.h"

#include <math.h>
#include <string.h>

typedef union scalar {
    uint8_t u8;
    int8_t s8;
    uint16_t u16;
    int16_t s16;
    uint32_t u32;
    int32_t s32;
    uint64_t u64;
    int64_t s64;
    float f32;
    double f64;
} scalar;

static bool is_signed_integer(ac_data_type type)
{
    return type == AC_TYPE_S8 || type == AC_TYPE_QSYMM8 || type == AC_TYPE_QASYMM8_SIGNED ||
           type == AC_TYPE_QSYMM8_PER_CHANNEL || type == AC_TYPE_S16 || type == AC_TYPE_QSYMM16 ||
           type == AC_TYPE_S32 || type == AC_TYPE_S64;
}

double ac_scalar_load(ac_data_type type, const void *address)
{
    size_t size = ac_data_type_size(type);
    scalar value = {.u64 = 0};
    if (address)
        memcpy(&value, address, size);
    if (type == AC_TYPE_F16)
        return ac_half_to_float(value.u16);
    if (type == AC_TYPE_F32)
        return value.f32;
    if (type == AC_TYPE_F64)
        return value.f64;
    if (!is_signed_integer(type))
        return (double)value.u64; /* every supported platform is little-endian */
    return size == 1 ? value.s8 : size == 2 ? value.s16 : size == 4 ? value.s32 : (double)value.s64;
}

static uint64_t saturated_bits(double value, int bits, bool is_signed)
{
    double limit = ldexp(1, bits - is_signed);
    value = isnan(value) ? 0 : nearbyint(value);
    if (value >= limit)
        return UINT64_MAX >> (64 - bits + is_signed);
    return is_signed ? (uint64_t)(int64_t)fmax(value, -limit) : (uint64_t)fmax(value, 0);
}

void ac_scalar_store(ac_data_type type, void *address, double value)
{
    size_t size = ac_data_type_size(type);
    scalar stored;
    if (type == AC_TYPE_F16)
        stored.u16 = ac_half_from_float((float)value);
    else if (type == AC_TYPE_F32)
        stored.f32 = (float)value;
    else if (type == AC_TYPE_F64)
        stored.f64 = value;
    else if (type == AC_TYPE_BOOL)
        stored.u8 = value != 0;
    else
        stored.u64 = saturated_bits(value, 8 * (int)size, is_signed_integer(type));
    if (address)
        memcpy(address, &stored, size);
}

float ac_half_to_float(uint16_t half)
{
    uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
    scalar value;
    if (exponent == 0)
        value.f32 = (float)fraction * 0x1p-24f;
    else
        value.u32 = (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | fraction << 13;
    value.u32 |= (uint32_t)(half & 0x8000) << 16;
    return value.f32;
}

uint16_t ac_half_from_float(float value)
{
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    scalar magnitude = {.f32 = fabsf(value)};
    if (isnan(value))
        return sign | 0x7e00;
    if (magnitude.f32 >= 65520)
        return sign | 0x7c00;
    if (magnitude.f32 < 0x1p-14f)
        return sign | (uint16_t)nearbyintf(magnitude.f32 * 0x1p24f);
    uint32_t rounded = magnitude.u32 + 0xfff + (magnitude.u32 >> 13 & 1);
    return sign | (uint16_t)((rounded >> 13) - ((127 - 15) << 10));
}
