/* A GPU has shorter kernels for dense images whose rows are whole aligned vectors, which the
 * sweeps' random widths and placements seldom give. AC_TEST_POSE=mobile brings them to any device.
 */
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

#include <stdio.h>
#include <string.h>

enum { HEIGHT = 11, MOST_OUTPUTS = 2 };

typedef struct aligned_case {
    const char *name, *params;
    int outputs;
    bool has_border;
} aligned_case;

static void run_on(ac_context *context, aligned_case row, const char *params, ac_tensor_info info,
                   const void *pixels, ac_tensor **outputs)
{
    ac_tensor *src = test_tensor(context, info, pixels);
    for (int i = 0; i < row.outputs; i++)
        outputs[i] = test_empty_tensor(context);
    ac_function **function = test_function();
    CHECK_OK(ac_configure_by_name(row.name, &src, 1, outputs, row.outputs, params, function));
    CHECK_OK(ac_function_run(*function));
}

static void check_against_cpu(aligned_case row, const char *border, ac_format format, int width)
{
    char params[128];
    snprintf(params, sizeof params, "%s %s", row.params, border);
    ac_tensor_info info = ac_image_info(format, HEIGHT, width);
    test_note("%s %s, %d wide with %d channels", row.name, params, width, info.channels);
    size_t bytes = ac_tensor_info_dense_size(&info);
    uint8_t *pixels = test_allocate(bytes);
    random_state random = (random_state)width;
    for (size_t i = 0; i < bytes; i++)
        pixels[i] = (uint8_t)random_int(&random, 0, 255);

    ac_tensor *actual[MOST_OUTPUTS], *expected[MOST_OUTPUTS];
    run_on(test_opencl_context(), row, params, info, pixels, actual);
    run_on(test_shrunk_context(AC_ISA_PORTABLE, 1), row, params, info, pixels, expected);
    for (int i = 0; i < row.outputs; i++)
        CHECK(memcmp(test_values(actual[i]), test_values(expected[i]),
                     ac_tensor_info_dense_size(ac_tensor_get_info(expected[i]))) == 0);
}

static void check_each_border(aligned_case row, ac_format format, int width)
{
    static const char *const borders[] = {"", "border=reflect", "border=constant border_value=77"};
    for (int i = 0; i < (row.has_border ? COUNT(borders) : 1); i++)
        check_against_cpu(row, borders[i], format, width);
}

TEST(aligned_images_give_the_bytes_of_the_cpu)
{
    static const aligned_case cases[] = {
        {"gaussian3x3", "", 1, true},
        {"gaussian5x5", "", 1, true},
        {"median3x3", "", 1, true},
        {"sobel3x3", "", 2, true},
        {"sobel7x7", "", 2, true},
        {"non_maxima_suppression3x3", "", 1, true},
        {"custom_convolution", "height=3 width=3 matrix=1,-2,3,4,5,6,7,-8,9", 1, true},
        {"scale", "height=7 width=12", 1, true},
        {"harris_corners", "capacity=64", 2, false},
        {"harris_corners", "capacity=64 gradient_size=5 block_size=7", 2, false},
        {"fast_corners", "capacity=256", 2, false},
        {"integral_image", "", 1, false},
        {"equalize_histogram", "", 1, false},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        check_each_border(cases[i], AC_FORMAT_U8, 8);
        check_each_border(cases[i], AC_FORMAT_U8, 24);
    }
    check_each_border(cases[1], AC_FORMAT_RGB888, 16);
}
