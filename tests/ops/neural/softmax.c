#include "harness/sweep.h"

#include <math.h>

static void expect_softmax(sweep *s, bool logarithm)
{
    ac_softmax_params *params = sweep_params(s, sizeof *params);
    ac_list shape = sweep_shape(s, sweep_int(s, 1, 4));
    if (s->number % 4 == 1) /* many short rows */
        shape = AC_LIST(sweep_int(s, 16, 50), s->number / 3 + 1);
    int axis = shape.count - 1;
    if (sweep_one_in(s, 2)) {
        axis = sweep_int(s, 0, axis);
        params->axis = AC_LIST(sweep_one_in(s, 2) ? axis : axis - shape.count);
    }
    params->beta = sweep_one_in(s, 2) ? 0 : 0.5f;
    int64_t length = shape.values[axis], inner = 1;
    while (++axis < shape.count)
        inner *= shape.values[axis];

    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, shape));
    double centre = 200 * sweep_int(s, -1, 1), beta = params->beta != 0 ? params->beta : 1;
    sweep_fill(s, src, centre - 8, centre + 8);
    array *dst = sweep_output(s, src->info);
    for (int64_t line = 0; line < dst->count / length; line++) {
        int64_t first = line / inner * length * inner + line % inner;
        double sum = 0;
        for (int64_t i = first; i < first + length * inner; i += inner)
            sum += exp(beta * array_get(src, i));
        for (int64_t i = first; i < first + length * inner; i += inner) {
            double share = exp(beta * array_get(src, i)) / sum;
            array_set(dst, i, logarithm ? log(share) : share);
        }
    }
    s->tolerance = 2e-6;
    s->in_place = true;
    s->implementation = "reduction";
}

SWEEP(softmax, 131, ac_softmax_configure(in[0], out[0], params, function))
{
    expect_softmax(s, false);
}

SWEEP(log_softmax, 64, ac_log_softmax_configure(in[0], out[0], params, function))
{
    expect_softmax(s, true);
}
