/* Builds a Gaussian pyramid, prints how it lies in memory, and copies its levels side by side into
 * views of one picture. */
#include "utils/harness/pipeline.h"

static int levels = 4;

static ac_status build_pyramid(pipeline *steps, ac_tensor *grey)
{
    ac_pyramid_info info = {levels, AC_PYRAMID_SCALE_HALF, .base = *ac_tensor_get_info(grey)};
    ac_pyramid *pyramid;
    AC_TRY(pipeline_pyramid(steps, &info, &pyramid));
    AC_TRY(ac_gaussian_pyramid_half_configure(grey, pyramid, NULL, pipeline_step(steps)));
    ac_print_pyramid_dump(ac_to_stream(stdout), &info);

    int64_t left[AC_MAX_PYRAMID_LEVELS + 1] = {0};
    for (int i = 0; i < levels; i++)
        left[i + 1] = left[i] + ac_pyramid_info_level(&info, i).shape[1];
    ac_tensor_info wide = ac_image_info(AC_FORMAT_U8, info.base.shape[0], left[levels]);
    ac_tensor *picture;
    AC_TRY(pipeline_create(steps, &wide, &picture));

    for (int i = 0; i < levels; i++) {
        ac_tensor *level = ac_pyramid_level(pyramid, i), *place;
        ac_list shape = ac_tensor_info_shape(ac_tensor_get_info(level));
        AC_TRY(ac_tensor_view(picture, AC_LIST(0, left[i]), shape, &place));
        pipeline_keep(steps, place);
        AC_TRY(ac_copy_configure(level, place, pipeline_step(steps)));
    }
    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, picture);
}

int main(int argc, char **argv)
{
    const ac_option options[] = {
        {"levels", "N", "1 to 32; 4 by default", .integer = &levels, .minimum = 1},
        {0},
    };
    pipeline_example program = {"Builds a Gaussian pyramid and prints its dump.", build_pyramid,
                                AC_FORMAT_U8, .options = options};
    return pipeline_main(argc, argv, &program);
}
