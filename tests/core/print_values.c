/* The expected arrays are what NumPy 2 prints. */
#include "harness/test.h"

#include <math.h>

static char printed[2048];

static const char *values_text(ac_data_type type, ac_list shape, const void *values)
{
    ac_tensor_info info = ac_array_info(type, shape);
    ac_print_values(ac_to_buffer(printed, sizeof printed), &info, values);
    return printed;
}

static const int32_t *counting(int count)
{
    int32_t *values = test_allocate((size_t)count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = i;
    return values;
}

TEST(integers_and_bools)
{
    CHECK_TEXT(values_text(AC_TYPE_S8, AC_LIST(2, 2), (int8_t[]){-128, 5, 0, 127}),
               "[[-128    5]\n [   0  127]]");
    CHECK_TEXT(values_text(AC_TYPE_U64, AC_LIST(1), &(uint64_t){UINT64_MAX}),
               "[18446744073709551615]");
    CHECK_TEXT(values_text(AC_TYPE_BOOL, AC_LIST(2), "\1"), "[ True False]");
    CHECK_TEXT(values_text(AC_TYPE_S32, (ac_list){0}, &(int32_t){-7}), "-7");
    CHECK_TEXT(values_text(AC_TYPE_S32, AC_LIST(2, 0), NULL), "[]");
}

TEST(floats_take_the_fewest_digits)
{
    CHECK_TEXT(values_text(AC_TYPE_F32, AC_LIST(4), (float[]){0.1f, -2, 1.f / 3, NAN}),
               "[ 0.1        -2.          0.33333334         nan]");
    CHECK_TEXT(values_text(AC_TYPE_F64, AC_LIST(3), (double[]){1.5e-5, -INFINITY, 1e100}),
               "[1.5e-005     -inf 1.0e+100]");
    CHECK_TEXT(values_text(AC_TYPE_F16, AC_LIST(2), (uint16_t[]){0x2e66, 0x3c00}), "[0.1 1. ]");
}

TEST(long_rows_wrap_and_large_arrays_lose_their_middle)
{
    CHECK_TEXT(values_text(AC_TYPE_S32, AC_LIST(26), counting(26)),
               "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
    CHECK_TEXT(values_text(AC_TYPE_S32, AC_LIST(100, 11), counting(1100)),
               "[[   0    1    2 ...    8    9   10]\n"
               " [  11   12   13 ...   19   20   21]\n"
               " [  22   23   24 ...   30   31   32]\n"
               " ...\n"
               " [1067 1068 1069 ... 1075 1076 1077]\n"
               " [1078 1079 1080 ... 1086 1087 1088]\n"
               " [1089 1090 1091 ... 1097 1098 1099]]");
}

TEST(channels_are_an_axis_and_padding_is_skipped)
{
    ac_tensor_info info = ac_image_info(AC_FORMAT_UV88, 2, 1);
    info.padding.right = 1;
    const uint8_t values[] = {1, 2, 99, 99, 3, 4};
    ac_print_values(ac_to_buffer(printed, sizeof printed), &info, values);
    CHECK_TEXT(printed, "[[[1 2]]\n\n [[3 4]]]");
    ac_print_statistics(ac_to_buffer(printed, sizeof printed), &info, values);
    CHECK_TEXT(printed, "min 1, max 4, mean 2.5, NaN 0, infinite 0");
    info = ac_image_info(AC_FORMAT_NV12, 2, 2);
    ac_print_values(ac_to_buffer(printed, sizeof printed), &info, values);
    CHECK_TEXT(printed, "invalid: print each plane of NV12");
}

TEST(statistics_cover_every_finite_value)
{
    float values[2000] = {[500] = -1.5f, [600] = 1000, NAN, INFINITY, -INFINITY};
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(2000));
    ac_print_statistics(ac_to_buffer(printed, sizeof printed), &info, values);
    CHECK_TEXT(printed, "min -1.5, max 1000, mean 0.5, NaN 1, infinite 2");
    info.shape[0] = 0;
    ac_print_statistics(ac_to_buffer(printed, sizeof printed), &info, NULL);
    CHECK_TEXT(printed, "min nan, max nan, mean nan, NaN 0, infinite 0");
}
