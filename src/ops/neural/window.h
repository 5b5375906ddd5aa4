/* The geometry of a window that slides over a rank-4 tensor. Pairs are y, then x. */
#pragma once

#include "ops/rules.h"

typedef struct ac_nhwc {
    int64_t batch, size[2], channels;
} ac_nhwc;

/* The sizes of a rank-4 info in either layout, and the reverse. */
ac_nhwc ac_nhwc_of(const ac_tensor_info *info);
ac_tensor_info ac_info_from_nhwc(const ac_tensor_info *like, ac_nhwc sizes);

typedef struct ac_window {
    int64_t size[2], stride[2], dilation[2];
    int64_t before[2], after[2]; /* the padding */
} ac_window;

/* From parameters, in which a stride or a dilation of 0 means 1. */
ac_window ac_window_of(const int64_t *size, const int *stride, const int *dilation,
                       ac_padding padding);

/* The pixels from the first tap to the last. */
static inline int64_t ac_window_reach(const ac_window *window, int axis)
{
    return (window->size[axis] - 1) * window->dilation[axis] + 1;
}

/* The output's height and width, or an error if the window does not fit the padded input. */
ac_status ac_window_positions(const ac_window *window, const int64_t *input, bool round_up,
                              int64_t *output);

/* Where the window starts for an output position, and its taps that fall within `size`. */
typedef struct ac_taps {
    int64_t origin, first, end;
} ac_taps;

static inline ac_taps ac_window_taps(const ac_window *window, int axis, int64_t position,
                                     int64_t size)
{
    int64_t step = window->dilation[axis];
    ac_taps taps = {position * window->stride[axis] - window->before[axis], 0, window->size[axis]};
    if (taps.origin < 0)
        taps.first = ac_min(ac_divide_up(-taps.origin, step), taps.end);
    if (taps.origin + (taps.end - 1) * step >= size)
        taps.end = ac_max(ac_divide_up(size - taps.origin, step), taps.first);
    return taps;
}
