#include "ops/tensor/resize/exact_position.h"

#include <math.h>

/* The first convergent of its continued fraction that rounds to the same float: 3/5 for 0.6f. */
static double intended_fraction(float value)
{
    enum { MOST_TERMS = 40 }; /* by when even the golden ratio has long converged */
    double rest = fabsf(value), numerators[] = {0, 1}, denominators[] = {1, 0};
    for (int i = 0; i < MOST_TERMS && isfinite(rest); i++) {
        double term = floor(rest);
        numerators[i % 2] += term * numerators[1 - i % 2];
        denominators[i % 2] += term * denominators[1 - i % 2];
        double fraction = copysign(numerators[i % 2] / denominators[i % 2], value);
        if ((float)fraction == value)
            return fraction;
        rest = 1 / (rest - term);
    }
    return value;
}

ac_exact_axis ac_exact_axis_of(const ac_resize_params *params, const ac_resize_table *table,
                               int axis)
{
    double ratio = (double)table->outputs / table->inputs;
    float scale = params->scale[axis];
    return (ac_exact_axis){
        .coordinates = params->coordinates,
        .in = table->inputs,
        .out = table->outputs,
        .scale = scale > 0 && scale != (float)ratio ? intended_fraction(scale) : ratio,
        .start = intended_fraction(params->region[axis]),
        .end = intended_fraction(params->region[2 + axis]),
    };
}

static double rounded_position(const ac_exact_axis *axis, double x)
{
    double last = axis->in - 1, steps = axis->out - 1;
    switch (axis->coordinates) {
    case AC_RESIZE_HALF_PIXEL: break;
    case AC_RESIZE_HALF_PIXEL_SYMMETRIC: return last / 2 + (x - steps / 2) / axis->scale;
    case AC_RESIZE_PYTORCH_HALF_PIXEL: return steps > 0 ? (x + 0.5) / axis->scale - 0.5 : 0;
    case AC_RESIZE_ALIGN_CORNERS: return steps > 0 ? x * last / steps : 0;
    case AC_RESIZE_ASYMMETRIC: return x / axis->scale;
    case AC_RESIZE_TF_HALF_PIXEL_FOR_NN: return (x + 0.5) / axis->scale;
    case AC_RESIZE_TF_CROP_AND_RESIZE:
        return last * (axis->start + (axis->end - axis->start) * (steps > 0 ? x / steps : 0.5));
    }
    return (x + 0.5) / axis->scale - 0.5;
}

/* The errors of doubles are far smaller than the distance between fractions of such terms. */
double ac_exact_position(const ac_exact_axis *axis, int x)
{
    double position = rounded_position(axis, x), half = nearbyint(2 * position) / 2;
    return fabs(position - half) <= axis->in * 0x1p-49 ? half : position;
}
