/* Which pixel is nearest, and whether a position is outside the image, hang on the last bit of a
 * position that is often exactly a whole or a half. Single precision misses those to either side.
 */
#pragma once

#include "ops/tensor/resize/resize.h"

/* One axis of a resize, with the fractions that its float parameters stand for. */
typedef struct ac_exact_axis {
    ac_resize_coordinates coordinates;
    double in, out, scale, start, end;
} ac_exact_axis;

ac_exact_axis ac_exact_axis_of(const ac_resize_params *params, const ac_resize_table *table,
                               int axis);

/* Where in src output x lies. It is exact where that is a whole or a half. */
double ac_exact_position(const ac_exact_axis *axis, int x);
