/* The smallest use of the library. With WITHOUT_LIBRARY it is the baseline of its size. */
#include <arm_compute/arm_compute.h>

int main(void)
{
#ifndef WITHOUT_LIBRARY
    uint8_t pixels[5][5] = {[2][2] = 255}, blurred[5][5];
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 5, 5);
    ac_context *context = NULL;
    ac_tensor *src = NULL, *dst = NULL;
    ac_function *gaussian = NULL;
    bool failed = ac_context_create_cpu(NULL, &context) ||
                  ac_tensor_wrap(context, &info, pixels, sizeof pixels, &src) ||
                  ac_tensor_wrap(context, &info, blurred, sizeof blurred, &dst) ||
                  ac_gaussian5x5_configure(src, dst, NULL, &gaussian) || ac_function_run(gaussian);
    ac_function_destroy(gaussian);
    ac_tensor_destroy(dst);
    ac_tensor_destroy(src);
    ac_context_destroy(context);
    return failed || blurred[2][2] != 255 * 36 / 256;
#endif
}
