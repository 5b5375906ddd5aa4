/* The loops around pool_vectors(), for a file that defines it, `element`, LANES and WIDE. */
#pragma once

SIMD_INLINE void pool_across(ac_pooling_kind kind, element *dst, const element *src,
                             const ac_pooling_patch *patch, size_t count)
{
    size_t x = 0;
    for (; x + WIDE <= patch->pixels; x += WIDE)
        pool_vectors(kind, dst + x * patch->dst_step, src + x * patch->src_step, patch, WIDE, true,
                     count);
    for (; x < patch->pixels; x++)
        pool_vectors(kind, dst + x * patch->dst_step, src + x * patch->src_step, patch, 1, true,
                     count);
}

SIMD_INLINE void pool(ac_pooling_kind kind, element *dst, const ac_pooling_patch *shared)
{
    const ac_pooling_patch patch = *shared; /* a copy that no store can change */
    const element *src = patch.src;
    size_t channel = patch.channels - patch.channels % (WIDE * LANES);
    for (size_t x = 0; channel && x < patch.pixels; x++)
        for (size_t c = 0; c < channel; c += WIDE * LANES)
            pool_vectors(kind, dst + x * patch.dst_step + c, src + x * patch.src_step + c, &patch,
                         WIDE, false, LANES);
    for (; channel + LANES <= patch.channels; channel += LANES)
        pool_across(kind, dst + channel, src + channel, &patch, LANES);
    if (channel < patch.channels)
        pool_across(kind, dst + channel, src + channel, &patch, patch.channels % LANES);
}

#define POOLING(name, kind)                                                                        \
    static void name(void *dst, const ac_pooling_patch *patch)                                     \
    {                                                                                              \
        pool(kind, dst, patch);                                                                    \
    }

POOLING(pool_max, AC_POOLING_MAX)
POOLING(pool_average, AC_POOLING_AVERAGE)
POOLING(pool_l2, AC_POOLING_L2)
