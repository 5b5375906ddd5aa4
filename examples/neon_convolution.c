/* Filters with matrices of your own. Each sum is divided by the sum of the weights. */
#include "utils/harness/pipeline.h"

/* clang-format off */
static const ac_custom_convolution_params small = {.height = 3, .width = 3, .matrix = {
    1, 2, 1,
    2, 4, 2,
    1, 2, 1,
}};

static const ac_custom_convolution_params large = {.height = 5, .width = 5, .matrix = {
    0, 1, 1, 1, 0,
    1, 2, 2, 2, 1,
    1, 2, 4, 2, 1,
    1, 2, 2, 2, 1,
    0, 1, 1, 1, 0,
}};
/* clang-format on */

static ac_status blur(pipeline *steps, ac_tensor *photo)
{
    ac_tensor *once = pipeline_tensor(steps), *twice = pipeline_tensor(steps);
    AC_TRY(ac_custom_convolution_configure(photo, once, &small, pipeline_step(steps)));
    AC_TRY(ac_custom_convolution_configure(once, twice, &large, pipeline_step(steps)));
    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, twice);
}

int main(int argc, char **argv)
{
    pipeline_example program = {"Blurs a photo with a 3x3 and then a 5x5 matrix.", .work = blur};
    return pipeline_main(argc, argv, &program);
}
