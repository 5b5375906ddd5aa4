#include "backends/opencl/copy.h"
#include "backends/opencl/index_check.h"
#include "backends/opencl/variants.h"
#include "ops/neural/attention/attention.h"

extern const ac_cl_source ac_cl_attention, ac_cl_rotary;

enum { ROWS = 4 }; /* of a work-group, as in attention.cl */

/* The arguments that both kernels of rotary rows begin with. */
static void pass_rotation(ac_cl_launch *launch, const ac_operand *src, const ac_operand *angles,
                          const ac_operand *dst, ac_rotation rotation)
{
    const ac_operand *operands[] = {src, &angles[0], &angles[1], dst};
    for (int i = 0; i < AC_COUNT(operands); i++) {
        ac_operand operand = ac_with_four_axes(operands[i]);
        ac_cl_tensor(launch, &operand);
    }
    ac_cl_int4(launch, (int64_t)rotation.rotated, rotation.is_interleaved,
               rotation.has_angle_per_value, (int64_t)rotation.size);
}

static ac_status run_on_pairs(ac_cl_launch *launch, const ac_operand *src)
{
    ac_operand rows = ac_with_four_axes(src);
    const int64_t *shape = rows.info.shape;
    return ac_cl_run(launch, ac_divide_up(shape[3], 2), shape[2], shape[0] * shape[1]);
}

static ac_status run_rotary(const ac_call *call)
{
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_rotary, "rotary_embedding");
    ac_cl_define_type(&launch, "T", call->inputs[0].info.type);
    ac_cl_build_alone(&launch);
    pass_rotation(&launch, &call->inputs[0], &call->inputs[1], call->outputs, ac_rotation_of(call));
    return run_on_pairs(&launch, &call->inputs[0]);
}

const ac_implementation ac_rotary_embedding_cl = {
    .name = "rows",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .f16 = AC_F16_TOO,
    .run = run_rotary,
};

static ac_cl_launch start_launch(const ac_call *call, const char *name)
{
    const ac_operand *bias = &call->inputs[AC_ATTENTION_BIAS];
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_attention, name);
    ac_cl_define_type(&launch, "T", call->inputs[0].info.type);
    ac_cl_define_type(&launch, "BIAS", bias->present ? bias->info.type : AC_TYPE_F32);
    ac_cl_build_alone(&launch);
    /* A mobile GPU has few registers, for loads in flight and for the code of tanh. */
    bool is_mobile = ac_cl_device_of(call)->kind == AC_CL_MOBILE_GPU;
    ac_cl_define(&launch, "DEPTH_STEP=%d", is_mobile ? 2 : 4);
    ac_cl_define(&launch, "MAY_CAP=%d",
                 !is_mobile || ((const ac_attention_params *)call->params)->softcap != 0);
    return launch;
}

static void pass_places(ac_cl_launch *launch, const ac_attention *problem)
{
    ac_cl_buffer(launch, launch->call->inputs[AC_ATTENTION_LENGTHS].at);
    ac_cl_int4(launch, problem->has_past ? problem->past_keys : -1, problem->new_keys,
               problem->all_keys, problem->longest);
}

static ac_status stage(const ac_call *call, const ac_attention *problem,
                       const ac_attention_factor *factor)
{
    if (factor->past.present) {
        ac_operand start = factor->whole;
        start.info.shape[2] = problem->past_keys;
        AC_TRY(ac_cl_copy(call, &start, &factor->past));
    }
    if (!factor->is_staged)
        return AC_OK;
    ac_cl_launch launch = start_launch(call, "stage_rows");
    pass_rotation(&launch, &factor->given, &call->inputs[AC_ATTENTION_COSINES], &factor->whole,
                  factor->rotation);
    pass_places(&launch, problem);
    ac_cl_int(&launch, factor == &problem->queries);
    return run_on_pairs(&launch, &factor->given);
}

static const char *plan(ac_call *call)
{
    ac_attention problem;
    ac_describe_attention(call, &problem);
    call->scratch_bytes = problem.staging_bytes;
    return NULL;
}

static ac_status run(const ac_call *call)
{
    const ac_attention_params *params = call->params;
    ac_attention problem;
    ac_describe_attention(call, &problem);
    if (call->inputs[AC_ATTENTION_LENGTHS].present) {
        ac_cl_launch check = start_launch(call, "check_lengths");
        pass_places(&check, &problem);
        AC_TRY(ac_cl_run_checking_indices(&check, problem.batches, 1, 1));
    }
    AC_TRY(stage(call, &problem, &problem.queries));
    AC_TRY(stage(call, &problem, &problem.keys));
    AC_TRY(stage(call, &problem, &problem.values));

    ac_cl_launch launch = start_launch(call, "attend");
    int64_t items = ac_cl_group_size(&launch);
    launch.item_work = ROWS * (problem.all_keys / items + 1) * (problem.size + problem.value_size);
    ac_cl_tensor(&launch, &problem.queries.whole);
    ac_cl_tensor(&launch, &problem.keys.whole);
    ac_cl_tensor(&launch, &problem.values.whole);
    ac_cl_tensor(&launch, &problem.mask);
    ac_cl_tensor(&launch, &problem.bias);
    ac_cl_tensor(&launch, &problem.dst);
    pass_places(&launch, &problem);
    ac_cl_int4(&launch, params->causal, params->window, params->aligns_first, params->mask_hides);
    ac_cl_int(&launch, problem.group);
    ac_cl_float(&launch, problem.scale);
    ac_cl_float(&launch, params->softcap);
    ac_cl_float(&launch, problem.masked_score);
    ac_cl_float(&launch, problem.if_all_hidden);
    return ac_cl_run_groups(&launch, ac_divide_up(problem.value_size, 4 * items),
                            ac_divide_up(problem.query_count * problem.group, ROWS),
                            problem.batches * problem.key_heads);
}

const ac_implementation ac_attention_cl = {
    .name = "tiled",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .f16 = AC_F16_TOO,
    .plan = plan,
    .run = run,
};
