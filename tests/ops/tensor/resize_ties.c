/* The nearest pixel, against ONNX's definitions in whole numbers. */
#include "harness/sweep.h"

typedef struct fraction {
    int64_t top, bottom;
} fraction;

/* The region of a crop is from 1/10 to 11/10. */
static fraction source_of(ac_resize_coordinates coordinates, int64_t x, int64_t in, int64_t out,
                          fraction scale)
{
    int64_t p = scale.top, q = scale.bottom;
    fraction half_pixel = {(2 * x + 1) * q - p, 2 * p}, zero = {0, 1};
    switch (coordinates) {
    case AC_RESIZE_HALF_PIXEL_SYMMETRIC:
        return (fraction){in * p - out * q + half_pixel.top, 2 * p};
    case AC_RESIZE_PYTORCH_HALF_PIXEL: return out > 1 ? half_pixel : zero;
    case AC_RESIZE_ALIGN_CORNERS: return out > 1 ? (fraction){x * (in - 1), out - 1} : zero;
    case AC_RESIZE_ASYMMETRIC: return (fraction){x * q, p};
    case AC_RESIZE_TF_HALF_PIXEL_FOR_NN: return (fraction){(2 * x + 1) * q, 2 * p};
    case AC_RESIZE_TF_CROP_AND_RESIZE:
        return out > 1 ? (fraction){(in - 1) * (out - 1 + 10 * x), 10 * (out - 1)}
                       : (fraction){6 * (in - 1), 10};
    default: return half_pixel;
    }
}

static int64_t floor_of(int64_t top, int64_t bottom)
{
    return top / bottom - (top % bottom < 0);
}

static int64_t nearest_to(fraction x, ac_resize_rounding rounding)
{
    switch (rounding) {
    case AC_RESIZE_ROUND_PREFER_FLOOR: return -floor_of(x.bottom - 2 * x.top, 2 * x.bottom);
    case AC_RESIZE_ROUND_PREFER_CEIL: return floor_of(2 * x.top + x.bottom, 2 * x.bottom);
    case AC_RESIZE_FLOOR: return floor_of(x.top, x.bottom);
    default: return -floor_of(-x.top, x.bottom);
    }
}

SWEEP(nearest_ties, 336, ac_resize_configure(in[0], out[0], params, function))
{
    static const int sizes[][2] = {{20, 6}, {30, 9}, {14, 2}, {28, 8}, {7, 19}, {22, 26}};
    static const fraction scales[] = {{3, 10}, {3, 5}, {7, 10}, {2, 3}, {6, 5}, {11, 10}};
    int choice = s->number / 28 % 6, axis = s->number / 2 % 2;
    bool has_scale = s->number >= 168;
    int in = has_scale ? 61 : sizes[choice][0];
    fraction scale = has_scale ? scales[choice] : (fraction){sizes[choice][1], in};
    int out = (int)(in * scale.top / scale.bottom);

    ac_resize_params *p = sweep_params(s, sizeof *p);
    *p = (ac_resize_params){.size = {1, 1},
                            .coordinates = s->number % 7,
                            .rounding = s->number / 7 % 4,
                            .region = {0.1f, 0.1f, 1.1f, 1.1f},
                            .extrapolation_value = 7};
    p->size[axis] = has_scale ? 0 : out;
    p->scale[axis] = has_scale ? (float)scale.top / (float)scale.bottom : 0;
    array *src =
        sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(1, axis ? 1 : in, axis ? in : 1, 1)));
    array *dst =
        sweep_output(s, ac_array_info(AC_TYPE_F32, AC_LIST(1, axis ? 1 : out, axis ? out : 1, 1)));
    for (int x = 0; x < out; x++) {
        fraction position = source_of(p->coordinates, x, in, out, scale);
        int64_t pixel = nearest_to(position, p->rounding);
        pixel = pixel < 0 ? 0 : pixel >= in ? in - 1 : pixel;
        bool is_outside = p->coordinates == AC_RESIZE_TF_CROP_AND_RESIZE &&
                          position.top > (in - 1) * position.bottom;
        array_set(dst, x, is_outside ? p->extrapolation_value : array_get(src, pixel));
    }
}
