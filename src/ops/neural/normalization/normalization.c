#include "ops/neural/normalization/normalization.h"

#include "ops/neural/batch_normalization/batch_normalization.h"

enum { LAYER, GROUP, INSTANCE, MEAN_STD_DEV, L2 };

static const ac_field layer_fields[] = {
    AC_FLOAT_FIELD(ac_layer_normalization_params, epsilon),
    AC_LIST_FIELD(ac_layer_normalization_params, axis),
    AC_BOOL_FIELD(ac_layer_normalization_params, rms),
    AC_END_OF_ALL_MEMBERS,
};
static const ac_field group_fields[] = {
    AC_FLOAT_FIELD(ac_group_normalization_params, epsilon),
    AC_ACTIVATION_FIELDS(ac_group_normalization_params),
    AC_SIZE_FIELD(ac_group_normalization_params, groups),
    {0},
};
static const ac_field instance_fields[] = {
    AC_FLOAT_FIELD(ac_instance_normalization_params, epsilon),
    AC_ACTIVATION_FIELDS(ac_instance_normalization_params),
    {0},
};
static const ac_field mean_std_dev_fields[] = {
    AC_FLOAT_FIELD(ac_mean_std_dev_normalization_params, epsilon),
    {0},
};
static const ac_field l2_fields[] = {
    AC_FLOAT_FIELD(ac_l2_normalize_params, epsilon),
    AC_LIST_FIELD(ac_l2_normalize_params, axis),
    AC_END_OF_ALL_MEMBERS,
};

/* Any of the functions' parameters, with the defaults filled in. */
typedef struct settings {
    float epsilon;
    ac_spread spread;
    ac_activation activation;
    int axis;
    int64_t groups; /* 0 for the functions that do not work on channels */
} settings;

static ac_status read_settings(const ac_call *call, settings *result)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    const ac_layer_normalization_params *layer = call->params;
    const ac_group_normalization_params *group = call->params;
    const ac_instance_normalization_params *instance = call->params;
    const ac_l2_normalize_params *l2 = call->params;
    int variant = call->op->variant;

    float epsilon = *(const float *)call->params; /* the first member of each */
    float usual = variant == L2 ? 1e-12f : variant == MEAN_STD_DEV ? 1e-8f : 1e-5f;
    *result = (settings){.epsilon = epsilon != 0 ? epsilon : usual};
    if (epsilon < 0)
        return AC_INVALID("epsilon is negative: %g", epsilon);

    switch (variant) {
    case LAYER:
        result->spread = layer->rms ? AC_SPREAD_MEAN_SQUARE : AC_SPREAD_VARIANCE;
        return ac_resolve_one_axis(src, &layer->axis, &result->axis);
    case L2:
        result->spread = AC_SPREAD_SUM_OF_SQUARES;
        return ac_resolve_one_axis(src, &l2->axis, &result->axis);
    case MEAN_STD_DEV: return ac_resolve_axis(src, -1, &result->axis);
    default: break;
    }
    if (src->rank < 2)
        return AC_INVALID("%s needs a batch axis and a channel axis", ac_describe(src).text);
    result->axis = ac_batch_normalization_axis(src);
    result->activation = variant == GROUP ? group->activation : instance->activation;
    result->groups = ac_max(variant == GROUP ? group->groups : src->shape[result->axis], 1);
    return AC_OK;
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    settings given;
    AC_TRY(ac_expect_type(call, 0, AC_FLOAT_TYPES));
    AC_TRY(read_settings(call, &given));
    if (given.groups && src->shape[given.axis] % given.groups)
        return AC_INVALID("%" PRId64 " groups do not divide the %" PRId64 " channels of %s",
                          given.groups, src->shape[given.axis], ac_describe(src).text);

    ac_list weights = {0}, statistics = ac_tensor_info_shape(src);
    for (int axis = given.axis; axis < (given.groups ? given.axis + 1 : src->rank); axis++) {
        weights.values[weights.count++] = src->shape[axis];
        statistics.values[axis] = 1;
    }
    ac_tensor_info expected = ac_array_info(src->type, weights);
    ac_list broadcast = {src->rank, {1, 1, 1, 1, 1, 1, 1, 1}};
    broadcast.values[given.axis] = src->shape[given.axis];
    ac_tensor_info channels = ac_array_info(src->type, broadcast);
    for (int i = 1; i < call->input_count; i++) {
        bool broadcasts = given.groups && call->inputs[i].info.rank == src->rank;
        AC_TRY(ac_expect_like(call, i, broadcasts ? &channels : &expected));
    }
    call->outputs[0].info = ac_info_like(src);
    for (int i = 1; i < call->output_count; i++)
        call->outputs[i].info = ac_info_reshaped(src, statistics);
    return AC_OK;
}

static bool is_dense(const ac_operand *operand)
{
    size_t stride;
    return !operand->present || ac_tensor_info_elements(&operand->info) <= 1 ||
           (ac_info_merge_axes(&operand->info, 0, operand->info.rank, &stride) &&
            stride == ac_data_type_size(operand->info.type));
}

/* Whether src and dst lie alike and without gaps, in any order, and the rest are dense. */
static bool lie_alike(const ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    int order[AC_MAX_RANK];
    ac_info_axis_order(src, order);
    ac_tensor_info gapless = ac_info_in_order(src, order);
    bool alike = ac_tensor_info_elements(src) == 0 ||
                 (ac_same_strides(src, &gapless) && ac_same_strides(src, &call->outputs[0].info));
    for (int i = 1; i < call->input_count; i++)
        alike &= is_dense(&call->inputs[i]);
    for (int i = 1; i < call->output_count; i++)
        alike &= is_dense(&call->outputs[i]);
    return alike;
}

static int64_t step_of(const ac_tensor_info *info, int axis)
{
    return info->shape[axis] > 1 ? (int64_t)(info->strides[axis] / ac_data_type_size(info->type))
                                 : 1;
}

static bool arrange_groups(const ac_tensor_info *src, settings given,
                           ac_normalization_problem *problem)
{
    int64_t batch = src->shape[0], channels = src->shape[given.axis];
    int64_t pixels = ac_info_extent(src, 1, src->rank) / channels;
    if (batch > 1 && step_of(src, 0) != channels * pixels)
        return false;
    problem->width = channels / given.groups;
    if (channels == 1 || step_of(src, given.axis) == pixels) {
        problem->outer = batch * given.groups;
        problem->length = problem->width * pixels;
        problem->period = given.groups;
        problem->repeat = pixels;
        return true;
    }
    problem->outer = batch;
    problem->length = pixels;
    problem->inner = channels;
    return step_of(src, given.axis) == 1;
}

static bool arrange(const ac_call *call, settings given, ac_normalization_problem *problem)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    if (given.groups)
        return arrange_groups(src, given, problem);
    if (call->op->variant == LAYER) {
        problem->outer = ac_info_extent(src, 0, given.axis);
        problem->length = ac_info_extent(src, given.axis, src->rank);
        return problem->length == 0 || is_dense(&call->inputs[0]);
    }
    problem->length = src->shape[given.axis];
    problem->inner = step_of(src, given.axis);
    problem->outer = ac_tensor_info_elements(src) / (problem->length * problem->inner);
    return true;
}

const char *ac_normalization_plan(ac_call *call)
{
    ac_normalization_problem *problem = call->state;
    settings given;
    read_settings(call, &given);
    *problem = (ac_normalization_problem){
        .inner = 1,
        .period = 1,
        .repeat = 1,
        .width = 1,
        .spread = given.spread,
        .epsilon = given.epsilon,
        .activation = given.activation,
    };
    if (!lie_alike(call) || !arrange(call, given, problem))
        return "its tensors have gaps, or axes in another order";
    if (problem->inner > 1) {
        size_t pairs = ac_size_multiply(problem->outer * problem->inner, 2 * sizeof(float));
        problem->chunks = ac_divide_up(problem->length, AC_NORMALIZATION_CHUNK);
        problem->moments_offset =
            ac_reserve(&call->scratch_bytes, ac_size_multiply(pairs, problem->chunks));
        problem->factors_offset = ac_reserve(&call->scratch_bytes, pairs);
    }
    return NULL;
}

ac_address ac_normalization_input(const ac_call *call, int index)
{
    bool present = index < call->input_count && call->inputs[index].present;
    return present ? call->inputs[index].at : (ac_address){0};
}

ac_address ac_normalization_output(const ac_call *call, int index)
{
    bool present = index < call->output_count && call->outputs[index].present;
    return present ? call->outputs[index].at : (ac_address){0};
}

static const ac_implementation *const implementations[] = {
    &ac_normalization_cpu_any_order, &ac_normalization_cpu,
    AC_OPENCL(&ac_normalization_cl_any_order), AC_OPENCL(&ac_normalization_cl), NULL};

/* These may divide by the size of one pixel's values. The others take in a whole image. */
static uint32_t sensitive_inputs(const ac_operator *op, const void *params)
{
    (void)params;
    return op->variant != GROUP && op->variant != INSTANCE;
}

#define OPERATOR(function_name, kind, field_table, input_names, output_names, more_traits)         \
    const ac_operator ac_op_##function_name = {                                                    \
        .name = #function_name,                                                                    \
        .inputs = (input_names),                                                                   \
        .outputs = (output_names),                                                                 \
        .fields = (field_table),                                                                   \
        .traits = AC_TRAIT_IN_PLACE | (more_traits),                                               \
        .variant = (kind),                                                                         \
        .sensitive_inputs = sensitive_inputs,                                                      \
        .infer = infer,                                                                            \
        .implementations = implementations,                                                        \
    }

OPERATOR(layer_normalization, LAYER, layer_fields, "src scale? bias?",
         "dst mean? inverse_deviation?", AC_TRAIT_FOLLOWS_F16);
OPERATOR(group_normalization, GROUP, group_fields, "src scale? bias?", "dst",
         AC_TRAIT_KEEPS_ORDER | AC_TRAIT_FOLLOWS_F16);
OPERATOR(instance_normalization, INSTANCE, instance_fields, "src scale? bias?", "dst",
         AC_TRAIT_KEEPS_ORDER | AC_TRAIT_FOLLOWS_F16);
OPERATOR(mean_std_dev_normalization, MEAN_STD_DEV, mean_std_dev_fields, "src", "dst",
         AC_TRAIT_KEEPS_ORDER);
OPERATOR(l2_normalize, L2, l2_fields, "src", "dst", AC_TRAIT_KEEPS_ORDER | AC_TRAIT_FOLLOWS_F16);

ac_status ac_layer_normalization_configure(ac_tensor *src, ac_tensor *scale, ac_tensor *bias,
                                           ac_tensor *dst, ac_tensor *mean,
                                           ac_tensor *inverse_deviation,
                                           const ac_layer_normalization_params *params,
                                           ac_function **function)
{
    return ac_configure(&ac_op_layer_normalization, AC_TENSORS(src, scale, bias),
                        AC_TENSORS(dst, mean, inverse_deviation), params, function);
}

ac_status ac_group_normalization_configure(ac_tensor *src, ac_tensor *scale, ac_tensor *bias,
                                           ac_tensor *dst,
                                           const ac_group_normalization_params *params,
                                           ac_function **function)
{
    return ac_configure(&ac_op_group_normalization, AC_TENSORS(src, scale, bias), AC_TENSORS(dst),
                        params, function);
}

ac_status ac_instance_normalization_configure(ac_tensor *src, ac_tensor *scale, ac_tensor *bias,
                                              ac_tensor *dst,
                                              const ac_instance_normalization_params *params,
                                              ac_function **function)
{
    return ac_configure(&ac_op_instance_normalization, AC_TENSORS(src, scale, bias),
                        AC_TENSORS(dst), params, function);
}

ac_status
ac_mean_std_dev_normalization_configure(ac_tensor *src, ac_tensor *dst,
                                        const ac_mean_std_dev_normalization_params *params,
                                        ac_function **function)
{
    return ac_configure(&ac_op_mean_std_dev_normalization, AC_TENSORS(src), AC_TENSORS(dst), params,
                        function);
}

ac_status ac_l2_normalize_configure(ac_tensor *src, ac_tensor *dst,
                                    const ac_l2_normalize_params *params, ac_function **function)
{
    return ac_configure(&ac_op_l2_normalize, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
