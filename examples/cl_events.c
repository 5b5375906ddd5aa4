/* Runs are only enqueued, so the host's clock cannot time them. This takes the times of a chain of
 * functions from the device's own events, through the context's profile callback. */
#include "utils/harness/pipeline.h"

static void print_event(void *user, const ac_profile_event *event)
{
    (void)user;
    printf("%-12s %8.3f ms on the device\n", event->function, event->duration_ms);
}

static ac_status listen_for_events(ac_options *options)
{
    options->context_options.profile = print_event;
    return AC_OK;
}

static ac_status filter(pipeline *steps, ac_tensor *photo)
{
    ac_tensor *small = pipeline_tensor(steps), *clean = pipeline_tensor(steps);
    ac_tensor *smooth = pipeline_tensor(steps);

    const int64_t *size = ac_tensor_get_info(photo)->shape;
    ac_scale_params half = {.height = (int)(size[0] + 1) / 2, .width = (int)(size[1] + 1) / 2};
    AC_TRY(ac_scale_configure(photo, small, &half, pipeline_step(steps)));
    AC_TRY(ac_median3x3_configure(small, clean, NULL, pipeline_step(steps)));
    AC_TRY(ac_gaussian5x5_configure(clean, smooth, NULL, pipeline_step(steps)));
    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, smooth);
}

int main(int argc, char **argv)
{
    pipeline_example program = {"Times OpenCL functions by the device's events.", filter,
                                .target = NEEDS_OPENCL, .configure = listen_for_events};
    return pipeline_main(argc, argv, &program);
}
