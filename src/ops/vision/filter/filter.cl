#include "stencil.cl"

/* Twice over bytes it reaches 65,280, so 16 bits hold it. */
INLINE ushort8 binomial5(ushort8 a, ushort8 b, ushort8 c, ushort8 d, ushort8 e)
{
    return a + e + (b + d) * (ushort)4 + c * (ushort)6;
}

INLINE ushort8 binomial5_across(stencil_strip strip, int y)
{
    ushort8 taps[5];
    UNROLL
    for (int i = 0; i < 5; i++)
        taps[i] = convert_ushort8(neighbours(strip, i - 2, y));
    return binomial5(taps[0], taps[1], taps[2], taps[3], taps[4]);
}

/* The sums across roll down the strip, so that each serves up to five rows. */
kernel void gaussian5x5(STENCIL, IMAGE(dst))
{
    OPEN_STENCIL(strip);
    OPEN_IMAGE(dst);
    ushort8 a = 0, b = 0, c = 0, d = 0;
    for (int y = -4; y < strip.rows; y++) {
        ushort8 e = binomial5_across(strip, y + 2);
        if (y >= 0)
            STORE_STRIP(uchar, convert_uchar8(binomial5(a, b, c, d, e) >> 8), dst, strip, y);
        a = b, b = c, c = d, d = e;
    }
}
