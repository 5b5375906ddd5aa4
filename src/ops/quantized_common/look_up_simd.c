#include "backends/cpu/elementwise_simd.h"
#include "ops/quantized_common/look_up.h"
#include "simd/byte_table.h"

static void bytes(void *dst, const void *const *sources, size_t count, const void *params)
{
    size_t done =
        look_up_vectors(dst, sources[0], count, ((const ac_table_lookup *)params)->entries);
    if (done < count)
        ac_map_tail(bytes, dst, sources, 1, done, count, U8_LANES, params);
}

AC_ELEMENTWISE_KERNEL_WITH(clamp, vu8, 1, ac_table_lookup,
                           u8_min(u8_max(x ^ p.src.flip, u8_splat(p.dst.low)),
                                  u8_splat(p.dst.high)) ^
                               p.dst.flip)

SIMD_INLINE vu32 entries_at(vs32 indices, const ac_table_lookup *lookup)
{
    int32_t offsets[F32_LANES];
    s32_store(offsets, (indices & lookup->index_mask) << lookup->entry_shift);
    return u32_gather(lookup->entries, offsets);
}

AC_ELEMENTWISE_KERNEL_WITH(words, vs32, 1, ac_table_lookup, entries_at(x, &p))

const ac_look_up_kernels AC_SIMD(ac_look_ups) = {bytes, clamp, words};
