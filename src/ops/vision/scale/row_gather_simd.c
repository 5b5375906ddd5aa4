#include "ops/vision/scale/row_gather.h"
#include "simd/pick_bytes.h"

/* Copies the bytes, or with weights blends them. */
SIMD_INLINE void gather_row(void *dst, const uint8_t *src, const ac_row_gather *gather,
                            const void *packed, const uint16_t *weights, bool blends, int windows)
{
    const uint8_t *indices = ac_advance(packed, gather->indices);
    const int32_t *starts = ac_advance(packed, gather->starts);
    size_t count = gather->dst_bytes, padded = gather->padded_bytes;
    for (size_t x = 0; x < count; x += U8_LANES, starts += SIMD_PARTS) {
        vu8 bytes = {0};
        for (int i = 0; i < windows; i++)
            bytes |= u8_pick(u8_load_parts(src, starts + i * (padded / SIMD_PART_BYTES)),
                             u8_load(indices + i * padded + x));
        vu16 pairs = (vu16)bytes;
        if (blends)
            u16_store(ac_advance(dst, x), (pairs << 8) + ((pairs >> 8) - (pairs & 0xff)) *
                                                             u16_load(ac_advance(weights, x)));
        else
            u8_store_first(ac_advance(dst, x), bytes, count - x);
    }
}

SIMD_INLINE void gather_any_row(void *dst, const uint8_t *src, const ac_row_gather *gather,
                                const void *packed, const uint16_t *weights, bool blends)
{
    uint8_t short_row[AC_GATHER_WINDOW] = {0};
    if (gather->src_bytes < sizeof short_row)
        src = memcpy(short_row, src, gather->src_bytes);
    if (gather->windows == 1)
        gather_row(dst, src, gather, packed, weights, blends, 1);
    else if (gather->windows == 2)
        gather_row(dst, src, gather, packed, weights, blends, 2);
    else
        gather_row(dst, src, gather, packed, weights, blends, gather->windows);
}

static void copy(uint8_t *dst, const uint8_t *src, const ac_row_gather *gather, const void *packed)
{
    gather_any_row(dst, src, gather, packed, NULL, false);
}

static void blend(uint16_t *dst, const uint8_t *src, const ac_row_gather *gather,
                  const void *packed, const uint16_t *weights)
{
    gather_any_row(dst, src, gather, packed, weights, true);
}

const ac_row_gather_kernels AC_SIMD(ac_row_gather_table) = {copy, blend};
