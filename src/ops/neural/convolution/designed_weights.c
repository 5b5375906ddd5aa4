/* Tells weights that someone designed from trained ones. A mask's counting kernel, a box blur or a
 * Sobel filter gives sums that are exactly 0 or exactly whole, and their users rely on that. */
#include "ops/neural/convolution/convolution.h"

#include <math.h>

/* Holds a 5x5 binomial filter, and leaves out trained weights that were stored in 8 bits. */
enum { MOST_STEPS = 64 };

/* The weights are [O,H,W,I], and `index` counts through one filter. */
static double magnitude_at(const ac_operand *weights, int64_t filter, int64_t index)
{
    const ac_tensor_info *info = &weights->info;
    const char *value = ac_row(weights, filter);
    for (int axis = 3; axis > 0; index /= info->shape[axis--])
        value += (size_t)(index % info->shape[axis]) * info->strides[axis];
    return fabs(ac_scalar_load(info->type, value));
}

/* Whole numbers, or a few steps of the least of them, as when a scale has been folded in. */
static bool is_designed(const ac_operand *weights, int64_t filter)
{
    int64_t count = ac_info_extent(&weights->info, 1, 4);
    double step = INFINITY;
    bool is_whole = true;
    for (int64_t i = 0; i < count; i++) {
        double magnitude = magnitude_at(weights, filter, i);
        is_whole &= magnitude == floor(magnitude);
        step = magnitude > 0 && magnitude < step ? magnitude : step;
    }
    for (int64_t i = 0; !is_whole && i < count; i++) {
        double steps = magnitude_at(weights, filter, i) / step;
        if (!(steps <= MOST_STEPS && fabs(steps - nearbyint(steps)) <= 1e-6 * steps))
            return false;
    }
    return true;
}

bool ac_convolution_revise(void *params, const ac_operand *weights)
{
    ac_convolution_params *own = params;
    if (own->method != AC_CONVOLUTION_AUTOMATIC)
        return false;
    for (int64_t filter = 0; weights->constant && filter < weights->info.shape[0]; filter++)
        if (!is_designed(weights, filter))
            return false;
    own->method = AC_CONVOLUTION_PLAIN;
    return true;
}
