#include "backends/cpu/halves.h"
#include "simd/halves.h"

void AC_SIMD(ac_convert_half_row)(void *dst, const void *src, size_t count, bool widens)
{
    size_t whole = count - count % F32_LANES, rest = count - whole;
    uint16_t tail[F32_LANES] = {0};
    if (widens) {
        for (size_t i = 0; i < whole; i += F32_LANES)
            f32_store((float *)dst + i, f32_load_halves((const uint16_t *)src + i));
        if (rest) {
            memcpy(tail, (const uint16_t *)src + whole, rest * sizeof *tail);
            f32_store_first((float *)dst + whole, f32_load_halves(tail), rest);
        }
        return;
    }
    for (size_t i = 0; i < whole; i += F32_LANES)
        f32_store_halves((uint16_t *)dst + i, f32_load((const float *)src + i));
    if (rest) {
        f32_store_halves(tail, f32_load_first((const float *)src + whole, rest));
        memcpy((uint16_t *)dst + whole, tail, rest * sizeof *tail);
    }
}
