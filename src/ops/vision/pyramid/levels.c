/* The walk over a pyramid's levels, which every target shares. */
#include "ops/vision/pyramid/pyramid.h"

/* A level of the Gaussian pyramid behind a Laplacian one. */
static ac_tensor_info gaussian_info(const ac_call *call, int level)
{
    return call->op->variant == AC_RECONSTRUCT
               ? ac_info_retyped(&call->inputs[level].info, AC_TYPE_S16)
               : ac_info_retyped(&call->outputs[level].info, AC_TYPE_U8);
}

/* The odd levels share the start of scratch memory, and the even ones from 2 on follow. */
static ac_operand gaussian_level(const ac_call *call, int level)
{
    ac_tensor_info first = gaussian_info(call, 1);
    return ac_operand_at(gaussian_info(call, level), call->scratch,
                         level % 2 ? 0 : ac_tensor_info_dense_size(&first));
}

const char *ac_pyramid_plan(ac_call *call)
{
    int64_t levels = ac_max(call->input_count, call->output_count);
    for (int level = 1; call->op->variant >= AC_LAPLACIAN && level < ac_min(levels, 3); level++) {
        ac_tensor_info info = gaussian_info(call, level);
        call->scratch_bytes += ac_tensor_info_dense_size(&info);
    }
    return NULL;
}

static ac_status build_gaussian(const ac_call *call, const ac_pyramid_target *target)
{
    const ac_address *from = &call->inputs[0].at, *to = &call->outputs[0].at;
    if (from->data != to->data || from->buffer != to->buffer || from->offset != to->offset ||
        call->rehearsal)
        AC_TRY(target->copy(call, &call->outputs[0], &call->inputs[0]));
    for (int level = 1; level < call->output_count; level++)
        AC_TRY(target->reduce(call, level, &call->outputs[level], &call->outputs[level - 1]));
    return AC_OK;
}

static ac_status build_laplacian(const ac_call *call, const ac_pyramid_target *target)
{
    ac_operand fine = call->inputs[0];
    for (int level = 1; level < call->output_count; level++) {
        ac_operand coarse = gaussian_level(call, level);
        AC_TRY(target->reduce(call, level, &coarse, &fine));
        AC_TRY(target->combine(call, &call->outputs[level - 1], &fine, &coarse));
        fine = coarse;
    }
    return target->combine(call, &call->outputs[call->output_count - 1], &fine, NULL);
}

static ac_status reconstruct(const ac_call *call, const ac_pyramid_target *target)
{
    int last = call->input_count - 1;
    ac_operand coarse = call->inputs[last];
    for (int level = last - 1; level > 0; level--) {
        ac_operand fine = gaussian_level(call, level);
        AC_TRY(target->combine(call, &fine, &call->inputs[level], &coarse));
        coarse = fine;
    }
    return target->combine(call, &call->outputs[0], &call->inputs[0], last ? &coarse : NULL);
}

ac_status ac_pyramid_run(const ac_call *call, const ac_pyramid_target *target)
{
    switch (call->op->variant) {
    case AC_LAPLACIAN: return build_laplacian(call, target);
    case AC_RECONSTRUCT: return reconstruct(call, target);
    default: return build_gaussian(call, target);
    }
}
