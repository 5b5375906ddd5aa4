#include "stencil.cl"

#define MAX_TAPS 81

typedef struct {
    int count, radius;
    uchar2 places[MAX_TAPS];
} filter_mask; /* ac_filter_mask */

INLINE uchar8 under_mask(stencil_strip strip, const global filter_mask *mask, int tap, int y)
{
    int2 place = convert_int2(mask->places[tap]) - mask->radius;
    return neighbours(strip, place.x, y + place.y);
}

kernel void masked_extreme(STENCIL, IMAGE(dst), BUFFER(mask), int is_max)
{
    GUARD_WANTED(masked_extreme);
    OPEN_STENCIL(strip);
    OPEN_IMAGE(dst);
    OPEN_BUFFER(filter_mask, mask);
    uchar8 flip = (uchar)(is_max ? 0 : UCHAR_MAX);
    for (int y = 0; y < strip.rows; y++) {
        uchar8 best = 0;
        for (int tap = 0; tap < mask->count; tap++)
            best = max(best, under_mask(strip, mask, tap, y) ^ flip);
        STORE_STRIP(uchar, best ^ flip, dst, strip, y);
    }
}

/* 1 or 0. */
INLINE uchar8 exceeds(uchar8 a, uchar8 b)
{
    return min(sub_sat(a, b), (uchar8)1);
}

/* As on the CPU, the median is found a bit at a time. */
kernel void masked_median(STENCIL, IMAGE(dst), BUFFER(mask))
{
    GUARD_WANTED(masked_median);
    OPEN_STENCIL(strip);
    OPEN_IMAGE(dst);
    OPEN_BUFFER(filter_mask, mask);
    int count = mask->count;
    for (int y = 0; y < strip.rows; y++) {
        uchar8 values[MAX_TAPS], found = 0;
        for (int tap = 0; tap < count; tap++)
            values[tap] = under_mask(strip, mask, tap, y);
        for (int bit = 7; bit >= 0; bit--) {
            uchar8 below = found | (uchar)((1 << bit) - 1), above = 0;
            for (int tap = 0; tap < count; tap++)
                above += exceeds(values[tap], below);
            found |= exceeds(above, (uchar8)((count - 1) / 2)) << (uchar8)bit;
        }
        STORE_STRIP(uchar, found, dst, strip, y);
    }
}
