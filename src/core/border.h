#pragma once

#include <arm_compute/core/types.h>

enum { AC_OUTSIDE = -1 };

/* The index within `size` that stands for any index, or AC_OUTSIDE for the constant. An undefined
 * border replicates. */
static inline int64_t ac_border_index(ac_border border, int64_t index, int64_t size)
{
    if (index >= 0 && index < size)
        return index;
    if (border == AC_BORDER_CONSTANT)
        return AC_OUTSIDE;
    if (border != AC_BORDER_REFLECT || size == 1)
        return index < 0 ? 0 : size - 1;
    int64_t period = 2 * (size - 1), folded = (index < 0 ? -index : index) % period;
    return folded < size ? folded : period - folded;
}
