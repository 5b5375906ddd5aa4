/* How the tool and the examples turn a photo into a model's input. */
#pragma once

#include <arm_compute/functions/preprocess.h>
#include <arm_compute/graph/graph.h>

/* Sets the size, the layout and the type that an input takes, and the order if it is grey. A size
 * that is free, and still 1, is left as it is. Call it after the mean and the deviation are set.
 * Fails unless the input is one image. */
ac_status ac_fit_image_input(const ac_graph *graph, const ac_tensor *input,
                             ac_preprocess_params *params);

/* An option's `take`, for three floats. One number stands for all. */
ac_status ac_take_triple(void *values, const char *text);

/* Deviations below 1 are of values from 0 to 1, and so are their means; this makes them pixels. */
void ac_scale_fractions(ac_preprocess_params *params);
