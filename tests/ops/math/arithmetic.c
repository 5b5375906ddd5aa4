#include "ops/activations.h"

/* Drops outer axes, and shrinks others to 1. */
static ac_list broadcasting_to(sweep *s, ac_list shape)
{
    ac_list smaller = {.count = sweep_one_in(s, 2) ? shape.count : sweep_int(s, 0, shape.count)};
    for (int axis = 0; axis < smaller.count; axis++)
        smaller.values[axis] =
            sweep_one_in(s, 3) ? 1 : shape.values[axis + shape.count - smaller.count];
    return smaller;
}

SWEEP(addition, 200, ac_arithmetic_addition_configure(in[0], in[1], out[0], params, function))
{
    ac_arithmetic_params *params = sweep_params(s, sizeof *params);
    params->activation = sweep_activation(s);
    ac_list shape = sweep_shape(s, sweep_int(s, 0, 6));
    if (shape.count && sweep_one_in(s, 8))
        shape.values[shape.count - 1] *= 11;
    ac_list other = sweep_one_in(s, 4) ? shape : broadcasting_to(s, shape);
    bool swapped = sweep_one_in(s, 3);
    array *a = sweep_input(s, ac_array_info(AC_TYPE_F32, swapped ? other : shape));
    array *b = sweep_input(s, ac_array_info(AC_TYPE_F32, swapped ? shape : other));
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F32, shape));
    for (int64_t i = 0; i < dst->count; i++) {
        double sum =
            array_get(a, array_broadcast(a, dst, i)) + array_get(b, array_broadcast(b, dst, i));
        array_set(dst, i, activate(params->activation, sum));
    }
    s->tolerance = 1e-6;
    s->in_place = true;
    s->implementation = "elementwise";
}

TEST(addition_names_shapes_that_do_not_broadcast)
{
    ac_context *context = test_context();
    ac_tensor *a = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2, 3)), NULL);
    ac_tensor *b = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2)), NULL);
    CHECK_ERROR(ac_arithmetic_addition_configure(a, b, test_empty_tensor(context), NULL, NULL),
                AC_ERROR_INVALID, "arithmetic_addition: F32 [2,3] and F32 [2] do not broadcast");
}
