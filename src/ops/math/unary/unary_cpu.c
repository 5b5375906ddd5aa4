#include "ops/math/unary/unary.h"

/* For U32 and the 64-bit types. The params are the call. */
static void wide_integers(void *dst, const void *const *sources, size_t count, const void *params)
{
    const ac_call *call = params;
    ac_unary_kind operation = ((const ac_elementwise_unary_params *)call->params)->kind;
    bool is_signed = call->inputs[0].info.type == AC_TYPE_S64;
    for (size_t i = 0; i < count; i++) {
        uint64_t x = ((const uint64_t *)sources[0])[i];
        bool is_negative = is_signed && (int64_t)x < 0;
        if (operation == AC_UNARY_SIGN)
            ((uint64_t *)dst)[i] = is_negative ? UINT64_MAX : x != 0;
        else
            ((uint64_t *)dst)[i] = operation == AC_UNARY_NEG || is_negative ? -x : x;
    }
}

static const char *plan(ac_call *call)
{
    ac_data_type type = call->inputs[0].info.type;
    call->code = ac_is_float(type) || ac_fits_s32(type) ? NULL : AC_SCALAR_CODE;
    return NULL;
}

static ac_status run(const ac_call *call)
{
    ac_unary_kind operation = ((const ac_elementwise_unary_params *)call->params)->kind;
    const ac_unary_kernels *kernels = AC_KERNEL(call, ac_unary_table);
    ac_data_type type = call->inputs[0].info.type;
    ac_elementwise work = {.dst = &call->outputs[0], .sources = {&call->inputs[0]}};
    if (ac_is_float(type)) {
        work.kernel = kernels->f32[operation];
        work.cost = operation >= AC_UNARY_RECIPROCAL ? 16 : 0;
        type = AC_TYPE_F32;
    } else if (ac_fits_s32(type)) {
        work.kernel = kernels->s32[operation];
        type = AC_TYPE_S32;
    } else {
        work.kernel = wide_integers;
        work.params = call;
        type = type == AC_TYPE_U32 ? AC_TYPE_U64 : type;
    }
    work.source_types[0] = type;
    work.result_type = operation >= AC_UNARY_IS_NAN ? AC_TYPE_S32 : type;
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_unary_cpu = {
    .name = "elementwise",
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .plan = plan,
    .run = run,
};
