#include "graph/constants/folding.h"

#include <arm_compute/functions/rearrange.h>

#include "graph/recording/trace.h"
#include "ops/neural/quantization/scale_bias.h"
#include "ops/operators.h"

static ac_status add_permuted(ac_recording *recording, ac_tensor *constant, const int *order,
                              ac_tensor **permuted)
{
    ac_tensor_info info = ac_info_permuted(&constant->info, order);
    return ac_recording_add_view(recording, constant, &info, permuted);
}

ac_status ac_permute_constant(ac_recording *recording, ac_tensor *constant, const int *order,
                              ac_tensor **permuted)
{
    AC_TRY(add_permuted(recording, constant, order, permuted));
    ac_tensor *origin = ac_quantized_constant(constant);
    return origin ? add_permuted(recording, origin, order,
                                 &ac_value_in(recording, *permuted)->quantized)
                  : AC_OK;
}

/* Reshapes the quantised constant too, if it is dense and the axis of its scales survives. */
static ac_status note_reshaped(ac_recording *recording, ac_tensor *origin, ac_list shape,
                               ac_tensor **reshaped)
{
    const ac_tensor_info *old = &origin->info;
    ac_tensor_info info = ac_info_reshaped(old, shape), dense = ac_info_like(old);
    int axis = old->quantization.axis;
    dense = ac_info_resolved(&dense);
    if (!ac_same_strides(old, &dense) ||
        (old->quantization.scales &&
         (axis >= info.rank || info.shape[axis] != old->shape[axis] ||
          ac_info_extent(&info, 0, axis) != ac_info_extent(old, 0, axis))))
        return AC_OK;
    info = ac_info_resolved(&info);
    return ac_recording_add_view(recording, origin, &info, reshaped);
}

/* Lets the output of a fold remember the quantised constant that it equals, if there is one. */
static ac_status note_quantized(ac_recording *recording, const ac_request *request,
                                const ac_function *function)
{
    const ac_call *call = &function->call;
    ac_value *value = ac_value_in(recording, request->outputs.items[0]);
    if (!value || !call->input_count || !function->tensors[0])
        return AC_OK;
    ac_tensor *origin = ac_quantized_constant(function->tensors[0]);
    if (request->op == &ac_op_dequantization ||
        (request->op == &ac_op_scale_bias && function->tensors[0]->info.type == AC_TYPE_S32))
        value->quantized = function->tensors[0];
    if (origin && request->op == &ac_op_reshape)
        return note_reshaped(recording, origin, ac_tensor_info_shape(&call->outputs[0].info),
                             &value->quantized);
    if (!origin || (request->op != &ac_op_permute && request->op != &ac_op_transpose))
        return AC_OK;

    int rank = origin->info.rank, order[AC_MAX_RANK];
    ac_list given = request->op == &ac_op_permute ? ((const ac_permute_params *)call->params)->order
                                                  : (ac_list){0};
    if (!given.count && rank != 2)
        return AC_OK;
    for (int axis = 0; axis < rank; axis++)
        order[axis] = given.count ? (int)(given.values[axis] + rank) % rank : !axis;
    return add_permuted(recording, origin, order, &value->quantized);
}

static bool can_fold(const ac_recording *recording, const ac_request *request,
                     const ac_function *function)
{
    for (int i = 0; i < request->outputs.count; i++) {
        const ac_tensor *output = request->outputs.items[i];
        const ac_value *value = ac_value_in(recording, output);
        if (output && (!value || (value->is_kept && !ac_is_replaying(recording)) ||
                       function->tensors[function->call.input_count + i]->planes[0]))
            return false;
    }
    return ac_function_reads_only_constants(function);
}

static bool pay_for(const ac_function *function, size_t *budget)
{
    size_t bytes = ac_size_add(function->scratch ? function->scratch->bytes : 0,
                               function->packed ? function->packed->bytes : 0);
    for (int i = function->call.input_count; i < ac_function_tensor_count(function); i++)
        if (function->tensors[i])
            bytes = ac_size_add(bytes, function->tensors[i]->storage->bytes);
    if (bytes > *budget)
        return false;
    *budget -= bytes;
    return true;
}

static ac_status record_or_fold(ac_recorder *recorder, const ac_request *request,
                                ac_function *function)
{
    ac_recording *recording = (ac_recording *)recorder;
    if (!can_fold(recording, request, function) ||
        (recording->folding_budget && !pay_for(function, recording->folding_budget)))
        return ac_recording_add_call(recording, request, function);
    for (int i = 0; i < request->inputs.count; i++)
        ac_trace_rely_on(recording, request->inputs.items[i]);
    AC_TRY(ac_cache_fold(recording->cache, function));
    return note_quantized(recording, request, function);
}

ac_recording ac_folding_recording(ac_cache *cache, struct ac_trace *trace)
{
    return (ac_recording){.recorder.record = record_or_fold,
                          .context = cache->context,
                          .cache = cache,
                          .trace = trace};
}

ac_status ac_fold_constants(ac_recording *recording, const ac_operator *op, ac_tensors inputs,
                            const void *params, ac_tensor **result)
{
    AC_TRY(ac_recording_add_value(recording, "", NULL, result));
    return ac_record(recording, op, inputs, AC_TENSORS(*result), params);
}
