#include "ops/neural/gemm/centred_sums.h"
#include "simd/simd.h"

/* Flipping the sign bit makes a signed byte an unsigned one that is 128 greater. That includes the
 * zeros beyond a tail. */
static uint32_t sum_of_row(const ac_centred_row *row)
{
    vu32 lanes = {0};
    size_t done = 0;
    for (; done < row->depth; done += U8_LANES) {
        vu8 bytes = u8_load_first(row->a + done, row->depth - done) ^ row->sign;
        vu16 pairs = u8_widen_low(bytes) + u8_widen_high(bytes);
        lanes += u16_widen_low(pairs) + u16_widen_high(pairs);
    }
    uint32_t sum = 0 - (uint32_t)done * row->sign;
    EACH (i, F32_LANES)
        sum += lanes[i];
    return sum;
}

void AC_SIMD(ac_centre_row)(const ac_centred_row *given)
{
    const ac_centred_row row = *given;
    uint32_t row_sum = sum_of_row(&row);
    for (size_t n = 0; n < row.columns; n += F32_LANES) {
        size_t count = row.columns - n;
        vu32 offsets = u32_load_first(row.packed + n, count) * row.zero_point +
                       u32_load_first(row.packed + row.columns + n, count) * row_sum;
        u32_store_first(row.dst + n, u32_load_first(row.sums + n, count) - offsets, count);
    }
}
