#include "harness/contexts.h"
#include "harness/test.h"

#include <string.h>

static const uint8_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};

#define CHECK_BYTES(tensor, ...)                                                                   \
    CHECK(memcmp(test_values(tensor), (uint8_t[]){__VA_ARGS__},                                    \
                 sizeof((uint8_t[]){__VA_ARGS__})) == 0)

static ac_tensor *view_of(ac_tensor *parent, ac_list origin, ac_list shape)
{
    ac_tensor *view;
    CHECK_OK(ac_tensor_view(parent, origin, shape, &view));
    return test_keep(view);
}

TEST(a_view_shares_its_parents_values)
{
    ac_tensor *image = test_tensor(test_context(), ac_image_info(AC_FORMAT_U8, 3, 4), counting);
    ac_tensor *view = view_of(image, AC_LIST(1, 1), AC_LIST(2, 2));
    CHECK_BYTES(view, 5, 6, 9, 10);
    CHECK_OK(ac_tensor_write(view_of(view, AC_LIST(1, 0), AC_LIST(1, 2)), (uint8_t[]){90, 91}, 2));
    CHECK_BYTES(image, 0, 1, 2, 3, 4, 5, 6, 7, 8, 90, 91, 11);
    CHECK_ERROR(ac_tensor_view(image, AC_LIST(2, 0), AC_LIST(2, 2), &view), AC_ERROR_INVALID,
                "a view of [2,2] at [2,0] does not lie within U8 [3,4]");
}

TEST(channels_become_an_axis_and_back)
{
    ac_tensor *rgb = test_tensor(test_context(), ac_image_info(AC_FORMAT_RGB888, 2, 3), counting);
    ac_tensor *array, *again;
    CHECK_OK(ac_tensor_view_channels_as_axis(rgb, &array));
    CHECK_BYTES(view_of(test_keep(array), AC_LIST(0, 0, 1), AC_LIST(2, 3, 1)), 1, 4, 7, 10, 13, 16);
    CHECK_OK(ac_tensor_view_axis_as_channels(array, &again));
    CHECK_EQUAL(ac_tensor_get_info(test_keep(again))->format, AC_FORMAT_RGB888);
}

TEST(wrapped_memory_may_end_at_the_last_element)
{
    uint8_t first[10] = {1, 2, 0, 0, 3, 4, 0, 0, 5, 6}, second[10] = {7};
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 3, 2);
    info.strides[0] = 4;
    ac_tensor *tensor;
    CHECK_ERROR(ac_tensor_wrap(test_context(), &info, first, 9, &tensor), AC_ERROR_INVALID,
                "U8 [3,2] needs 10 bytes, but the wrapped memory has 9");
    CHECK_OK(ac_tensor_wrap(test_context(), &info, first, sizeof first, &tensor));
    ac_tensor *row = view_of(test_keep(tensor), AC_LIST(0, 0), AC_LIST(1, 2));
    CHECK_BYTES(tensor, 1, 2, 3, 4, 5, 6);
    CHECK_OK(ac_tensor_rebind(tensor, second, sizeof second));
    CHECK_BYTES(row, 7, 0);
}

TEST(bad_infos_are_refused_with_their_values)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(3, 4));
    info.strides[0] = 12;
    CHECK_ERROR(ac_tensor_info_validate(&info), AC_ERROR_INVALID,
                "is 12 bytes, but needs at least 16");
    info.strides[0] = 18;
    CHECK_ERROR(ac_tensor_info_validate(&info), AC_ERROR_INVALID, "18, is no multiple");
    info = ac_array_info(AC_TYPE_F32, AC_LIST(1 << 30, 1 << 30, 1 << 30));
    CHECK_ERROR(ac_tensor_info_validate(&info), AC_ERROR_INVALID, "too large");
    info = ac_array_info(AC_TYPE_F32, AC_LIST(2, -1));
    CHECK_ERROR(ac_tensor_info_validate(&info), AC_ERROR_INVALID, "[2,-1] has a negative size");
}

TEST(odd_yuv_planes_round_up)
{
    ac_tensor *image = test_tensor(test_context(), ac_image_info(AC_FORMAT_NV12, 3, 3), counting),
              *chroma;
    CHECK_OK(ac_tensor_view_plane(image, 1, &chroma));
    CHECK_BYTES(test_keep(chroma), 9, 10, 11, 12, 13, 14, 15, 16);
    CHECK_BYTES(view_of(image, AC_LIST(2, 0), AC_LIST(1, 3)), 6, 7, 8, 13, 14, 15, 16);
    CHECK_ERROR(ac_tensor_view(image, AC_LIST(1, 0), AC_LIST(1, 1), &chroma), AC_ERROR_INVALID,
                "share chroma");
}

TEST(camera_planes_have_row_and_pixel_strides)
{
    uint8_t luma[10] = {1, 2, 3, 4, 0, 0, 5, 6, 7, 8}, chroma[4] = {20, 10, 21, 11}, dark[10] = {0};
    ac_plane planes[] = {{luma, 10, 6, 1}, {chroma + 1, 3, 6, 2}, {chroma, 3, 6, 2}};
    ac_tensor_info info = ac_image_info(AC_FORMAT_IYUV, 2, 4);
    ac_tensor *frame;
    CHECK_OK(ac_tensor_wrap_planes(test_context(), &info, planes, &frame));
    CHECK_BYTES(test_keep(frame), 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 20, 21);
    planes[0].data = dark;
    CHECK_OK(ac_tensor_rebind_planes(frame, planes));
    CHECK_BYTES(frame, 0, 0, 0, 0, 0, 0, 0, 0, 10, 11, 20, 21);
    planes[1].bytes = 2;
    CHECK_ERROR(ac_tensor_wrap_planes(test_context(), &info, planes, &frame), AC_ERROR_INVALID,
                "plane 1: ");
}

TEST(views_follow_a_swap)
{
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 2, 2);
    ac_tensor *a = test_tensor(test_context(), info, counting),
              *b = test_tensor(test_context(), info, counting + 4);
    ac_tensor *row = view_of(a, AC_LIST(1, 0), AC_LIST(1, 2));
    CHECK_OK(ac_tensor_swap(a, b));
    CHECK_BYTES(row, 6, 7);
    CHECK_BYTES(b, 0, 1, 2, 3);
    CHECK_ERROR(
        ac_tensor_swap(a, test_tensor(test_context(), ac_image_info(AC_FORMAT_U8, 1, 4), NULL)),
        AC_ERROR_INVALID, "U8 [2,2] and U8 [1,4] cannot be swapped");
}

TEST(pyramids_swap_every_level)
{
    ac_pyramid_info info = {.levels = 2, .base = ac_image_info(AC_FORMAT_U8, 3, 3)};
    ac_pyramid *first, *second;
    CHECK_OK(ac_pyramid_create(test_context(), &info, &first));
    CHECK_OK(ac_pyramid_create(test_context(), &info, &second));
    CHECK_OK(ac_tensor_write(ac_pyramid_level(first, 1), counting + 1, 4));
    CHECK_OK(ac_pyramid_swap(first, second));
    CHECK_BYTES(ac_pyramid_level(second, 1), 1, 2, 3, 4);
    CHECK_BYTES(ac_pyramid_level(first, 1), 0, 0, 0, 0);
    CHECK(ac_pyramid_level(first, 2) == NULL);
    ac_pyramid_destroy(first);
    ac_pyramid_destroy(second);
}

TEST(an_empty_tensor_is_legal)
{
    ac_tensor *src =
        test_tensor(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(2, 0, 3)), NULL);
    ac_tensor *dst = test_empty_tensor(test_context());
    ac_function **function = test_function();
    CHECK_OK(ac_softmax_configure(src, dst, NULL, function));
    CHECK_OK(ac_function_run(*function));
    CHECK_EQUAL(ac_tensor_info_dense_size(ac_tensor_get_info(dst)), 0);
}
