/* OpenCL takes the same calls as the CPU: the tensors' context decides where a function runs. A run
 * only enqueues the work, and whatever reads the result waits for it. */
#include "utils/harness/pipeline.h"

/* clang-format off */
static const ac_custom_convolution_params sharper = {.height = 3, .width = 3, .matrix = {
     0, -1,  0,
    -1,  5, -1,
     0, -1,  0,
}};
/* clang-format on */

static ac_status sharpen(pipeline *steps, ac_tensor *photo)
{
    ac_tensor *sharp = pipeline_tensor(steps);
    AC_TRY(ac_custom_convolution_configure(photo, sharp, &sharper, pipeline_step(steps)));
    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, sharp);
}

int main(int argc, char **argv)
{
    pipeline_example program = {"Sharpens a photo.", sharpen, .target = PREFERS_OPENCL};
    return pipeline_main(argc, argv, &program);
}
