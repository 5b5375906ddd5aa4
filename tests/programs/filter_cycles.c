/* Marks each of six filters on a 640x480 image as a region for scripts/armcycles. */
#include <arm_compute/arm_compute.h>

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FILTERS = 6, TENSORS = 4, REGION_MARK = 0xC0DE };

static ac_status run_filters(ac_context *context, ac_tensor **images, ac_function **filters)
{
    for (int i = 0; i < TENSORS; i++) {
        ac_tensor_info info = ac_image_info(i < 2 ? AC_FORMAT_U8 : AC_FORMAT_S16, 480, 640);
        AC_TRY(ac_tensor_create(context, &info, &images[i]));
    }
    AC_TRY(ac_gaussian3x3_configure(images[0], images[1], NULL, &filters[0]));
    AC_TRY(ac_gaussian5x5_configure(images[0], images[1], NULL, &filters[1]));
    AC_TRY(ac_box3x3_configure(images[0], images[1], NULL, &filters[2]));
    AC_TRY(ac_median3x3_configure(images[0], images[1], NULL, &filters[3]));
    AC_TRY(ac_dilate_configure(images[0], images[1], NULL, &filters[4]));
    AC_TRY(ac_sobel3x3_configure(images[0], images[2], images[3], NULL, &filters[5]));
    for (int i = 0; i < FILTERS; i++) {
        AC_TRY(ac_function_prepare(filters[i]));
        syscall(SYS_getpid, REGION_MARK, 1);
        AC_TRY(ac_function_run(filters[i]));
        syscall(SYS_getpid, REGION_MARK, 0);
    }
    return AC_OK;
}

int main(void)
{
    ac_context *context = NULL;
    ac_tensor *images[TENSORS] = {0};
    ac_function *filters[FILTERS] = {0};
    ac_status status = ac_context_create_cpu(&(ac_context_options){.threads = 1}, &context);
    if (status == AC_OK)
        status = run_filters(context, images, filters);
    if (status != AC_OK)
        fprintf(stderr, "%s\n", ac_error_message());
    for (int i = 0; i < FILTERS; i++)
        ac_function_destroy(filters[i]);
    for (int i = 0; i < TENSORS; i++)
        ac_tensor_destroy(images[i]);
    ac_context_destroy(context);
    return status != AC_OK;
}
