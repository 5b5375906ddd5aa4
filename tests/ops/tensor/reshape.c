#include "harness/sweep.h"

#include <string.h>

/* Joins runs of neighbouring factors into axes. */
static ac_list join_some(sweep *s, ac_list factors)
{
    ac_list shape = AC_LIST(factors.values[0]);
    for (int i = 1; i < factors.count; i++) {
        if (sweep_one_in(s, 2))
            shape.values[shape.count - 1] *= factors.values[i];
        else
            shape.values[shape.count++] = factors.values[i];
    }
    return shape;
}

SWEEP(reshape, 131, ac_reshape_configure(in[0], out[0], params, function))
{
    static const ac_data_type types[] = {AC_TYPE_U8, AC_TYPE_S16, AC_TYPE_F32, AC_TYPE_S64};
    ac_list factors = sweep_shape(s, sweep_int(s, 1, 6));
    ac_tensor_info info = ac_array_info(types[s->number % COUNT(types)], join_some(s, factors));
    info.channels = sweep_one_in(s, 4) ? 3 : 1;
    array *src = sweep_input(s, info);

    ac_reshape_params *params = sweep_params(s, sizeof *params);
    params->shape = join_some(s, factors);
    info.rank = params->shape.count;
    memcpy(info.shape, params->shape.values, sizeof info.shape);
    if (sweep_one_in(s, 2))
        params->shape.values[sweep_int(s, 0, info.rank - 1)] = -1;
    memcpy(sweep_output(s, info)->values, src->values, ac_tensor_info_dense_size(&info));
}

TEST(reshape_is_a_view_unless_strides_forbid_it)
{
    ac_context *context = test_context();
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(2, 3, 4));
    info.padding.right = 1;
    ac_tensor *src = test_tensor(context, info, NULL);
    ac_function **rows = test_function(), **flat = test_function();
    CHECK_OK(ac_reshape_configure(src, test_empty_tensor(context),
                                  &(ac_reshape_params){AC_LIST(6, 2, 2)}, rows));
    CHECK_TEXT(ac_function_implementation(*rows), "view");
    CHECK_OK(ac_reshape_configure(src, test_empty_tensor(context),
                                  &(ac_reshape_params){AC_LIST(-1)}, flat));
    CHECK(strncmp(ac_function_implementation(*flat), "copy:", 5) == 0);
    CHECK_ERROR(ac_reshape_configure(src, test_empty_tensor(context),
                                     &(ac_reshape_params){AC_LIST(5, -1)}, NULL),
                AC_ERROR_INVALID, "F32 [2,3,4] cannot become [5,-1]");
}
