#include "backends/opencl/variants.h"
#include "ops/neural/softmax/quantized_softmax.h"

extern const ac_cl_source ac_cl_quantized_softmax;

static const char *plan(ac_call *call)
{
    if ((ac_info_span(&call->inputs[0].info) | ac_info_span(&call->outputs[0].info)) > INT32_MAX)
        return "an operand spans 2 GiB";
    return ac_plan_quantized_softmax(call);
}

static ac_status run(const ac_call *call)
{
    const ac_quantized_softmax *own = call->state;
    bool in_groups = own->length >= AC_CL_GROUP_SIZE && own->src_step < AC_CL_GROUP_SIZE;
    ac_cl_launch launch =
        ac_cl_kernel(call, &ac_cl_quantized_softmax, in_groups ? "softmax_in_groups" : "softmax");
    ac_cl_build_alone(&launch);
    ac_cl_limit_axes(&launch, own->lines.rank);
    launch.item_work = 1024 + 32 * (own->length / (in_groups ? AC_CL_GROUP_SIZE : 1));
    ac_cl_loop(&launch, &own->lines);
    ac_cl_buffer(&launch, call->outputs[0].at);
    ac_cl_buffer(&launch, call->inputs[0].at);
    ac_cl_buffer(&launch, call->packed);
    ac_cl_int4(&launch, own->length, own->dst_step, own->src_step, own->logarithm);
    ac_cl_int(&launch, own->src.flip);
    ac_cl_bytes(&launch, own->factors, sizeof own->factors);
    ac_cl_int4(&launch, own->dst.zero_point, own->dst.low, own->dst.high, own->dst.flip);
    return (in_groups ? ac_cl_run_groups : ac_cl_run)(&launch, ac_loop_size(&own->lines), 1, 1);
}

const ac_implementation ac_quantized_softmax_cl = {
    .name = "quantized",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(ac_quantized_softmax),
    .is_quantized = true,
    .plan = plan,
    .pack = ac_pack_softmax_weights,
    .run = run,
};
