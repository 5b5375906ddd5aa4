/* Neighbourhood functions, for ac_cl_start_stencil(). A work-item has a strip of 8 values, with
 * channels interleaved, by up to STRIP_ROWS rows. T is the source's type.
 *
 *     kernel void rightward_difference(STENCIL, IMAGE(dst))
 *     {
 *         OPEN_STENCIL(strip);
 *         OPEN_IMAGE(dst);
 *         for (int y = 0; y < strip.rows; y++)
 *             STORE_STRIP(T, neighbours(strip, 1, y) - neighbours(strip, 0, y), dst, strip, y);
 *     }
 *
 * On a GPU, the host defines ONE_CHANNEL and WHOLE_VECTORS where they hold. */
#include "border.cl"

#define STRIP_ROWS 4
#define MAX_RADIUS 3 /* of spans and taps */

/* The type of spans and taps. Bytes are widened once, before their lanes are moved about. */
#if SIZE_OF(T) == 1
#define TAP short
#else
#define TAP T
#endif

typedef struct {
    image src;
    int channels, border;
    VALUE(T) border_value;
    int x, y;        /* of its first value; x counts values, not pixels */
    int count, rows; /* what is left of the image's row, and of the strip's rows */

    /* The columns that stand for the pixels beside a whole strip of one channel, nearest first. */
    int4 before, after;
} stencil_strip;

#define STENCIL GRID, IMAGE(src), int channels, int border, float border_value
#define OPEN_STENCIL(name)                                                                         \
    GUARD_GRID();                                                                                  \
    OPEN_IMAGE(src);                                                                               \
    const stencil_strip name = strip_of(src, channels, border, border_value)

INLINE stencil_strip strip_of(image src, int channels, int border, float border_value)
{
#ifdef ONE_CHANNEL
    channels = 1;
#endif
    int x = get_global_id(0) * 8, y = get_global_id(1) * STRIP_ROWS;
    int count = src.width * channels - x;
    int4 away = (int4)(1, 2, 3, 4), inward = border == BORDER_REFLECT ? away : (int4)0;
    bool is_constant = border == BORDER_CONSTANT;
    return (stencil_strip){
        .src = src,
        .channels = channels,
        .border = border,
        .border_value = ROUND(T, 1, border_value),
        .x = x,
        .y = y,
        .count = count,
        .rows = min(STRIP_ROWS, src.height - y),
        .before = x > 0         ? x - away
                  : is_constant ? (int4)OUTSIDE
                                : inward,
        .after = count > 8     ? x + 7 + away
                 : is_constant ? (int4)OUTSIDE
                               : x + 7 - inward,
    };
}

/* Value x of row y. A single offset makes for the shortest address. */
#define VALUE_IN(type, picture, x, y)                                                              \
    ((picture).data + (uint)((y) * (picture).row_stride + (x) * SIZE_OF(type)))

/* `column` may be OUTSIDE. */
INLINE VALUE(T) value_or_border(stencil_strip strip, int column, int channel, int y)
{
    VALUE(T) value = LOAD(T, VALUE_IN(T, strip.src, max(column, 0) * strip.channels + channel, y));
    return column == OUTSIDE ? strip.border_value : value;
}

/* Out of line, because only the strips at the left and right edges come here. */
__attribute__((noinline)) static VECTOR(T, 8) edge_values(stencil_strip strip, int dx, int y)
{
    VECTOR(T, 8) values = 0;
    int last = strip.x + min(strip.count, 8) - 1;
    int pixel = quotient(last, strip.channels), channel = last - pixel * strip.channels;
    for (int x = last; x >= strip.x; x--) {
        int column = nearby_index(strip.border, pixel + dx, strip.src.width);
        values = values.s70123456;
        values.s0 = value_or_border(strip, column, channel, y);
        pixel -= channel == 0;
        channel = (channel ? channel : strip.channels) - 1;
    }
    return values;
}

/* The image's row that stands for the one `dy` below the strip's first, or OUTSIDE. */
INLINE int row_below(stencil_strip strip, int dy)
{
    return nearby_index(strip.border, strip.y + dy, strip.src.height);
}

/* The strip's values `dx` pixels to the right, in a row from row_below(). */
INLINE VECTOR(T, 8) values_in_row(stencil_strip strip, int dx, int y)
{
    int shift = dx * strip.channels;
    if (y == OUTSIDE)
        return strip.border_value;
    if (strip.x + shift >= 0 && shift + 8 <= strip.count)
        return LOAD_N(T, 8, VALUE_IN(T, strip.src, strip.x + shift, y));
    return edge_values(strip, dx, y);
}

INLINE VECTOR(T, 8) neighbours(stencil_strip strip, int dx, int dy)
{
    return values_in_row(strip, dx, row_below(strip, dy));
}

/* For one channel: the strip's values in a row from row_below(), as lanes 4 to 11, and `radius`
 * more on each side. */
INLINE VECTOR(TAP, 16) span_in_row(stencil_strip strip, int radius, int y)
{
    VECTOR(TAP, 16) span = 0;
    bool is_outside = y == OUTSIDE;
    y = max(y, 0);
#ifdef WHOLE_VECTORS
    span.s456789ab = CONVERT(TAP, 8, LOAD_ALIGNED(T, 8, VALUE_IN(T, strip.src, strip.x, y)));
    span.s3 = value_or_border(strip, strip.before.s0, 0, y);
    span.sc = value_or_border(strip, strip.after.s0, 0, y);
    if (radius > 1) {
        span.s2 = value_or_border(strip, strip.before.s1, 0, y);
        span.sd = value_or_border(strip, strip.after.s1, 0, y);
    }
    if (radius > 2) {
        span.s1 = value_or_border(strip, strip.before.s2, 0, y);
        span.se = value_or_border(strip, strip.after.s2, 0, y);
    }
#else
    if (strip.x >= 4 && strip.count >= 12) {
        span = CONVERT(TAP, 16, LOAD_N(T, 16, VALUE_IN(T, strip.src, strip.x - 4, y)));
    } else {
        for (int x = strip.x + min(strip.count, 8) + radius - 1; x >= strip.x - 4; x--) {
            span = span.sf0123456789abcde;
            span.s0 = value_or_border(strip, nearby_index(strip.border, x, strip.src.width), 0, y);
        }
    }
#endif
    return is_outside ? (VECTOR(TAP, 16))strip.border_value : span;
}

/* The eight lanes of a span that lie `dx` pixels to the right of the strip. */
#define IN_SPAN(span, dx)                                                                          \
    ((dx) == -3   ? (span).s12345678                                                               \
     : (dx) == -2 ? (span).s23456789                                                               \
     : (dx) == -1 ? (span).s3456789a                                                               \
     : (dx) == 0  ? (span).s456789ab                                                               \
     : (dx) == 1  ? (span).s56789abc                                                               \
     : (dx) == 2  ? (span).s6789abcd                                                               \
                  : (span).s789abcde)

typedef struct {
    VECTOR(TAP, 8) at[2 * MAX_RADIUS + 1];
} stencil_taps;

/* neighbours() from -radius to radius. A GPU loads only once what they share. */
INLINE stencil_taps taps_across(stencil_strip strip, int radius, int dy)
{
    stencil_taps taps;
    int y = row_below(strip, dy);
#ifdef ONE_CHANNEL
    VECTOR(TAP, 16) span = span_in_row(strip, radius, y);
    UNROLL
    for (int i = 0; i <= 2 * radius; i++)
        taps.at[i] = IN_SPAN(span, i - radius);
#else
    UNROLL
    for (int i = 0; i <= 2 * radius; i++)
        taps.at[i] = CONVERT(TAP, 8, values_in_row(strip, i - radius, y));
#endif
    return taps;
}

/* Row `dy` of the strip, to an image of the source's size and channels. */
#define STORE_STRIP(type, values, dst, strip, dy)                                                  \
    SCATTER(type, 8, values, VALUE_IN(type, dst, (strip).x, (strip).y + (dy)), SIZE_OF(type),      \
            (strip).count)
