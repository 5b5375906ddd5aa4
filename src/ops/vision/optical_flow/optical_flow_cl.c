/* One launch for each level. Scratch memory carries the positions from one to the next. */
#include "backends/opencl/launch.h"
#include "ops/vision/optical_flow/optical_flow.h"

extern const ac_cl_source ac_cl_optical_flow;

static const char *plan(ac_call *call)
{
    ac_flow_plan(call);
    call->scratch_bytes = ac_size_multiply(call->outputs[0].info.shape[0], 2 * sizeof(float));
    return NULL;
}

static ac_status search_level(const ac_call *call, int level)
{
    const ac_flow *self = call->state;
    const ac_operand *points = &call->inputs[AC_FLOW_POINTS];
    const ac_operand *estimates = &call->inputs[AC_FLOW_ESTIMATES];
    ac_operand found = ac_operand_at(ac_array_info(AC_TYPE_F32, AC_LIST(points->info.shape[0], 2)),
                                     call->scratch, 0);
    const ac_operand *first = estimates->present ? estimates : points;

    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_optical_flow, "search_level");
    ac_cl_image(&launch, &call->inputs[AC_FLOW_LEVELS + level]);
    ac_cl_image(&launch, &call->inputs[AC_FLOW_LEVELS + self->levels + level]);
    ac_cl_image(&launch, points);
    ac_cl_buffer(&launch, call->inputs[AC_FLOW_COUNT].at);
    ac_cl_image(&launch, level == self->levels - 1 ? first : &found);
    ac_cl_image(&launch, level ? &found : &call->outputs[0]);
    ac_cl_buffer(&launch, call->outputs[1].at);
    ac_cl_int(&launch, level);
    ac_cl_bytes(&launch, &self->mappings[level], sizeof self->mappings[level]);
    ac_cl_bytes(&launch, &self->params, sizeof self->params);
    launch.item_work =
        (int64_t)self->params.window * self->params.window * (self->params.iterations + 3);
    return ac_cl_run_groups(&launch, points->info.shape[0], 1, 1);
}

static ac_status run(const ac_call *call)
{
    const ac_flow *self = call->state;
    for (int level = self->levels - 1; level >= 0; level--)
        AC_TRY(search_level(call, level));
    return AC_OK;
}

const ac_implementation ac_flow_cl = {
    .name = "windows",
    .target = AC_TARGET_OPENCL,
    .strides.inputs = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_flow),
    .plan = plan,
    .run = run,
};
