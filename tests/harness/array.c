#include "harness/array.h"

#include "core/describe.h"
#include "core/geometry.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

array array_of(ac_tensor_info info)
{
    CHECK_OK(ac_tensor_info_validate(&info));
    size_t bytes = ac_tensor_info_dense_size(&info);
    info = ac_info_like(&info);
    info.channels += info.channels == 0;
    return (array){info, test_allocate(bytes), (int64_t)(bytes / ac_data_type_size(info.type))};
}

array array_from_tensor(ac_tensor *tensor)
{
    array result = array_of(*ac_tensor_get_info(tensor));
    CHECK_OK(ac_tensor_read(tensor, result.values, ac_tensor_info_dense_size(&result.info)));
    return result;
}

static void *value_at(const array *of, int64_t index)
{
    CHECK(index >= 0 && index < of->count);
    return (char *)of->values + index * ac_data_type_size(of->info.type);
}

double array_get(const array *from, int64_t index)
{
    return ac_scalar_load(from->info.type, value_at(from, index));
}

void array_set(array *to, int64_t index, double value)
{
    ac_scalar_store(to->info.type, value_at(to, index), value);
}

int64_t array_nhwc(const array *of, int64_t n, int64_t y, int64_t x, int64_t channel)
{
    const int64_t *shape = of->info.shape;
    if (of->info.layout == AC_LAYOUT_NCHW)
        return ((n * shape[1] + channel) * shape[2] + y) * shape[3] + x;
    return ((n * shape[1] + y) * shape[2] + x) * shape[3] + channel;
}

ac_tensor_info nhwc_info(ac_data_type type, ac_layout layout, int64_t batch, int64_t height,
                         int64_t width, int64_t channels)
{
    ac_tensor_info info =
        ac_array_info(type, layout == AC_LAYOUT_NCHW ? AC_LIST(batch, channels, height, width)
                                                     : AC_LIST(batch, height, width, channels));
    info.layout = layout;
    return info;
}

int64_t array_broadcast(const array *from, const array *to, int64_t index)
{
    int64_t result = index % to->info.channels % from->info.channels, step = from->info.channels;
    index /= to->info.channels;
    for (int place = 1; place <= from->info.rank; place++) {
        int64_t size = to->info.shape[to->info.rank - place];
        int64_t own = from->info.shape[from->info.rank - place];
        result += index % size % own * step;
        index /= size;
        step *= own;
    }
    return result;
}

static int64_t bring_inside(int64_t position, int64_t size, ac_border border)
{
    while (position < 0 || position >= size) {
        int64_t edge = position < 0 ? 0 : size - 1;
        position = border == AC_BORDER_REFLECT && size > 1 ? 2 * edge - position : edge;
    }
    return position;
}

double array_pixel(const array *image, int64_t y, int64_t x, int channel, ac_border border,
                   double border_value)
{
    int64_t height = image->info.shape[0], width = image->info.shape[1];
    int64_t row = bring_inside(y, height, border), column = bring_inside(x, width, border);
    if (border == AC_BORDER_CONSTANT && (row != y || column != x))
        return border_value;
    return array_get(image, (row * width + column) * image->info.channels + channel);
}

static bool is_specified(const array *of, int64_t index)
{
    ac_padding margin = of->info.undefined_margin;
    if (!margin.top && !margin.left && !margin.bottom && !margin.right)
        return true;
    ac_rectangle valid = ac_tensor_info_valid_region(&of->info);
    int64_t pixel = index / of->info.channels, width = of->info.shape[of->info.rank - 1];
    int64_t x = pixel % width - valid.x;
    int64_t y = pixel / width % of->info.shape[of->info.rank - 2] - valid.y;
    return x >= 0 && x < valid.width && y >= 0 && y < valid.height;
}

void array_check(const array *actual, const array *expected, double tolerance)
{
    if (!ac_same_elements(&actual->info, &expected->info))
        FAIL("got %s, not %s", ac_describe(&actual->info).text, ac_describe(&expected->info).text);
    size_t size = ac_data_type_size(expected->info.type);
    if (memcmp(actual->values, expected->values, (size_t)expected->count * size) == 0)
        return;

    bool is_float = expected->info.type >= AC_TYPE_F16 && expected->info.type <= AC_TYPE_F64;
    double largest = is_float ? 0 : 1;
    for (int64_t i = 0; is_float && i < expected->count; i++) {
        double magnitude = fabs(array_get(expected, i));
        largest = magnitude > largest && isfinite(magnitude) ? magnitude : largest;
    }
    for (int64_t i = 0; i < expected->count; i++) {
        double got = array_get(actual, i), wanted = array_get(expected, i);
        bool holds = got == wanted || (isnan(got) && isnan(wanted)) ||
                     fabs(got - wanted) <= tolerance * largest;
        if (!is_float && tolerance == 0) /* doubles do not hold every 64-bit integer */
            holds = memcmp(value_at(actual, i), value_at(expected, i), size) == 0;
        if (!holds && is_specified(expected, i))
            FAIL("value %" PRId64 " of %s is %.9g, not %.9g", i, ac_describe(&expected->info).text,
                 got, wanted);
    }
}
