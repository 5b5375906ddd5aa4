#include <arm_compute/utils/draw.h>

#include "pixels.h"

#include <math.h>

/* Doubles, so that no coordinate overflows before it is clipped. */
typedef struct point {
    double x, y;
} point;

typedef struct canvas {
    ac_pixels pixels;
    uint8_t rgba[4];
    double thickness;
} canvas;

static ac_status begin(ac_tensor *image, ac_pen pen, canvas *surface)
{
    *surface = (canvas){.rgba = {pen.red, pen.green, pen.blue, 255},
                        .thickness = pen.thickness ? pen.thickness : 1};
    if (pen.thickness < 0)
        return ac_fail(AC_ERROR_INVALID, "draw: the thickness is %d", pen.thickness);
    ac_status status = ac_pixels_map(image, AC_ACCESS_WRITE, &surface->pixels);
    return status == AC_OK ? AC_OK : ac_fail(status, "draw: %s", ac_error_message());
}

static int64_t clip(double coordinate, int64_t size)
{
    return (int64_t)fmin(fmax(coordinate, 0), (double)size);
}

static void fill_box(const canvas *surface, double left, double top, double width, double height)
{
    const ac_pixels *pixels = &surface->pixels;
    int64_t right = clip(left + width, pixels->width), bottom = clip(top + height, pixels->height);
    for (int64_t y = clip(top, pixels->height); y < bottom; y++)
        for (int64_t x = clip(left, pixels->width); x < right; x++)
            ac_pixels_set(pixels, x, y, surface->rgba);
}

static void dot(const canvas *surface, point centre)
{
    double side = surface->thickness;
    fill_box(surface, floor(centre.x + 1 - side / 2), floor(centre.y + 1 - side / 2), side, side);
}

/* One dot for each pixel of the longer axis, as far as that can reach the image. */
static void line(const canvas *surface, point from, point to)
{
    bool steep = fabs(to.y - from.y) > fabs(to.x - from.x);
    if (steep)
        from = (point){from.y, from.x}, to = (point){to.y, to.x};
    double slope = to.x == from.x ? 0 : (to.y - from.y) / (to.x - from.x);
    int64_t size = steep ? surface->pixels.height : surface->pixels.width;
    int64_t margin = clip(surface->thickness, size);
    int64_t first = clip(floor(fmin(from.x, to.x) + 0.5) + (double)margin, size + 2 * margin);
    int64_t end = clip(floor(fmax(from.x, to.x) + 1.5) + (double)margin, size + 2 * margin);
    for (int64_t step = first; step < end; step++) {
        double along = (double)(step - margin), across = from.y + (along - from.x) * slope;
        dot(surface, steep ? (point){across, along} : (point){along, across});
    }
}

static ac_status check_finite(float x, float y)
{
    if (isfinite(x) && isfinite(y))
        return AC_OK;
    return ac_fail(AC_ERROR_INVALID, "draw: the point (%g, %g) is not finite", x, y);
}

ac_status ac_draw_rectangle(ac_tensor *image, ac_rectangle rectangle, ac_pen pen)
{
    double x = (double)rectangle.x, width = (double)rectangle.width;
    double y = (double)rectangle.y, height = (double)rectangle.height;
    if (width < 0 || height < 0)
        return ac_fail(AC_ERROR_INVALID, "draw: the rectangle is %g x %g", width, height);
    canvas surface;
    AC_TRY(begin(image, pen, &surface));
    double rows = fmin(surface.thickness, height), columns = fmin(surface.thickness, width);
    fill_box(&surface, x, y, width, rows);
    fill_box(&surface, x, y + height - rows, width, rows);
    fill_box(&surface, x, y, columns, height);
    fill_box(&surface, x + width - columns, y, columns, height);
    return ac_tensor_unmap(image);
}

ac_status ac_draw_point(ac_tensor *image, float x, float y, ac_pen pen)
{
    AC_TRY(check_finite(x, y));
    canvas surface;
    AC_TRY(begin(image, pen, &surface));
    dot(&surface, (point){x, y});
    return ac_tensor_unmap(image);
}

ac_status ac_draw_arrow(ac_tensor *image, float from_x, float from_y, float to_x, float to_y,
                        ac_pen pen)
{
    AC_TRY(check_finite(from_x, from_y));
    AC_TRY(check_finite(to_x, to_y));
    canvas surface;
    AC_TRY(begin(image, pen, &surface));
    point tail = {from_x, from_y}, tip = {to_x, to_y}, back = {tail.x - tip.x, tail.y - tip.y};
    line(&surface, tail, tip);
    /* The barbs lie at 45 degrees, and reach back a quarter of the shaft at most. */
    double share = 4 * surface.thickness / fmax(hypot(back.x, back.y), 16 * surface.thickness);
    for (int side = -1; side <= 1; side += 2)
        line(&surface, tip,
             (point){tip.x + share * (back.x - side * back.y),
                     tip.y + share * (back.y + side * back.x)});
    return ac_tensor_unmap(image);
}
