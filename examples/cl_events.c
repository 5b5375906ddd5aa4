/* Runs are only enqueued, so the host's clock cannot time them. This takes the times of a chain of
 * functions from the device's own events, through the context's profile callback. */
#include "utils/harness/example.h"

enum { STEPS = 3 };

typedef struct state {
    const char *input, *output;
    ac_tensor *images[STEPS + 1];
    ac_function *steps[STEPS];
} state;

static void print_event(void *user, const ac_profile_event *event)
{
    (void)user;
    printf("%-12s %8.3f ms on the device\n", event->function, event->duration_ms);
}

static ac_status configure(void *argument, ac_options *options)
{
    options->context_options.profile = print_event;
    return example_needs_opencl(argument, options);
}

static ac_status setup(void *argument, ac_context *context)
{
    state *self = argument;
    ac_tensor **images = self->images;
    if (self->input) {
        AC_TRY(ac_image_load(context, self->input, NULL, &images[0]));
    } else {
        ac_tensor_info noise = ac_image_info(AC_FORMAT_RGB888, 480, 640);
        puts("Image : random");
        AC_TRY(ac_tensor_create(context, &noise, &images[0]));
        AC_TRY(ac_tensor_fill_random(images[0], 0, 0, 255));
    }
    for (int i = 1; i <= STEPS; i++)
        AC_TRY(ac_tensor_create(context, NULL, &images[i]));

    const int64_t *size = ac_tensor_get_info(images[0])->shape;
    ac_scale_params half = {.height = (int)(size[0] + 1) / 2, .width = (int)(size[1] + 1) / 2};
    AC_TRY(ac_scale_configure(images[0], images[1], &half, &self->steps[0]));
    AC_TRY(ac_median3x3_configure(images[1], images[2], NULL, &self->steps[1]));
    return ac_gaussian5x5_configure(images[2], images[3], NULL, &self->steps[2]);
}

static ac_status run(void *argument)
{
    const state *self = argument;
    putchar('\n');
    for (int i = 0; i < STEPS; i++)
        AC_TRY(ac_function_run(self->steps[i]));
    return self->output ? ac_image_save(self->output, NULL, self->images[STEPS]) : AC_OK;
}

static void teardown(void *argument)
{
    state *self = argument;
    for (int i = 0; i < STEPS; i++)
        ac_function_destroy(self->steps[i]);
    for (int i = 0; i <= STEPS; i++)
        ac_tensor_destroy(self->images[i]);
}

int main(int argc, char **argv)
{
    state self = {0};
    const ac_option options[] = {
        {"image", "FILE", "a photo; noise by default", .text = &self.input},
        {"output", "FILE", "where to save the result", .text = &self.output},
        {0},
    };
    example program = {"Times OpenCL functions by the device's events.",
                       options,
                       &self,
                       configure,
                       setup,
                       run,
                       teardown};
    return example_main(argc, argv, &program);
}
