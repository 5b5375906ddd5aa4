#include "ops/vision/images.h"

#include <stdlib.h>
#include <string.h>

static bool is_corner(const array *image, int y, int x, int threshold)
{
    static const int circle[16][2] = {{-3, 0}, {-3, 1},  {-2, 2},  {-1, 3}, {0, 3},  {1, 3},
                                      {2, 2},  {3, 1},   {3, 0},   {3, -1}, {2, -2}, {1, -3},
                                      {0, -3}, {-1, -3}, {-2, -2}, {-3, -1}};
    int64_t width = image->info.shape[1];
    const uint8_t *centre = (const uint8_t *)image->values + y * width + x;
    int brighter = 0, darker = 0;
    for (int i = 0; i < 16 + 8; i++) {
        int difference = centre[circle[i % 16][0] * width + circle[i % 16][1]] - *centre;
        brighter = difference > threshold ? brighter + 1 : 0;
        darker = difference < -threshold ? darker + 1 : 0;
        if (brighter == 9 || darker == 9)
            return true;
    }
    return false;
}

/* -1 where there is no corner. */
static int strength_at(const array *image, int y, int x, int threshold)
{
    int strength = threshold;
    while (is_corner(image, y, x, strength))
        strength++;
    return strength > threshold ? strength - 1 : -1;
}

static bool survives(const array *image, int y, int x, int threshold, int strength)
{
    for (int i = 0; i < 9; i++) {
        int other = i == 4 ? -1 : strength_at(image, y + i / 3 - 1, x + i % 3 - 1, threshold);
        if (other > strength || (other == strength && i > 4))
            return false;
    }
    return true;
}

static int find_corners(const array *image, const ac_fast_corners_params *params, float (*found)[3])
{
    int count = 0, margin = params->suppress ? 4 : 3;
    for (int y = margin; y < image->info.shape[0] - margin; y++) {
        for (int x = margin; x < image->info.shape[1] - margin; x++) {
            int threshold = params->threshold ? params->threshold : 10;
            int strength = strength_at(image, y, x, threshold);
            if (strength < 0 || (params->suppress && !survives(image, y, x, threshold, strength)))
                continue;
            float corner[] = {(float)x, (float)y, params->suppress ? (float)strength : 1};
            memcpy(found[count++], corner, sizeof corner);
        }
    }
    return count;
}

SWEEP(fast_corners, 131, ac_fast_corners_configure(in[0], out[0], out[1], params, function))
{
    ac_fast_corners_params *params = sweep_params(s, sizeof *params);
    params->suppress = s->number % 2;
    params->capacity = sweep_int(s, 1, sweep_one_in(s, 2) ? 20 : 400);
    int height = sweep_int(s, s->number % 8 ? 9 : 1, s->small ? 13 : 24);
    array *src = sweep_input(s, ac_image_info(AC_FORMAT_U8, height, sweep_length(s)));
    bool has_ties = sweep_one_in(s, 3);
    if (has_ties)
        sweep_fill(s, src, 100, 106);
    params->threshold = has_ties ? sweep_int(s, 1, 2) : s->number % 5 ? sweep_int(s, 1, 110) : 0;

    float(*found)[3] = test_allocate((size_t)src->count * sizeof *found);
    int count = find_corners(src, params, found), stored = 0;
    float(*corners)[3] =
        sweep_output(s, ac_array_info(AC_TYPE_F32, AC_LIST(params->capacity, 3)))->values;
    for (int i = 0; i < count; i++) {
        int ahead = 0;
        for (int j = 0; j < count; j++)
            ahead += found[j][2] > found[i][2] || (found[j][2] == found[i][2] && j < i);
        if (ahead < params->capacity)
            memcpy(corners[stored++], found[i], sizeof *found);
    }
    array *counts = sweep_output(s, ac_array_info(AC_TYPE_S32, AC_LIST(2)));
    array_set(counts, 0, stored);
    array_set(counts, 1, count);
    s->implementation = "arcs";
}

TEST(fast_corners_gives_the_reference_answers)
{
    FOR_EACH_CONTEXT (context) {
        for (int suppress = 0; suppress < 2; suppress++) {
            ac_tensor *corners = test_empty_tensor(context), *count = test_empty_tensor(context);
            ac_fast_corners_params params = {.threshold = 40, .suppress = suppress};
            ac_function **function = test_function();
            CHECK_OK(ac_fast_corners_configure(reference_tensor(context, "in_u8_67x45.npy"),
                                               corners, count, &params, function));
            CHECK_OK(ac_function_run(*function));

            array expected = array_from_tensor(
                reference_tensor(context, test_format("fast_40_%d_undefined_xys.npy", suppress)));
            array actual = array_from_tensor(corners);
            CHECK_EQUAL(*(int32_t *)test_values(count), expected.info.shape[0]);
            for (int64_t i = 0; i < expected.count; i++)
                CHECK(array_get(&actual, i) == array_get(&expected, i));
        }
    }
}
