/* Saves compiled OpenCL programs, so that the next start need not compile. Run it twice.
 * ac_opencl_options.cache_path does the same by itself. */
#include "utils/harness/pipeline.h"

#include <time.h>

static const char *path = "cache.bin";

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static ac_status blur(pipeline *steps, ac_tensor *photo)
{
    ac_context *context = ac_tensor_context(photo);
    ac_tensor *blurred = pipeline_tensor(steps);
    AC_TRY(ac_opencl_restore(context, AC_OPENCL_PROGRAMS, path));
    AC_TRY(ac_gaussian5x5_configure(photo, blurred, NULL, pipeline_step(steps)));

    double start = now_ms();
    AC_TRY(pipeline_run(steps));
    printf("The first run took %.1f ms.\n", now_ms() - start);
    AC_TRY(ac_opencl_save(context, AC_OPENCL_PROGRAMS, path));
    return pipeline_save(steps, blurred);
}

int main(int argc, char **argv)
{
    const ac_option options[] = {{"file", "FILE", "cache.bin by default", .text = &path}, {0}};
    pipeline_example program = {"Restores and saves OpenCL programs.", blur, .target = NEEDS_OPENCL,
                                .options = options};
    return pipeline_main(argc, argv, &program);
}
