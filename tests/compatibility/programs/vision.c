/* A user's program of release 0.1: functions on wrapped memory, by type and by name, and dumps. */
#include <arm_compute/arm_compute.h>

static ac_status print(ac_tensor *tensor)
{
    void *values;
    AC_TRY(ac_tensor_map(tensor, AC_ACCESS_READ, &values));
    ac_print_values(ac_to_stream(stdout), ac_tensor_get_info(tensor), values);
    putchar('\n');
    return ac_tensor_unmap(tensor);
}

static ac_status work(ac_context *context)
{
    uint8_t frame[3][8] = {{0}, {0, 160}}, next[3][8] = {{0}, {0, 0, 80}};
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 3, 4);
    info.strides[0] = sizeof frame[0];
    ac_tensor *src, *blurred, *mask;
    AC_TRY(ac_tensor_wrap(context, &info, frame, sizeof frame, &src));
    AC_TRY(ac_tensor_create(context, NULL, &blurred));
    AC_TRY(ac_tensor_create(context, NULL, &mask));

    ac_function *blur, *threshold;
    ac_filter_params zeros = {.border = AC_BORDER_CONSTANT};
    AC_TRY(ac_gaussian3x3_configure(src, blurred, &zeros, &blur));
    AC_TRY(ac_configure_by_name("threshold", &blurred, 1, &mask, 1,
                                "kind=range threshold=10 upper=20 true_value=1", &threshold));
    AC_TRY(ac_function_run(blur));
    AC_TRY(print(blurred));
    AC_TRY(ac_tensor_rebind(src, next, sizeof next));
    AC_TRY(ac_function_run(blur));
    AC_TRY(ac_function_run(threshold));
    AC_TRY(print(mask));
    printf("%d\n", ac_gaussian3x3_configure(src, NULL, NULL, NULL));

    ac_pyramid_info pyramid = {.levels = 2, .base = ac_image_info(AC_FORMAT_U8, 480, 640)};
    ac_tensor_info_auto_padding(&pyramid.base);
    ac_print_pyramid_dump(ac_to_stream(stdout), &pyramid);

    ac_function_destroy(threshold);
    ac_function_destroy(blur);
    ac_tensor_destroy(mask);
    ac_tensor_destroy(blurred);
    ac_tensor_destroy(src);
    return AC_OK;
}

int main(void)
{
    ac_context *context = NULL;
    ac_status status = ac_context_create_cpu(&(ac_context_options){.threads = 2}, &context);
    if (status != AC_OK || (status = work(context)) != AC_OK)
        puts(ac_error_message());
    ac_context_destroy(context);
    return status;
}
