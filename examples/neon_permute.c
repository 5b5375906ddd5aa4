/* Reorders a photo's axes from interleaved to planar: as a view, which moves nothing, and as a
 * copy. */
#include "utils/harness/pipeline.h"

static void print_strides(const char *name, const ac_tensor *tensor)
{
    const ac_tensor_info *info = ac_tensor_get_info(tensor);
    printf("%s : ", name);
    ac_print_list(ac_to_stream(stdout), ac_tensor_info_shape(info));
    printf(" with strides %zu, %zu and %zu\n", info->strides[0], info->strides[1],
           info->strides[2]);
}

static ac_status permute(pipeline *steps, ac_tensor *photo)
{
    ac_tensor *pixels;
    AC_TRY(ac_tensor_view_channels_as_axis(photo, &pixels));
    pipeline_keep(steps, pixels);
    int64_t height = ac_tensor_get_info(pixels)->shape[0];
    int64_t width = ac_tensor_get_info(pixels)->shape[1];
    ac_permute_params to_planar = {AC_LIST(2, 0, 1)};

    /* A result without an info becomes a view; one with its own gets the values. */
    ac_tensor *view = pipeline_tensor(steps), *copy;
    ac_tensor_info dense = ac_array_info(AC_TYPE_U8, AC_LIST(3, height, width));
    AC_TRY(pipeline_create(steps, &dense, &copy));
    AC_TRY(ac_permute_configure(pixels, view, &to_planar, pipeline_step(steps)));
    AC_TRY(ac_permute_configure(pixels, copy, &to_planar, pipeline_step(steps)));
    print_strides("Photo", pixels);
    print_strides("View", view);
    print_strides("Copy", copy);

    ac_tensor *stacked = pipeline_tensor(steps);
    ac_reshape_params tall = {AC_LIST(3 * height, width)};
    AC_TRY(ac_reshape_configure(copy, stacked, &tall, pipeline_step(steps)));
    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, stacked);
}

int main(int argc, char **argv)
{
    pipeline_example program = {"Stacks a photo's red, green and blue planes.", .work = permute};
    return pipeline_main(argc, argv, &program);
}
