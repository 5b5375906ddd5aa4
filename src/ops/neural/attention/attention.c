#include "ops/neural/attention/attention.h"

#include <math.h>

enum { LARGEST_SIZE = 1 << 16 };

static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_attention_params, scale),
    AC_FLOAT_FIELD(ac_attention_params, softcap),
    AC_FLOAT_FIELD(ac_attention_params, masked_score),
    AC_SIZE_FIELD(ac_attention_params, window),
    AC_BOOL_FIELD(ac_attention_params, causal),
    AC_BOOL_FIELD(ac_attention_params, aligns_first),
    AC_BOOL_FIELD(ac_attention_params, mask_hides),
    AC_BOOL_FIELD(ac_attention_params, nan_if_all_hidden),
    AC_BOOL_FIELD(ac_attention_params, interleaved),
    AC_BOOL_FIELD(ac_attention_params, fixed_capacity),
    AC_BOOL_FIELD(ac_attention_params, transpose_dst),
    AC_END_OF_ALL_MEMBERS,
};

static bool has(const ac_call *call, int index)
{
    return call->inputs[index].present;
}

static void swap_axes(ac_operand *operand, int a, int b)
{
    ac_tensor_info *info = &operand->info;
    int64_t size = info->shape[a];
    size_t stride = info->strides[a];
    info->shape[a] = info->shape[b];
    info->strides[a] = info->strides[b];
    info->shape[b] = size;
    info->strides[b] = stride;
}

/* Where the queries have no axis of heads, the first of three axes is the batch. */
static ac_operand by_head(const ac_call *call, const ac_operand *operand)
{
    ac_operand result = ac_with_four_axes(operand);
    if (call->inputs[AC_ATTENTION_QUERIES].info.rank == 3)
        swap_axes(&result, 0, 1);
    return result;
}

static int64_t count_all_keys(const ac_call *call)
{
    const ac_attention_params *params = call->params;
    const ac_tensor_info *keys = &call->inputs[AC_ATTENTION_KEYS].info;
    const ac_operand *past = &call->inputs[AC_ATTENTION_PAST_KEYS];
    return (past->present ? past->info.shape[2] : 0) +
           (params->fixed_capacity ? 0 : keys->shape[keys->rank - 2]);
}

static ac_tensor_info with_rows(const ac_tensor_info *info, int64_t rows)
{
    return ac_info_reshaped(info, AC_LIST(info->shape[0], info->shape[1], rows, info->shape[3]));
}

static void describe_factor(const ac_call *call, int index, ac_attention *problem,
                            ac_attention_factor *factor)
{
    const ac_attention_params *params = call->params;
    const ac_operand *given = &call->inputs[index], *angles = &call->inputs[AC_ATTENTION_COSINES];
    bool is_query = index == AC_ATTENTION_QUERIES, joins = problem->has_past && !is_query;
    bool turns = angles->present && index != AC_ATTENTION_VALUES;
    bool has_present = !is_query && call->outputs[index].present;
    factor->whole = factor->given = by_head(call, given);
    factor->past.present = false;
    factor->is_staged = joins || turns || has_present;
    if (!factor->is_staged)
        return;

    factor->rotation = (ac_rotation){
        .size = (size_t)given->info.shape[3],
        .rotated = turns ? 2 * (size_t)angles->info.shape[1] : 0,
        .is_interleaved = params->interleaved,
        .is_half = given->info.type == AC_TYPE_F16,
    };
    if (has_present) {
        factor->whole = call->outputs[index];
    } else {
        ac_tensor_info info =
            with_rows(&given->info, joins ? problem->all_keys : given->info.shape[2]);
        size_t offset = ac_reserve(&problem->staging_bytes, ac_tensor_info_dense_size(&info));
        factor->whole = ac_operand_at(info, call->scratch, offset);
    }
    const ac_operand *past = &call->inputs[index - AC_ATTENTION_KEYS + AC_ATTENTION_PAST_KEYS];
    if (joins && ac_tensor_info_elements(&past->info) > 0 &&
        !(has_present && ac_begins_with(&factor->whole, past)))
        factor->past = *past;
}

void ac_describe_attention(const ac_call *call, ac_attention *problem)
{
    const ac_attention_params *params = call->params;
    problem->has_past = has(call, AC_ATTENTION_PAST_KEYS);
    problem->past_keys = problem->has_past ? call->inputs[AC_ATTENTION_PAST_KEYS].info.shape[2] : 0;
    problem->longest = problem->all_keys = count_all_keys(call);
    if (has(call, AC_ATTENTION_COSINES))
        problem->longest =
            ac_min(problem->longest, call->inputs[AC_ATTENTION_COSINES].info.shape[0]);
    problem->staging_bytes = 0;
    describe_factor(call, AC_ATTENTION_QUERIES, problem, &problem->queries);
    describe_factor(call, AC_ATTENTION_KEYS, problem, &problem->keys);
    describe_factor(call, AC_ATTENTION_VALUES, problem, &problem->values);
    problem->mask = by_head(call, &call->inputs[AC_ATTENTION_MASK]);
    problem->bias = by_head(call, &call->inputs[AC_ATTENTION_BIAS]);
    problem->dst = by_head(call, &call->outputs[0]);
    if (params->transpose_dst)
        swap_axes(&problem->dst, 1, 2);

    const int64_t *dst = problem->dst.info.shape, *keys = problem->keys.given.info.shape;
    problem->batches = dst[0];
    problem->key_heads = keys[1];
    problem->group = dst[1] / keys[1];
    problem->query_count = dst[2];
    problem->new_keys = keys[2];
    problem->size = keys[3];
    problem->value_size = dst[3];
    problem->scale = ac_float_or(params->scale, 1 / sqrtf((float)keys[3]));
    problem->masked_score = ac_float_or(params->masked_score, -INFINITY);
    problem->if_all_hidden = params->nan_if_all_hidden && problem->all_keys > 0 ? NAN : 0;
}

static ac_status check_params(const ac_attention_params *params)
{
    if (isinf(params->scale))
        return AC_INVALID("scale is infinite");
    if (params->softcap < 0 || isinf(params->softcap) ||
        (params->softcap != 0 && !isnormal(params->softcap)))
        return AC_INVALID("softcap is %g, but must be 0, or positive and normal", params->softcap);
    return AC_OK;
}

static ac_status check_types(const ac_call *call)
{
    for (int i = 0; i < AC_ATTENTION_INPUTS; i++)
        if (i <= AC_ATTENTION_VALUES || i >= AC_ATTENTION_PAST_KEYS)
            AC_TRY(ac_expect_same_floats(call, i));
    AC_TRY(ac_expect_type(call, AC_ATTENTION_MASK, AC_TYPES(BOOL)));
    return ac_expect_type(call, AC_ATTENTION_BIAS, AC_FLOAT_TYPES);
}

/* Whether the call needs four axes, and no broadcast of its batch. */
static bool has_places(const ac_call *call)
{
    bool any = call->outputs[1].present || call->outputs[2].present;
    for (int i = AC_ATTENTION_LENGTHS; i < AC_ATTENTION_INPUTS; i++)
        any |= has(call, i);
    return any;
}

/* Gives [batch, heads, queries, value size]. */
static ac_status check_factors(const ac_call *call, int64_t *dst)
{
    const ac_attention_params *params = call->params;
    bool is_strict = has_places(call), fits = true;
    int rank = !is_strict && !params->transpose_dst && call->inputs[0].info.rank == 3 ? 3 : 4;
    ac_operand factors[3];
    for (int i = AC_ATTENTION_QUERIES; i <= AC_ATTENTION_VALUES; i++) {
        AC_TRY(ac_expect_rank(call, i, rank));
        factors[i] = by_head(call, &call->inputs[i]);
        int64_t batch = factors[i].info.shape[0];
        if (i == 0 || (dst[0] == 1 && !is_strict))
            dst[0] = batch;
        fits &= batch == dst[0] || (batch == 1 && !is_strict);
    }
    const int64_t *q = factors[0].info.shape, *k = factors[1].info.shape,
                  *v = factors[2].info.shape;
    if (!fits || k[1] == 0 || q[1] % k[1] || v[1] != k[1] || v[2] != k[2] || k[3] != q[3])
        return AC_INVALID("queries %s, keys %s and values %s do not fit each other",
                          ac_describe_shape(&call->inputs[0].info).text,
                          ac_describe_shape(&call->inputs[1].info).text,
                          ac_describe_shape(&call->inputs[2].info).text);
    if (ac_min(k[3], v[3]) < 1 || ac_max(k[3], v[3]) > LARGEST_SIZE)
        return AC_UNSUPPORTED("heads have sizes of %" PRId64 " and %" PRId64 ", and not of 1 to %d",
                              k[3], v[3], LARGEST_SIZE);
    if (k[2] > AC_MAX_PARAMETER || ac_size_multiply(q[1], q[2]) > AC_MAX_PARAMETER)
        return AC_UNSUPPORTED("there are more than %d keys or queries", AC_MAX_PARAMETER);
    dst[1] = q[1];
    dst[2] = q[2];
    dst[3] = v[3];
    return AC_OK;
}

static ac_status check_past(const ac_call *call)
{
    const ac_attention_params *params = call->params;
    const ac_operand *past = &call->inputs[AC_ATTENTION_PAST_KEYS];
    const ac_tensor_info *keys = &call->inputs[AC_ATTENTION_KEYS].info;
    if (past->present != has(call, AC_ATTENTION_PAST_VALUES))
        return AC_INVALID("past_keys and past_values come together");
    if (params->fixed_capacity && !(past->present && has(call, AC_ATTENTION_LENGTHS)))
        return AC_INVALID("fixed_capacity needs a past and lengths");
    if (!past->present)
        return AC_OK;
    AC_TRY(ac_expect_rank(call, AC_ATTENTION_PAST_KEYS, 4));
    int64_t rows = past->info.shape[2];
    if (rows > AC_MAX_PARAMETER - keys->shape[2])
        return AC_UNSUPPORTED("there are more than %d keys", AC_MAX_PARAMETER);
    if (params->fixed_capacity && keys->shape[2] > rows)
        return AC_INVALID("a past of %" PRId64 " keys has no room for %" PRId64 " new ones", rows,
                          keys->shape[2]);
    for (int i = 0; i < 2; i++) {
        ac_tensor_info expected = with_rows(&call->inputs[AC_ATTENTION_KEYS + i].info, rows);
        AC_TRY(ac_expect_like(call, AC_ATTENTION_PAST_KEYS + i, &expected));
    }
    return AC_OK;
}

static ac_status check_angles(const ac_call *call)
{
    const ac_operand *angles = &call->inputs[AC_ATTENTION_COSINES];
    if (angles->present != has(call, AC_ATTENTION_SINES))
        return AC_INVALID("cosines and sines come together");
    if (!angles->present)
        return AC_OK;
    AC_TRY(ac_expect_rank(call, AC_ATTENTION_COSINES, 2));
    AC_TRY(ac_expect_like(call, AC_ATTENTION_SINES, &angles->info));
    const int64_t *keys = call->inputs[AC_ATTENTION_KEYS].info.shape;
    int64_t queries = call->inputs[AC_ATTENTION_QUERIES].info.shape[2];
    int64_t places = has(call, AC_ATTENTION_LENGTHS) ? keys[2] : count_all_keys(call);
    if (queries != keys[2])
        return AC_INVALID("%" PRId64 " queries cannot take the angles of %" PRId64 " new keys",
                          queries, keys[2]);
    if (angles->info.shape[0] < places || angles->info.shape[1] > keys[3] / 2)
        return AC_INVALID("cosines is %s, but must have at least %" PRId64
                          " rows of at most %" PRId64 " values",
                          ac_describe(&angles->info).text, places, keys[3] / 2);
    return AC_OK;
}

/* A mask or a bias may be what gives the batch its size. */
static ac_status check_mask(const ac_call *call, int index, int64_t *dst)
{
    const ac_operand *given = &call->inputs[index];
    if (!given->present)
        return AC_OK;
    ac_operand mask = by_head(call, given);
    if (dst[0] == 1 && !has_places(call))
        dst[0] = mask.info.shape[0];
    ac_list scores = AC_LIST(dst[0], dst[1], dst[2], count_all_keys(call));
    bool fits = given->info.rank <= call->inputs[0].info.rank;
    for (int axis = 0; axis < 4; axis++)
        fits &= mask.info.shape[axis] == 1 || mask.info.shape[axis] == scores.values[axis];
    return fits ? AC_OK
                : AC_INVALID("%s is %s, which does not broadcast to the scores, %s",
                             ac_operand_name_at(call->op->inputs, index).text,
                             ac_describe(&given->info).text, ac_describe_list(scores).text);
}

static ac_status infer(ac_call *call)
{
    const ac_attention_params *params = call->params;
    const ac_tensor_info *queries = &call->inputs[AC_ATTENTION_QUERIES].info;
    int64_t dst[4] = {0};
    AC_TRY(check_params(params));
    AC_TRY(check_types(call));
    AC_TRY(check_factors(call, dst));
    AC_TRY(check_past(call));
    AC_TRY(check_angles(call));
    AC_TRY(check_mask(call, AC_ATTENTION_MASK, dst));
    AC_TRY(check_mask(call, AC_ATTENTION_BIAS, dst));
    AC_TRY(ac_expect_vector(call, AC_ATTENTION_LENGTHS, AC_TYPE_S32, dst[0]));

    call->outputs[0].info = ac_info_reshaped(
        queries, queries->rank == 3      ? AC_LIST(dst[0], dst[2], dst[3])
                 : params->transpose_dst ? AC_LIST(dst[0], dst[2], dst[1], dst[3])
                                         : AC_LIST(dst[0], dst[1], dst[2], dst[3]));
    int64_t keys = count_all_keys(call);
    for (int i = AC_ATTENTION_KEYS; i <= AC_ATTENTION_VALUES; i++)
        if (call->outputs[i].present)
            call->outputs[i].info = with_rows(&call->inputs[i].info, keys);
    call->operations = 2.0 * (double)dst[0] * (double)(dst[1] * dst[2]) * (double)keys *
                       (double)(queries->shape[queries->rank - 1] + dst[3]);
    return AC_OK;
}

static int extended_input(int output)
{
    return output ? output - AC_ATTENTION_KEYS + AC_ATTENTION_PAST_KEYS : -1;
}

const ac_operator ac_op_attention = {
    .name = "attention",
    .inputs = "queries keys values mask? bias? lengths? past_keys? past_values? cosines? sines?",
    .outputs = "dst present_keys? present_values?",
    .fields = fields,
    .traits = AC_TRAIT_PRODUCT,
    .infer = infer,
    .extended_input = extended_input,
    .implementations = AC_IMPLEMENTATIONS(&ac_attention_direct_cpu, &ac_attention_tiled_f16_cpu,
                                          &ac_attention_tiled_cpu, AC_OPENCL(&ac_attention_cl)),
};

ac_status ac_attention_configure(ac_tensor *queries, ac_tensor *keys, ac_tensor *values,
                                 const ac_attention_extras *extras, ac_tensor *dst,
                                 const ac_attention_params *params, ac_function **function)
{
    ac_attention_extras more = extras ? *extras : (ac_attention_extras){0};
    return ac_configure(&ac_op_attention,
                        AC_TENSORS(queries, keys, values, more.mask, more.bias, more.lengths,
                                   more.past_keys, more.past_values, more.cosines, more.sines),
                        AC_TENSORS(dst, more.present_keys, more.present_values), params, function);
}
