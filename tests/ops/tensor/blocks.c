#include "ops/tensor/positions.h"

typedef struct pixel {
    int64_t n, y, x, channel;
} pixel;

/* Of a position, or of a shape. */
static pixel as_pixel(const array *of, const int64_t *values)
{
    if (of->info.layout == AC_LAYOUT_NCHW)
        return (pixel){values[0], values[2], values[3], values[1]};
    return (pixel){values[0], values[1], values[2], values[3]};
}

static ac_tensor_info image_info(const sweep *s, pixel size)
{
    static const ac_data_type types[] = {AC_TYPE_F32, AC_TYPE_U8, AC_TYPE_F16, AC_TYPE_F32,
                                         AC_TYPE_S64};
    return nhwc_info(types[s->number % COUNT(types)], (ac_layout)(s->number % 2), size.n, size.y,
                     size.x, size.channel);
}

static pixel any_size(sweep *s)
{
    pixel size;
    size.n = sweep_int(s, 1, 2);
    size.y = sweep_int(s, 1, 4);
    size.x = sweep_int(s, 1, 9);
    size.channel = sweep_one_in(s, 2) ? sweep_int(s, 1, 4) : 1 + sweep_length(s) % 37;
    return size;
}

static ac_padding any_padding(sweep *s)
{
    int sides[4] = {0};
    for (int i = sweep_int(s, 0, 4); i < 4; i++)
        sides[i] = sweep_int(s, 0, 2);
    return (ac_padding){sides[0], sides[1], sides[2], sides[3]};
}

/* The index of a value, or -1 outside the image. */
static int64_t find(const array *image, pixel at)
{
    pixel size = as_pixel(image, image->info.shape);
    if (at.y < 0 || at.y >= size.y || at.x < 0 || at.x >= size.x)
        return -1;
    return array_nhwc(image, at.n, at.y, at.x, at.channel);
}

static void take(array *dst, int64_t element, const array *src, pixel from)
{
    if (find(src, from) >= 0)
        copy_element(dst, element, src, find(src, from));
}

SWEEP(channel_shuffle, 60, ac_channel_shuffle_configure(in[0], out[0], params, function))
{
    ac_channel_shuffle_params *params = sweep_params(s, sizeof *params);
    int groups = params->groups = sweep_int(s, 1, 5);
    pixel size = any_size(s);
    int64_t members = size.channel;
    size.channel *= groups;
    array *src = sweep_input(s, image_info(s, size)), *dst = sweep_output(s, src->info);
    FOR_EACH_ELEMENT (dst) {
        pixel from = as_pixel(dst, at.values);
        from.channel = from.channel % groups * members + from.channel / groups;
        take(dst, element, src, from);
    }
}

static void make_depth_case(sweep *s, bool to_space)
{
    ac_space_to_depth_params *params = sweep_params(s, sizeof *params);
    int block = params->block = sweep_int(s, 1, 3);
    params->order = sweep_int(s, 0, 1);
    pixel size = any_size(s);
    ac_tensor_info wide =
        image_info(s, (pixel){size.n, size.y * block, size.x * block, size.channel});
    ac_tensor_info deep =
        image_info(s, (pixel){size.n, size.y, size.x, size.channel * block * block});
    array *src = sweep_input(s, to_space ? deep : wide),
          *dst = sweep_output(s, to_space ? wide : deep);
    FOR_EACH_ELEMENT (to_space ? dst : src) {
        pixel own = as_pixel(src, at.values);
        int64_t tap = own.y % block * block + own.x % block;
        int64_t channel = params->order == AC_DEPTH_DCR ? tap * size.channel + own.channel
                                                        : own.channel * block * block + tap;
        int64_t other =
            find(to_space ? src : dst, (pixel){own.n, own.y / block, own.x / block, channel});
        copy_element(dst, to_space ? element : other, src, to_space ? other : element);
    }
}

SWEEP(depth_to_space, 40, ac_depth_to_space_configure(in[0], out[0], params, function))
{
    make_depth_case(s, true);
}

SWEEP(space_to_depth, 30, ac_space_to_depth_configure(in[0], out[0], params, function))
{
    make_depth_case(s, false);
}

static void make_batch_case(sweep *s, bool to_space)
{
    ac_space_to_batch_params *params = sweep_params(s, sizeof *params);
    int rows = params->block[0] = sweep_int(s, 1, 3),
        columns = params->block[1] = sweep_int(s, 1, 3);
    ac_padding pad = params->padding = any_padding(s);
    pixel size = any_size(s);
    size.y += (pad.top + pad.bottom) / rows;
    size.x += (pad.left + pad.right) / columns;
    ac_tensor_info wide =
        image_info(s, (pixel){size.n, size.y * rows - pad.top - pad.bottom,
                              size.x * columns - pad.left - pad.right, size.channel});
    ac_tensor_info deep =
        image_info(s, (pixel){size.n * rows * columns, size.y, size.x, size.channel});
    array *src = sweep_input(s, to_space ? deep : wide),
          *dst = sweep_output(s, to_space ? wide : deep);
    FOR_EACH_ELEMENT (to_space ? dst : src) {
        pixel own = as_pixel(src, at.values);
        int64_t y = own.y + pad.top, x = own.x + pad.left;
        int64_t n = (y % rows * columns + x % columns) * size.n + own.n;
        int64_t other = find(to_space ? src : dst, (pixel){n, y / rows, x / columns, own.channel});
        copy_element(dst, to_space ? element : other, src, to_space ? other : element);
    }
}

SWEEP(batch_to_space, 30, ac_batch_to_space_configure(in[0], out[0], params, function))
{
    make_batch_case(s, true);
}

SWEEP(space_to_batch, 30, ac_space_to_batch_configure(in[0], out[0], params, function))
{
    make_batch_case(s, false);
}

SWEEP(im2col, 30, ac_im2col_configure(in[0], out[0], params, function))
{
    ac_im2col_params *params = sweep_params(s, sizeof *params);
    ac_padding pad = params->padding = any_padding(s);
    int64_t reach[2];
    for (int axis = 0; axis < 2; axis++) {
        params->size[axis] = sweep_int(s, 1, 3);
        params->stride[axis] = sweep_int(s, 1, 3);
        params->dilation[axis] = sweep_int(s, 1, 2);
        reach[axis] = (params->size[axis] - 1) * params->dilation[axis];
    }
    pixel size = any_size(s);
    int64_t rows = (size.y + pad.top + pad.bottom - 1) / params->stride[0] + 1;
    int64_t columns = (size.x + pad.left + pad.right - 1) / params->stride[1] + 1;
    array *src = sweep_input(
        s, image_info(s, (pixel){size.n, size.y + reach[0], size.x + reach[1], size.channel}));
    array filter =
        array_of(image_info(s, (pixel){1, params->size[0], params->size[1], size.channel}));
    array *dst = sweep_output(s, in_shape(src, AC_LIST(size.n, rows * columns, filter.count)));
    FOR_EACH_ELEMENT (dst) {
        ac_list place = position_of(&filter, at.values[2]);
        pixel tap = as_pixel(&filter, place.values);
        int64_t y = at.values[1] / columns * params->stride[0] + tap.y * params->dilation[0];
        int64_t x = at.values[1] % columns * params->stride[1] + tap.x * params->dilation[1];
        take(dst, element, src, (pixel){at.values[0], y - pad.top, x - pad.left, tap.channel});
    }
}

SWEEP(col2im, 16, ac_col2im_configure(in[0], out[0], params, function))
{
    pixel size = any_size(s);
    ac_col2im_params *params = sweep_params(s, sizeof *params);
    *params = (ac_col2im_params){{(int)size.y, (int)size.x}};
    array *src = any_input(s, AC_LIST(size.n, size.y * size.x, size.channel));
    array *dst = sweep_output(s, in_shape(src, AC_LIST(size.n, size.channel, size.y, size.x)));
    FOR_EACH_ELEMENT (dst) {
        copy_element(dst, element, src,
                     element_at(src, AC_LIST(at.values[0], at.values[2] * size.x + at.values[3],
                                             at.values[1])));
    }
}

SWEEP(upsample, 20, ac_upsample_configure(in[0], out[0], params, function))
{
    ac_upsample_params *params = sweep_params(s, sizeof *params);
    int down = params->stride[0] = sweep_int(s, 1, 3),
        across = params->stride[1] = sweep_int(s, 1, 3);
    ac_padding pad = params->padding = any_padding(s);
    pixel size = any_size(s);
    array *src = sweep_input(s, image_info(s, size));
    size.y = pad.top + (size.y - 1) * down + 1 + pad.bottom;
    size.x = pad.left + (size.x - 1) * across + 1 + pad.right;
    array *dst = sweep_output(s, image_info(s, size));
    FOR_EACH_ELEMENT (src) {
        pixel own = as_pixel(src, at.values);
        copy_element(
            dst,
            array_nhwc(dst, own.n, pad.top + own.y * down, pad.left + own.x * across, own.channel),
            src, element);
    }
}

TEST(blocks_that_do_not_fit_are_named)
{
    ac_tensor *src = some_tensor(AC_TYPE_F32, AC_LIST(1, 4, 5, 6)), *dst = some_output();
    CHECK_ERROR(
        ac_depth_to_space_configure(src, dst, &(ac_space_to_depth_params){.block = 2}, NULL),
        AC_ERROR_INVALID, "blocks of 2x2");
    CHECK_ERROR(
        ac_space_to_batch_configure(src, dst, &(ac_space_to_batch_params){.block = {2, 2}}, NULL),
        AC_ERROR_INVALID, "do not fit F32 [1,4,5,6] in NHWC");
    CHECK_ERROR(ac_channel_shuffle_configure(src, dst, &(ac_channel_shuffle_params){4}, NULL),
                AC_ERROR_INVALID, "4 groups do not divide the 6 channels");
    CHECK_ERROR(ac_im2col_configure(src, dst, &(ac_im2col_params){.size = {5, 5}}, NULL),
                AC_ERROR_INVALID, "the kernel covers 5x5");
}
