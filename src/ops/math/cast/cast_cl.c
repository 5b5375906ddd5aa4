#include "backends/opencl/elementwise.h"
#include "ops/math/cast/cast.h"

extern const ac_cl_source ac_cl_cast, ac_cl_cast_any;

static ac_status run(const ac_call *call)
{
    ac_conversion conversion = ac_cast_conversion(call);
    unsigned pair = 1u << conversion.from | 1u << conversion.to;
    bool is_usual = pair == (AC_TYPES(U8) | AC_TYPES(F32)) ||
                    pair == (AC_TYPES(U8) | AC_TYPES(S16)) ||
                    pair == (AC_TYPES(F16) | AC_TYPES(F32));
    ac_cl_elementwise_work work = {
        .source = is_usual ? &ac_cl_cast : &ac_cl_cast_any,
        .kernel = "cast",
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0]},
        .ints = {conversion.saturate, conversion.round, conversion.left_shift,
                 conversion.right_shift},
        .any_types = !is_usual,
    };
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_cast_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .plan = ac_cl_decline_f64,
    .run = run,
};
