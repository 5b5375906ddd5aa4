/* Both targets in one pipeline: OpenCL scales, the CPU takes the median, and OpenCL blurs. A shared
 * tensor is the same memory in the other context, and the library maps it when the CPU needs it. */
#include "utils/harness/pipeline.h"

static ac_status share_with_host(pipeline *steps, ac_tensor *tensor, ac_tensor **shared)
{
    AC_TRY(ac_tensor_share(tensor, ac_context_host(ac_tensor_context(tensor)), shared));
    pipeline_keep(steps, *shared);
    return AC_OK;
}

static ac_status shrink_and_smooth(pipeline *steps, ac_tensor *photo)
{
    const int64_t *size = ac_tensor_get_info(photo)->shape;
    ac_tensor_info half = ac_image_info(AC_FORMAT_RGB888, (size[0] + 1) / 2, (size[1] + 1) / 2);
    ac_tensor *small, *clean, *small_on_host, *clean_on_host, *smooth = pipeline_tensor(steps);
    AC_TRY(pipeline_create(steps, &half, &small));
    AC_TRY(pipeline_create(steps, &half, &clean));
    AC_TRY(share_with_host(steps, small, &small_on_host));
    AC_TRY(share_with_host(steps, clean, &clean_on_host));

    AC_TRY(ac_scale_configure(photo, small, NULL, pipeline_step(steps)));
    AC_TRY(ac_median3x3_configure(small_on_host, clean_on_host, NULL, pipeline_step(steps)));
    AC_TRY(ac_gaussian5x5_configure(clean, smooth, NULL, pipeline_step(steps)));
    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, smooth);
}

int main(int argc, char **argv)
{
    pipeline_example program = {
        "Halves and blurs a photo on the target, with a median on the CPU between.",
        shrink_and_smooth, .target = PREFERS_OPENCL};
    return pipeline_main(argc, argv, &program);
}
