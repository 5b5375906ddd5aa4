/* How the tool and the examples turn a photo into a model's input. */
#pragma once

#include <arm_compute/functions/preprocess.h>
#include <arm_compute/graph/graph.h>

/* Sets the size, the layout and the type that an input takes, and the order if it is grey. A size
 * that is free, and still 1, is left as it is. Call it after the mean and the deviation are set.
 * Fails unless the input is one image. */
ac_status ac_fit_image_input(const ac_graph *graph, const ac_tensor *input,
                             ac_preprocess_params *params);

/* An option's `take`, for a mean or a deviation: one number for all channels, or three. */
ac_status ac_take_triple(void *values, const char *text);

/* The same for a pixel_range, and its help. */
ac_status ac_take_pixel_range(void *range, const char *text);
#define AC_PIXEL_RANGE_HELP                                                                        \
    "what pixels run to; by default 1 if mean and std are fractions, else 255"
