/* The life of every function: create its tensors, configure it once, and run it for each frame. */
#include "utils/harness/pipeline.h"

static int width;

static ac_status scale(pipeline *steps, ac_tensor *photo)
{
    const int64_t *from = ac_tensor_get_info(photo)->shape; /* height, width */
    int64_t to_width = width ? width : (from[1] + 1) / 2;
    int64_t to_height = (from[0] * to_width + from[1] - 1) / from[1];
    ac_tensor_info info = ac_image_info(AC_FORMAT_RGB888, to_height, to_width);
    ac_tensor *scaled;
    AC_TRY(pipeline_create(steps, &info, &scaled));

    /* Area does not alias when it shrinks, and bilinear is the smoother when it enlarges. */
    ac_scale_params params = {.interpolation = to_width < from[1] ? AC_INTERPOLATION_AREA
                                                                  : AC_INTERPOLATION_BILINEAR};
    AC_TRY(ac_scale_configure(photo, scaled, &params, pipeline_step(steps)));
    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, scaled);
}

int main(int argc, char **argv)
{
    const ac_option options[] = {
        {"width", "N", "of the result; half the photo's by default", .integer = &width,
         .minimum = 1},
        {0},
    };
    pipeline_example program = {"Resizes a photo in proportion.", scale, .options = options};
    return pipeline_main(argc, argv, &program);
}
