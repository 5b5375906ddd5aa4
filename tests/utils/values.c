/* Comparison, random fill and free memory. */
#include "support.h"

#include <math.h>
#include <stdlib.h>

static ac_tensor *floats(const float values[4])
{
    return test_tensor(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(2, 2)), values);
}

TEST(comparison_finds_the_worst_element)
{
    ac_tensor *expected = floats((float[]){1, -8, 3, NAN}),
              *actual = floats((float[]){1.5f, -8, 5, NAN});
    ac_tensor_difference result;
    CHECK_OK(ac_tensor_compare(actual, expected, &result));
    CHECK(result.values == 4 && result.different == 2);
    CHECK(result.max_difference == 2 && result.relative_error == 0.25);
    CHECK_OK(ac_tensor_check_close(actual, expected, 0.25));
    CHECK_ERROR(ac_tensor_check_close(actual, expected, 0.2), AC_ERROR_INVALID,
                "2 of 4 values differ; the worst, at [1,0], is 5 and not 3");
    CHECK_ERROR(ac_tensor_check_close(floats((float[]){1, -8, 3, 0}), expected, 1e30),
                AC_ERROR_INVALID, "at [1,1]");
    CHECK_ERROR(ac_tensor_check_close(floats((float[]){0, 0, 0, 1e-9f}), floats(NULL), 1),
                AC_ERROR_INVALID, "at [1,1]");
    actual = test_tensor(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(4)), NULL);
    CHECK_ERROR(ac_tensor_compare(actual, expected, &result), AC_ERROR_INVALID, "[4], but [2,2]");
}

TEST(comparison_of_quantised_and_wide_integers)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(1, 2, 2));
    info.quantization = (ac_quantization){.scale = 0.5f, .zero_point = 10};
    CHECK_OK(ac_tensor_check_close(test_tensor(test_context(), info, (uint8_t[]){0, 10, 11, 255}),
                                   floats((float[]){-5, 0, 0.5f, 122.5f}), 0));
    info = ac_array_info(AC_TYPE_S64, AC_LIST(1));
    ac_tensor_difference result;
    CHECK_OK(ac_tensor_compare(test_tensor(test_context(), info, &(int64_t){INT64_MAX - 3}),
                               test_tensor(test_context(), info, &(int64_t){INT64_MAX}), &result));
    CHECK(result.max_difference == 3);
}

TEST(random_values_depend_on_the_seed_alone)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_U64, AC_LIST(3, 5));
    ac_tensor *dense = test_tensor(test_context(), info, NULL);
    ac_tensor_info_auto_padding(&info);
    ac_tensor *padded = test_tensor(test_context(), info, NULL);
    CHECK_OK(ac_tensor_fill_random(dense, 0, 0, 0));
    CHECK(*(uint64_t *)test_values(dense) == 0xe220a8397b1dcdaf); /* SplitMix64's first output */
    CHECK_OK(ac_tensor_fill_random(padded, 0, 0, 0));
    CHECK_OK(ac_tensor_check_close(padded, dense, 0));
    CHECK_OK(ac_tensor_fill_random(padded, 1, 0, 0));
    CHECK_ERROR(ac_tensor_check_close(padded, dense, 0), AC_ERROR_INVALID, "15 of 15");
}

TEST(random_values_cover_their_range_evenly)
{
    enum { VALUES = 4000 };
    ac_tensor *integers =
        test_tensor(test_context(), ac_array_info(AC_TYPE_S8, AC_LIST(VALUES)), NULL);
    ac_tensor *reals =
        test_tensor(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(VALUES)), NULL);
    CHECK_OK(ac_tensor_fill_random(integers, 7, -2, 1));
    CHECK_OK(ac_tensor_fill_random(reals, 8, 0, 0));
    const int8_t *integer = test_values(integers);
    const float *real = test_values(reals);
    int counts[8] = {0};
    for (int i = 0; i < VALUES; i++) {
        CHECK(integer[i] >= -2 && integer[i] <= 1 && fabsf(real[i]) < 1);
        counts[integer[i] + 2]++;
        counts[6 + (int)floorf(real[i] * 2)]++;
    }
    for (int i = 0; i < COUNT(counts); i++)
        CHECK(counts[i] > 900 && counts[i] < 1100);
    CHECK_ERROR(ac_tensor_fill_random(integers, 7, 0, 128), AC_ERROR_INVALID, "0 to 128");
    CHECK_ERROR(ac_tensor_fill_random(reals, 7, 2, 1), AC_ERROR_INVALID, "2 to 1");
}

TEST(free_memory_is_a_part_of_all_memory)
{
    char total[64] = "";
    FILE *meminfo = fopen("/proc/meminfo", "r");
    CHECK(meminfo && fgets(total, sizeof total, meminfo) && fclose(meminfo) == 0);
    uint64_t all = strtoull(total + sizeof "MemTotal:", NULL, 10) * 1024;
    CHECK(ac_available_memory() > all / 1024 && ac_available_memory() <= all);
}
