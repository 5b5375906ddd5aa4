/* The inner kernels keep their padding among the packed weights, so a zero point that changes goes
 * around a copy of src. */
#include "backends/opencl/elementwise.h"
#include "ops/neural/hybrid/hybrid_convolution.h"

extern const ac_cl_source ac_cl_hybrid_convolution;

static const char *plan(ac_call *call)
{
    return ac_hybrid_convolution_plan(call, call->inputs[AC_HYBRID_SRC_ZERO_POINT].present);
}

static ac_status copy_with_padding(const ac_call *call)
{
    const ac_hybrid_convolution *self = call->state;
    const ac_operand *src = &call->inputs[AC_SRC];
    ac_padding sides = ((const ac_hybrid_convolution_params *)call->params)->padding;
    ac_operand padded = ac_operand_at(self->padded, call->scratch, self->padded_offset);
    ac_operand zero_points = padded, inside = padded;
    zero_points.at = call->inputs[AC_HYBRID_SRC_ZERO_POINT].at;
    for (int axis = 0; axis < 4; axis++) {
        zero_points.info.strides[axis] = 0;
        inside.info.shape[axis] = src->info.shape[axis];
    }
    inside.at = ac_address_plus(padded.at, (ptrdiff_t)(sides.top * padded.info.strides[1] +
                                                       sides.left * padded.info.strides[2]));
    AC_TRY(call->context->backend->copy(call, &padded, &zero_points));
    return call->context->backend->copy(call, &inside, src);
}

static ac_status run_part(const ac_call *call, ac_hybrid_part part)
{
    const ac_hybrid_convolution *self = call->state;
    ac_hybrid_operands operands;
    return ac_inner_run(call, &self->parts[part], ac_hybrid_request(call, part, &operands));
}

static ac_status run(const ac_call *call)
{
    const ac_hybrid_convolution *self = call->state;
    const ac_hybrid_convolution_params *params = call->params;
    const ac_operand *dst = &call->outputs[0];
    bool has_windows = call->inputs[AC_HYBRID_ZERO_POINTS].present;
    if (self->padded.type)
        AC_TRY(copy_with_padding(call));
    if (has_windows)
        AC_TRY(run_part(call, AC_WINDOW_SUMS));
    AC_TRY(run_part(call, AC_PRODUCT_SUMS));

    static const int vectors[] = {AC_HYBRID_OFFSETS, AC_HYBRID_SCALES, AC_HYBRID_BIAS,
                                  AC_HYBRID_SRC_SCALE, AC_HYBRID_SRC_ZERO_POINT};
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_hybrid_convolution, "finish_sums");
    ac_cl_image(&launch, dst);
    ac_cl_image(&launch, &call->inputs[AC_HYBRID_RESIDUAL]);
    ac_cl_buffer(&launch, call->packed);
    ac_cl_buffer(&launch, has_windows
                              ? ac_address_plus(call->scratch, (ptrdiff_t)self->windows_offset)
                              : (ac_address){0});
    for (int i = 0; i < AC_COUNT(vectors); i++)
        ac_cl_buffer(&launch, call->inputs[vectors[i]].at);
    ac_cl_int(&launch, call->inputs[AC_SRC].info.type == AC_TYPE_S8 ? 128 : 0);
    ac_cl_int(&launch, ac_or_one(params->groups));
    ac_cl_fuse(&launch, params->activation);
    return ac_cl_run(&launch, ac_divide_up(dst->info.shape[3], 4), ac_info_extent(&dst->info, 0, 3),
                     1);
}

const ac_implementation ac_hybrid_convolution_cl = {
    AC_HYBRID_CONVOLUTION_IMPLEMENTATION,
    .name = "int8_sums",
    .target = AC_TARGET_OPENCL,
    .plan = plan,
    .run = run,
};
