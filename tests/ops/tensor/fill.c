#include "ops/tensor/positions.h"

static const ac_data_type types[] = {AC_TYPE_F32, AC_TYPE_U8, AC_TYPE_F16, AC_TYPE_S32,
                                     AC_TYPE_F64};

SWEEP(fill, 60, ac_fill_configure(out[0], params, function))
{
    ac_fill_params *params = sweep_params(s, sizeof *params);
    ac_fill_params full = {sweep_real(s, -20, 300), any_shape(s, s->number % 4),
                           types[s->number % COUNT(types)]};
    s->needs_output_infos = sweep_one_in(s, 2);
    *params = s->needs_output_infos ? (ac_fill_params){.value = full.value} : full;
    array *dst = sweep_output(s, ac_array_info(full.type, full.shape));
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i, full.value);
}

SWEEP(range, 20, ac_range_configure(out[0], params, function))
{
    ac_range_params *params = sweep_params(s, sizeof *params);
    params->type = types[s->number % COUNT(types)];
    params->start = (float)sweep_int(s, -9, 50);
    params->step = sweep_one_in(s, 2) ? 1.5f : -2;
    int length = sweep_length(s) - 1;
    params->end = params->start + ((float)length - 0.5f * (float)sweep_int(s, 0, 1)) * params->step;
    array *dst = sweep_output(s, ac_array_info(params->type, AC_LIST(length)));
    for (int i = 0; i < length; i++)
        array_set(dst, i, params->start + (float)i * params->step);
}

TEST(an_endless_range_is_refused)
{
    CHECK_ERROR(ac_range_configure(some_output(), &(ac_range_params){.end = 1e30f}, NULL),
                AC_ERROR_INVALID, "from 0 to 1e+30 in steps of 1 is too long");
}
