/* --mean and --std, as the tool and the examples take them. */
#pragma once

#include <arm_compute/functions/preprocess.h>

/* An option's `take`, for three floats. One number stands for all. */
ac_status ac_take_triple(void *values, const char *text);

/* Deviations below 1 are of values from 0 to 1, and so are their means; this makes them pixels. */
void ac_scale_fractions(ac_preprocess_params *params);
