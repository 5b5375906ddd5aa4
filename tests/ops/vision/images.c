#include "ops/vision/images.h"

#include <arm_compute/utils/npy.h>

#include <stdlib.h>
#include <string.h>

array *sweep_image(sweep *s, int channels)
{
    int height = s->number == 0 ? 1 : sweep_int(s, 1, s->small ? 9 : 20);
    int width = sweep_one_in(s, 6) ? sweep_int(s, 1, 4) : sweep_length(s);
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, height, width);
    if (channels > 1 && sweep_one_in(s, 2)) {
        static const ac_format formats[] = {AC_FORMAT_UV88, AC_FORMAT_RGB888, AC_FORMAT_RGBA8888};
        info = ac_image_info(formats[sweep_int(s, 2, channels) - 2], height, width);
    }
    return sweep_input(s, info);
}

ac_tensor *reference_tensor(ac_context *context, const char *name)
{
    ac_tensor *tensor;
    CHECK_OK(ac_npy_load(context, test_data_path(test_format("reference/vision/%s", name)), NULL,
                         &tensor));
    return test_keep(tensor);
}

void check_reference(ac_tensor *actual, const char *name, double tolerance)
{
    array got = array_from_tensor(actual);
    array expected = array_from_tensor(reference_tensor(ac_tensor_context(actual), name));
    if (got.info.channels > 1) {
        got.info.shape[got.info.rank++] = got.info.channels;
        got.info.channels = 1;
    }
    array_check(&got, &expected, tolerance);
}

double case_number(const char *parameters, const char *key)
{
    const char *found = strstr(test_format(";%s", parameters), test_format(";%s=", key));
    return found ? strtod(strchr(found, '=') + 1, NULL) : 0;
}

ac_border case_border(const char *parameters)
{
    for (ac_border border = 0; border <= AC_BORDER_UNDEFINED; border++)
        if (strstr(parameters, test_format("border=%s", ac_border_name(border))))
            return border;
    return AC_BORDER_REPLICATE;
}
