#include "backends/opencl/copy.h"
#include "ops/vision/pyramid/pyramid.h"

extern const ac_cl_source ac_cl_pyramid;

static ac_status reduce(const ac_call *call, int level, const ac_operand *dst,
                        const ac_operand *src)
{
    (void)level;
    const ac_pyramid_params *params = call->params;
    const int64_t *shape = dst->info.shape;
    bool is_half =
        shape[0] == (src->info.shape[0] + 1) / 2 && shape[1] == (src->info.shape[1] + 1) / 2;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_pyramid, is_half ? "halve" : "reduce");
    launch.item_work = 256;
    ac_cl_image(&launch, dst);
    ac_cl_image(&launch, src);
    ac_cl_int(&launch, params->border);
    ac_cl_int(&launch, params->border_value);
    return ac_cl_run(&launch, ac_divide_up(shape[1], is_half ? 4 : 1), shape[0], 1);
}

static ac_status combine(const ac_call *call, const ac_operand *dst, const ac_operand *src,
                         const ac_operand *coarse)
{
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_pyramid, "combine");
    ac_cl_image(&launch, dst);
    ac_cl_image(&launch, src);
    ac_cl_image(&launch, coarse);
    return ac_cl_run(&launch, dst->info.shape[1], dst->info.shape[0], 1);
}

static ac_status run(const ac_call *call)
{
    return ac_pyramid_run(call, &(ac_pyramid_target){ac_cl_copy, reduce, combine});
}

const ac_implementation ac_pyramid_cl = {
    .name = "pixels",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .plan = ac_pyramid_plan,
    .run = run,
};
