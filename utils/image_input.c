#include "image_input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Unless it is told otherwise, a quantised input stores the plain pixels, less 128 if it is signed.
 */
static void keep_pixels(const ac_tensor_info *info, ac_preprocess_params *params)
{
    bool is_signed = info->type == AC_TYPE_QASYMM8_SIGNED;
    bool is_told = params->pixel_range != 0;
    for (int i = 0; i < 3; i++)
        is_told |= params->mean[i] != 0 || params->deviation[i] != 0;
    if (is_told || (!is_signed && info->type != AC_TYPE_QASYMM8))
        return;
    params->pixel_range = UINT8_MAX;
    for (int i = 0; i < 3; i++) {
        params->mean[i] = (float)(info->quantization.zero_point + 128 * is_signed);
        params->deviation[i] = 1 / info->quantization.scale;
    }
}

ac_status ac_fit_image_input(const ac_graph *graph, const ac_tensor *input,
                             ac_preprocess_params *params)
{
    const ac_tensor_info *info = ac_tensor_get_info(input);
    ac_list allowed = ac_graph_input_constraint(graph, input);
    bool can_be_planar = allowed.values[1] == 1 || allowed.values[1] == 3;
    bool can_be_interleaved = allowed.values[3] == 1 || allowed.values[3] == 3;
    bool is_planar = can_be_planar && (!can_be_interleaved || info->layout == AC_LAYOUT_NCHW);
    if (allowed.count != 4 || info->shape[0] != 1 || !(can_be_planar || can_be_interleaved))
        return ac_fail(AC_ERROR_INVALID, "'%s' is not one image of 1 or 3 channels",
                       ac_graph_tensor_name(graph, input));

    int *sizes[] = {&params->height, &params->width};
    for (int i = 0, axis = is_planar ? 2 : 1; i < 2; i++, axis++)
        if (allowed.values[axis] >= 0 || info->shape[axis] != 1)
            *sizes[i] = (int)info->shape[axis];
    params->type = info->type;
    params->layout = is_planar ? AC_LAYOUT_NCHW : AC_LAYOUT_NHWC;
    if (allowed.values[is_planar ? 1 : 3] == 1)
        params->order = AC_ORDER_GRAY;
    keep_pixels(info, params);
    return AC_OK;
}

ac_status ac_take_triple(void *values, const char *text)
{
    float *numbers = values;
    const char *rest = text;
    for (int i = 0; i < 3; i++) {
        char *end;
        numbers[i] = strtof(rest, &end);
        if (end == rest || !isfinite(numbers[i]))
            break;
        if (i > 0 && numbers[i] == 0)
            numbers[i] = -0.0f; /* preprocess would take +0 to be left out */
        if (!*end && i == 0)
            numbers[1] = numbers[2] = 0;
        if (!*end && i != 1)
            return AC_OK;
        rest = end + (*end == ',');
    }
    return ac_fail(AC_ERROR_INVALID, "'%s' is not one number, or three", text);
}

ac_status ac_take_pixel_range(void *range, const char *text)
{
    if (strcmp(text, "1") != 0 && strcmp(text, "255") != 0)
        return ac_fail(AC_ERROR_INVALID, "'%s' is not 1 or 255", text);
    *(int *)range = strcmp(text, "1") == 0 ? 1 : UINT8_MAX;
    return AC_OK;
}
