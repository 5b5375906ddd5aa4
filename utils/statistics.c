#include "statistics.h"

#include <math.h>
#include <stdlib.h>

ac_status ac_take_triple(void *values, const char *text)
{
    float *numbers = values;
    const char *rest = text;
    for (int i = 0; i < 3; i++) {
        char *end;
        numbers[i] = strtof(rest, &end);
        if (end == rest || !isfinite(numbers[i]))
            break;
        if (!*end && i == 0)
            numbers[1] = numbers[2] = numbers[0];
        if (!*end && i != 1)
            return AC_OK;
        rest = end + (*end == ',');
    }
    return ac_fail(AC_ERROR_INVALID, "'%s' is not one number, or three", text);
}

void ac_scale_fractions(ac_preprocess_params *params)
{
    const float *std = params->deviation;
    bool are_fractions = std[0] > 0 && fmaxf(fmaxf(std[0], std[1]), std[2]) < 1;
    for (int i = 0; are_fractions && i < 3; i++) {
        params->mean[i] *= 255;
        params->deviation[i] *= 255;
    }
}
