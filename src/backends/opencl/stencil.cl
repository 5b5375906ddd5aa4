/* Neighbourhood functions, for ac_cl_start_stencil(). A work-item has a strip of 8 values, with
 * channels interleaved, by up to STRIP_ROWS rows. T is the source's type.
 *
 *     kernel void rightward_difference(STENCIL, IMAGE(dst))
 *     {
 *         OPEN_STENCIL(strip);
 *         OPEN_IMAGE(dst);
 *         for (int y = 0; y < strip.rows; y++)
 *             STORE_STRIP(uchar, abs_diff(neighbours(strip, 1, y), neighbours(strip, 0, y)), dst,
 * strip, y);
 *     }
 */
#include "border.cl"

#define STRIP_ROWS 4

typedef struct {
    image src;
    int channels, border;
    VALUE(T) border_value;
    int x, y;        /* of its first value; x counts values, not pixels */
    int count, rows; /* what is left of the image's row, and of the strip's rows */
} stencil_strip;

#define STENCIL GRID, IMAGE(src), int channels, int border, float border_value
#define OPEN_STENCIL(name)                                                                         \
    GUARD_GRID();                                                                                  \
    OPEN_IMAGE(src);                                                                               \
    const stencil_strip name = strip_of(src, channels, border, border_value)

INLINE stencil_strip strip_of(image src, int channels, int border, float border_value)
{
    int x = get_global_id(0) * 8, y = get_global_id(1) * STRIP_ROWS;
    stencil_strip strip = {src, channels, border, ROUND(T, 1, border_value), x, y};
    strip.count = src.width * channels - x;
    strip.rows = min(STRIP_ROWS, src.height - y);
    return strip;
}

/* Out of line, because only the strips at the left and right edges come here. */
__attribute__((noinline)) static VECTOR(T, 8)
    edge_values(const global T *row, int width, int channels, int border, VALUE(T) border_value,
                int x, int dx)
{
    VALUE(T) values[8];
    for (int i = 0; i < 8; i++) {
        int pixel = (x + i) / channels, column = border_index(border, pixel + dx, width);
        values[i] =
            column == OUTSIDE ? border_value : LOAD(T, row + (x + i + (column - pixel) * channels));
    }
    return vload8(0, values);
}

/* The strip's values `dx` pixels to the right, in the row `dy` below its first. */
INLINE VECTOR(T, 8) neighbours(stencil_strip strip, int dx, int dy)
{
    int y = border_index(strip.border, strip.y + dy, strip.src.height), shift = dx * strip.channels;
    if (y == OUTSIDE)
        return strip.border_value;
    const global T *row = ROW(T, strip.src, y);
    if (strip.x + shift >= 0 && shift + 8 <= strip.count)
        return LOAD_N(T, 8, row + (strip.x + shift));
    return edge_values(row, strip.src.width, strip.channels, strip.border, strip.border_value,
                       strip.x, dx);
}

/* Row `dy` of the strip, to an image of the source's size and channels. */
#define STORE_STRIP(type, values, dst, strip, dy)                                                  \
    SCATTER(type, 8, values, ROW(type, dst, (strip).y + (dy)) + (strip).x, SIZE_OF(type),          \
            (strip).count)
