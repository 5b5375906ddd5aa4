/* FAST-9 scores, eight pixels to a work-item. fast.h says what a score is. */

#define RADIUS 3

constant int circle_x[16] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};

static uchar8 load_pixels(image picture, int x, int y, int count)
{
    uchar8 values;
    GATHER(uchar, 8, values, pixel_at(picture, x, y), 1, count);
    return values;
}

INLINE uchar8 on_circle(image src, int x, int y, int place, int count)
{
    return load_pixels(src, x + circle_x[place], y + circle_x[(place + 12) % 16], count);
}

/* The best, over all arcs of nine, of the darkest pixel on the arc. */
INLINE uchar8 brightest_arc(const uchar8 *circle, uchar8 flip)
{
    uchar8 threes[16], best = 0;
    UNROLL
    for (int i = 0; i < 16; i++)
        threes[i] =
            min(min(circle[i] ^ flip, circle[(i + 1) % 16] ^ flip), circle[(i + 2) % 16] ^ flip);
    UNROLL
    for (int i = 0; i < 16; i++)
        best = max(best, min(min(threes[i], threes[(i + 3) % 16]), threes[(i + 6) % 16]));
    return best;
}

INLINE uchar8 contrast(uchar8 centre, uchar8 bright, uchar8 dark)
{
    return max(sub_sat(bright, centre), sub_sat(centre, dark));
}

/* Unless it is 0, `same_score` stands for that of every corner. */
kernel void score(GRID, IMAGE(src), IMAGE(dst), int threshold, int same_score)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(dst);
    int x = get_global_id(0) * 8 + RADIUS, y = get_global_id(1) + RADIUS;
    int count = dst.width + RADIUS - x;
    uchar8 centre = load_pixels(src, x, y, count), limit = threshold, circle[16], scores = 0;

    /* Any arc holds north or south, and east or west, which rules most pixels out. */
    UNROLL
    for (int place = 0; place < 16; place += 4)
        circle[place] = on_circle(src, x, y, place, count);
    uchar8 bright = min(max(circle[0], circle[8]), max(circle[4], circle[12]));
    uchar8 dark = max(min(circle[0], circle[8]), min(circle[4], circle[12]));
    if (any(contrast(centre, bright, dark) > limit)) {
        UNROLL
        for (int place = 0; place < 16; place++)
            if (place % 4)
                circle[place] = on_circle(src, x, y, place, count);
        scores =
            contrast(centre, brightest_arc(circle, (uchar8)0), ~brightest_arc(circle, (uchar8)255));
        scores = (same_score ? (uchar8)same_score : scores) & as_uchar8(scores > limit);
    }
    SCATTER(uchar, 8, scores, pixel_at(dst, x - RADIUS, y - RADIUS), 1, count);
}

/* dst is smaller than src by a pixel on each side. Of equal neighbours, the later stays. */
kernel void suppress(GRID, IMAGE(src), IMAGE(dst))
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(dst);
    int x = get_global_id(0) * 8, y = get_global_id(1), count = dst.width - x;
    uchar8 own = load_pixels(src, x + 1, y + 1, count);
    if (as_ulong(own)) {
        uchar8 earlier = load_pixels(src, x, y + 1, count);
        uchar8 later = load_pixels(src, x + 2, y + 1, count);
        for (int i = 0; i < 3; i++) {
            earlier = max(earlier, load_pixels(src, x + i, y, count));
            later = max(later, load_pixels(src, x + i, y + 2, count));
        }
        own &= as_uchar8((own >= earlier) & (own > later));
    }
    SCATTER(uchar, 8, own, pixel_at(dst, x, y), 1, count);
}
