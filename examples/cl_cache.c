/* Saves compiled OpenCL programs, so that the next start need not compile. Run it twice.
 * ac_opencl_options.cache_path does the same by itself. */
#include "utils/harness/example.h"

#include <time.h>

typedef struct state {
    const char *path;
    ac_context *context;
    ac_tensor *image, *blurred;
    ac_function *blur;
} state;

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static ac_status setup(void *argument, ac_context *context)
{
    state *self = argument;
    self->context = context;
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 32, 32);
    AC_TRY(ac_opencl_restore(context, AC_OPENCL_PROGRAMS, self->path));
    AC_TRY(ac_tensor_create(context, &info, &self->image));
    AC_TRY(ac_tensor_create(context, NULL, &self->blurred));
    return ac_gaussian5x5_configure(self->image, self->blurred, NULL, &self->blur);
}

static ac_status run(void *argument)
{
    const state *self = argument;
    double start = now_ms();
    AC_TRY(ac_function_run(self->blur));
    AC_TRY(ac_context_wait(self->context));
    printf("\nThe first run took %.1f ms.\n", now_ms() - start);
    return ac_opencl_save(self->context, AC_OPENCL_PROGRAMS, self->path);
}

static void teardown(void *argument)
{
    state *self = argument;
    ac_function_destroy(self->blur);
    ac_tensor_destroy(self->blurred);
    ac_tensor_destroy(self->image);
}

int main(int argc, char **argv)
{
    state self = {.path = "cache.bin"};
    const ac_option options[] = {{"file", "FILE", "cache.bin by default", .text = &self.path}, {0}};
    example program = {"Restores and saves OpenCL programs.",
                       options,
                       &self,
                       example_needs_opencl,
                       setup,
                       run,
                       teardown};
    return example_main(argc, argv, &program);
}
