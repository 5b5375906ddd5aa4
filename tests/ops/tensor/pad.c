#include "ops/tensor/positions.h"

#include <string.h>

/* Bounces or wraps a position one step at a time; -1 stands for the constant. */
static int64_t bring_inside(int64_t position, int64_t size, ac_pad_mode mode)
{
    while (position < 0 || position >= size) {
        int64_t edge = position < 0 ? 0 : size - 1, outwards = position < 0 ? -1 : 1;
        switch (mode) {
        case AC_PAD_CONSTANT: return -1;
        case AC_PAD_EDGE: return edge;
        case AC_PAD_REFLECT: position = size > 1 ? 2 * edge - position : 0; break;
        case AC_PAD_SYMMETRIC: position = 2 * edge + outwards - position; break;
        case AC_PAD_WRAP: position -= outwards * size; break;
        }
    }
    return position;
}

SWEEP(pad, 125, ac_pad_configure(in[0], out[0], params, function))
{
    int rank = sweep_int(s, 1, 4), far_axis = sweep_int(s, 0, rank - 1);
    ac_list shape = any_shape(s, rank), kept = shape;
    array *src = any_input(s, shape);
    ac_pad_params *params = sweep_params(s, sizeof *params);
    *params = (ac_pad_params){
        .before.count = rank, .after.count = rank, .mode = s->number / 5 % 5, .value = 7};
    for (int axis = 0; axis < rank; axis++) {
        int64_t *amounts[] = {&params->before.values[axis], &params->after.values[axis]};
        for (int side = 0; side < 2; side++) {
            bool may_crop = kept.values[axis] > (params->mode != AC_PAD_CONSTANT);
            *amounts[side] = sweep_int(s, -may_crop, axis == far_axis ? 13 : 1);
            kept.values[axis] -= *amounts[side] < 0;
            shape.values[axis] += *amounts[side];
        }
    }
    array *dst = sweep_output(s, in_shape(src, shape));
    FOR_EACH_ELEMENT (dst) {
        bool is_constant = false;
        for (int axis = 0; axis < rank; axis++) {
            int64_t before = params->before.values[axis];
            int64_t inside = bring_inside(at.values[axis] - (before > 0 ? before : 0),
                                          kept.values[axis], params->mode);
            is_constant |= inside < 0;
            at.values[axis] = inside + (before < 0);
        }
        for (int channel = 0; channel < dst->info.channels; channel++)
            array_set(dst, element * dst->info.channels + channel, params->value);
        if (!is_constant)
            copy_element(dst, element, src, element_at(src, at));
    }
}

TEST(padding_a_quantized_tensor_adds_its_zero_point)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(2));
    info.quantization = (ac_quantization){.scale = 0.5f, .zero_point = 100};
    ac_tensor *src = test_tensor(test_context(), info, (uint8_t[]){1, 2}), *dst = some_output();
    ac_function **function = test_function();
    CHECK_OK(ac_pad_configure(src, dst, &(ac_pad_params){.before = AC_LIST(1)}, function));
    CHECK_OK(ac_function_run(*function));
    CHECK(memcmp(test_values(dst), (uint8_t[]){100, 1, 2}, 3) == 0);
    CHECK_ERROR(ac_pad_configure(src, some_output(),
                                 &(ac_pad_params){AC_LIST(-2), AC_LIST(1), .mode = AC_PAD_EDGE},
                                 NULL),
                AC_ERROR_INVALID, "too short for edge padding of -2 and 1");
}

static void check_border(ac_context *context, ac_fill_border_params params)
{
    array image = array_of(ac_image_info(AC_FORMAT_RGB888, 3, 5));
    for (int i = 0; i < image.count; i++)
        array_set(&image, i, 1 + i);
    ac_tensor_info info = image.info;
    info.padding = (ac_padding){1, 2, 4, 7};
    ac_tensor *tensor = test_tensor(context, info, image.values);
    ac_function **function = test_function();
    CHECK_OK(ac_fill_border_configure(tensor, &params, function));
    CHECK_OK(ac_function_run(*function));
    void *first;
    CHECK_OK(ac_tensor_map(tensor, AC_ACCESS_READ, &first));
    int width = params.width ? params.width : 7;
    for (int y = -1; y < 3 + 4; y++) {
        for (int x = -2; x < 5 + 7; x++) {
            bool is_filled = y < 3 + width && x >= -width && x < 5 + width;
            CHECK_EQUAL(((uint8_t *)first)[(y * 14 + x) * 3 + 1],
                        is_filled ? array_pixel(&image, y, x, 1, params.border, 99) : 0);
        }
    }
    CHECK_OK(ac_tensor_unmap(tensor));
}

TEST(fill_border_writes_the_padding)
{
    FOR_EACH_CONTEXT (context)
        for (int i = 0; i < 6; i++)
            check_border(context, (ac_fill_border_params){i % 3, 99, .width = i / 3});
}

TEST(fill_border_refuses_padding_that_is_not_its_own)
{
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 2, 2);
    info.padding.right = 1;
    ac_tensor *view, *wrapped;
    CHECK_OK(ac_tensor_view(test_tensor(test_context(), info, NULL), AC_LIST(0, 0), AC_LIST(1, 1),
                            &view));
    CHECK_OK(ac_tensor_wrap(test_context(), &info, test_allocate(5), 5, &wrapped));
    CHECK_ERROR(ac_fill_border_configure(test_keep(view), NULL, NULL), AC_ERROR_INVALID, "a view");
    CHECK_ERROR(ac_fill_border_configure(test_keep(wrapped), NULL, NULL), AC_ERROR_INVALID,
                "wrapped");
}
