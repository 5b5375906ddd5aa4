/* Values go through 32-bit lanes, so there is a load and a store for each type, not a loop for each
 * pair. */
#include "backends/cpu/convert.h"
#include "simd/halves.h"

/* As many values as a vector has bytes: integers, or the bits of floats. */
enum { PARTS = 4 };
typedef struct group {
    vs32 parts[PARTS];
} group;

#define EACH_PART                                                                                  \
    AC_UNROLL                                                                                      \
    for (int i = 0; i < PARTS; i++)

SIMD_INLINE group signed_group(vs16 low, vs16 high)
{
    return (group){
        {s16_widen_low(low), s16_widen_high(low), s16_widen_low(high), s16_widen_high(high)}};
}

SIMD_INLINE group load_group(const void *src, ac_data_type type)
{
    const uint8_t *bytes = src;
    const uint16_t *shorts = src;
    group values;
    switch (type) {
    case AC_TYPE_BOOL:
    case AC_TYPE_U8:
        return signed_group((vs16)u8_load_widened(bytes), (vs16)u8_load_widened(bytes + U16_LANES));
    case AC_TYPE_S8:
        return signed_group((vs16)(u8_load_widened(bytes) << 8) >> 8,
                            (vs16)(u8_load_widened(bytes + U16_LANES) << 8) >> 8);
    case AC_TYPE_S16:
        return signed_group((vs16)u16_load(shorts), (vs16)u16_load(shorts + U16_LANES));
    case AC_TYPE_U16:
        values = signed_group((vs16)u16_load(shorts), (vs16)u16_load(shorts + U16_LANES));
        EACH_PART values.parts[i] &= UINT16_MAX;
        return values;
    case AC_TYPE_F16:
        EACH_PART values.parts[i] = (vs32)f32_load_halves(shorts + i * F32_LANES);
        return values;
    default: EACH_PART values.parts[i] = (vs32)simd_load(bytes + i * SIMD_BYTES); return values;
    }
}

SIMD_INLINE vu8 narrow_to_bytes(group values)
{
    const vs32 *parts = values.parts;
    return u8_narrow(s16_narrow(parts[0], parts[1]), s16_narrow(parts[2], parts[3]));
}

/* Saturates, unless `mask` leaves only the bits that the type has room for. */
SIMD_INLINE void store_group(void *dst, ac_data_type type, group values, int32_t mask)
{
    uint16_t *shorts = dst;
    vs32 *parts = values.parts;
    EACH_PART parts[i] &= mask;
    switch (type) {
    case AC_TYPE_BOOL: EACH_PART parts[i] = (parts[i] != 0) & 1; __attribute__((fallthrough));
    case AC_TYPE_U8: simd_store(dst, narrow_to_bytes(values)); break;
    case AC_TYPE_S8: {
        vs16 low = s16_add_saturated(s16_narrow(parts[0], parts[1]), s16_splat(128));
        vs16 high = s16_add_saturated(s16_narrow(parts[2], parts[3]), s16_splat(128));
        simd_store(dst, u8_narrow(low, high) ^ 128);
        break;
    }
    case AC_TYPE_U16:
        u16_store(shorts, u16_narrow(parts[0], parts[1]));
        u16_store(shorts + U16_LANES, u16_narrow(parts[2], parts[3]));
        break;
    case AC_TYPE_S16:
        u16_store(shorts, (vu16)s16_narrow(parts[0], parts[1]));
        u16_store(shorts + U16_LANES, (vu16)s16_narrow(parts[2], parts[3]));
        break;
    case AC_TYPE_F16: EACH_PART f32_store_halves(shorts + i * F32_LANES, (vf32)parts[i]); break;
    default: EACH_PART simd_store((char *)dst + i * SIMD_BYTES, (vu8)parts[i]);
    }
}

/* Towards zero, saturated, and 0 for NaN. */
SIMD_INLINE vs32 to_integer(vf32 x)
{
#ifdef AC_SIMD_NEON
    return s32_from_f32(x);
#else
    vs32 fits = f32_less(f32_abs(x), f32_splat(0x1p31f));
    vs32 end = (((vs32)x >> 31) ^ INT32_MAX) & f32_equal(x, x);
    return s32_select(fits, s32_from_f32((vf32)((vs32)x & fits)), end);
#endif
}

static void convert_groups(char *dst, const char *src, size_t groups, ac_conversion conversion)
{
    ac_data_type from = conversion.from, to = conversion.to;
    size_t from_step = U8_LANES * ac_data_type_size(from),
           to_step = U8_LANES * ac_data_type_size(to);
    bool from_float = ac_is_float(from), to_float = ac_is_float(to);
    bool makes_integers = from_float && ac_type_in(to, AC_INTEGER_TYPES);
    bool shifts = conversion.left_shift || conversion.right_shift;
    int32_t mask = from_float && to == AC_TYPE_BOOL ? INT32_MAX : -1;
    if (!from_float && !conversion.saturate && ac_type_in(to, AC_INTEGER_TYPES) &&
        to != AC_TYPE_S32) {
        to = to_step == U8_LANES ? AC_TYPE_U8 : AC_TYPE_U16;
        mask = (int32_t)ac_highest_integer(to);
    }

    for (; groups > 0; groups--, src += from_step, dst += to_step) {
        group values = load_group(src, from);
        vs32 *parts = values.parts;
        if (makes_integers && conversion.round) {
            EACH_PART parts[i] = to_integer(f32_round((vf32)parts[i]));
        } else if (makes_integers) {
            EACH_PART parts[i] = to_integer((vf32)parts[i]);
        } else if (to_float && !from_float) {
            EACH_PART parts[i] = (vs32)f32_from_s32(parts[i]);
        } else if (shifts) {
            EACH_PART parts[i] =
                (vs32)((vu32)parts[i] << conversion.left_shift) >> conversion.right_shift;
        }
        store_group(dst, to, values, mask);
    }
}

/* Images go between U8 and S16 so often that this pair does without the 32-bit lanes. */
static void convert_pixels(void *dst, const void *src, size_t count, ac_conversion conversion)
{
    int16_t mask = conversion.saturate ? -1 : UINT8_MAX;
    if (conversion.from == AC_TYPE_U8)
        for (size_t i = 0; i < count; i += U16_LANES)
            u16_store((uint16_t *)dst + i, u8_load_widened((const uint8_t *)src + i)
                                               << conversion.left_shift);
    else
        for (size_t i = 0; i < count; i += U8_LANES) {
            vs16 low = s16_load((const int16_t *)src + i) >> conversion.right_shift;
            vs16 high = s16_load((const int16_t *)src + i + U16_LANES) >> conversion.right_shift;
            u8_store((uint8_t *)dst + i, u8_narrow(low & mask, high & mask));
        }
}

void AC_SIMD(ac_convert)(void *dst, const void *const *sources, size_t count, const void *params)
{
    const ac_conversion *conversion = params;
    ac_data_type from = conversion->from, to = conversion->to;
    size_t from_size = ac_data_type_size(from), to_size = ac_data_type_size(to);
    if (from == to) {
        memmove(dst, sources[0], count * to_size);
        return;
    }
    if (!ac_has_lanes(from) || !ac_has_lanes(to)) {
        ac_convert_wide(dst, sources[0], count, conversion);
        return;
    }

    size_t whole = count - count % U8_LANES;
    if ((1 << from | 1 << to) == (1 << AC_TYPE_U8 | 1 << AC_TYPE_S16) && conversion->left_shift < 8)
        convert_pixels(dst, sources[0], whole, *conversion);
    else
        convert_groups(dst, sources[0], whole / U8_LANES, *conversion);
    if (whole < count) {
        group before = {0}, after;
        memcpy(&before, (const char *)sources[0] + whole * from_size, (count - whole) * from_size);
        convert_groups((char *)&after, (const char *)&before, 1, *conversion);
        memcpy((char *)dst + whole * to_size, &after, (count - whole) * to_size);
    }
}
