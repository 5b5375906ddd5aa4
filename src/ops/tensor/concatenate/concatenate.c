#include <arm_compute/functions/concatenate.h>

#include "ops/quantized_common/layer.h"
#include "ops/tensor/move.h"

enum { CONCATENATE, STACK };

static const ac_field fields[] = {AC_AXIS_FIELD(ac_concatenate_params), {0}};

/* Whether dst has an info, and some part must be quantised again to suit it. */
static bool requantizes(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    if (call->op->variant == STACK || !ac_is_quantized(dst) || dst->quantization.scale == 0)
        return false;
    for (int i = 0; i < call->input_count; i++)
        if (!ac_same_encoding(&call->inputs[i].info, dst))
            return ac_is_quantized(&call->inputs[0].info);
    return false;
}

static ac_status infer(ac_call *call)
{
    const ac_concatenate_params *params = call->params;
    const ac_tensor_info *first = &call->inputs[0].info;
    bool stacks = call->op->variant == STACK;
    ac_list shape = ac_tensor_info_shape(first);
    bool converts = requantizes(call);
    int axis;
    AC_TRY(stacks ? ac_insert_axis(&shape, params->axis, call->input_count, &axis)
                  : ac_resolve_axis(first, params->axis, &axis));
    for (int i = 1; i < call->input_count; i++) {
        const ac_tensor_info *part = &call->inputs[i].info;
        ac_tensor_info expected = *first;
        if (!stacks) {
            expected.shape[axis] = part->shape[axis];
            shape.values[axis] = ac_extent_add(shape.values[axis], part->shape[axis]);
        }
        if (!ac_same_shape(part, &expected))
            return AC_INVALID("part %d is %s, which does not join %s on axis %d", i,
                              ac_describe(part).text, ac_describe(first).text, axis);
        if (!converts)
            AC_TRY(ac_expect_same_values(call, i));
    }
    if (!converts)
        return ac_infer_moved(call, 0, 0, shape);
    for (int i = 0; i < call->input_count; i++)
        AC_TRY(ac_expect_type(call, i, AC_QUANTIZED_TYPES));
    return ac_infer_layer_output(call, ac_info_reshaped(first, shape), AC_QUANTIZED_TYPES);
}

/* The place of a part's table, if it needs one, after the `bytes` that those before it take. */
static bool find_table(const ac_call *call, int part, size_t *bytes, size_t *offset)
{
    const ac_tensor_info *src = &call->inputs[part].info, *dst = &call->outputs[0].info;
    if (src->quantization.scale == 0 || ac_same_encoding(src, dst) || !requantizes(call))
        return false;
    *offset = ac_reserve(bytes, ac_table_bytes(src, dst));
    return true;
}

static const char *plan_tables(ac_call *call)
{
    size_t offset;
    for (int i = 0; i < call->input_count; i++)
        find_table(call, i, &call->packed_bytes, &offset);
    return NULL;
}

static void pack_tables(const ac_call *call)
{
    size_t bytes = 0, offset;
    for (int i = 0; i < call->input_count; i++)
        if (find_table(call, i, &bytes, &offset))
            ac_fill_table(ac_advance(call->packed.data, (ptrdiff_t)offset), &call->inputs[i].info,
                          &call->outputs[0].info, NULL, NULL);
}

static ac_status convert_part(const ac_call *call, const ac_operand *part, int axis,
                              int64_t position, size_t offset)
{
    ac_operand place = ac_operand_part(&call->outputs[0], axis, position, part->info.shape[axis]);
    ac_operand table =
        ac_operand_at(ac_array_info(place.info.type, (ac_list){0}), call->packed, offset);
    return ac_look_up(call, &place, part, table.at);
}

static ac_status join(const ac_call *call)
{
    const ac_concatenate_params *params = call->params;
    const ac_operand *dst = &call->outputs[0];
    bool stacks = call->op->variant == STACK;
    int joined = ac_axis_from_zero(params->axis, dst->info.rank);
    ptrdiff_t position = 0;
    size_t tables = 0, table;
    for (int i = 0; i < call->input_count; i++) {
        const ac_operand *part = &call->inputs[i];
        ac_move move = ac_move_begin(dst, part);
        move.dst_offset = position * ac_stride(dst, joined);
        for (int axis = 0; axis < part->info.rank; axis++)
            ac_move_axis(&move, part->info.shape[axis],
                         ac_stride(dst, axis + (stacks && axis >= joined)), ac_stride(part, axis));
        AC_TRY(find_table(call, i, &tables, &table)
                   ? convert_part(call, part, joined, position, table)
                   : ac_move_run(call, move));
        position += stacks ? 1 : (ptrdiff_t)part->info.shape[joined];
    }
    return AC_OK;
}

const ac_operator ac_op_concatenate = {
    .name = "concatenate",
    .inputs = "part+",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_KEEPS_ORDER | AC_TRAITS_OF_MOVES,
    .infer = infer,
    .implementations = AC_MOVES(.plan = plan_tables, .pack = pack_tables, .run = join),
};

const ac_operator ac_op_stack = {
    .name = "stack",
    .inputs = "part+",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAITS_OF_MOVES,
    .variant = STACK,
    .infer = infer,
    .implementations = AC_MOVES(.run = join),
};

ac_status ac_concatenate_configure(ac_tensor *const *parts, int count, ac_tensor *dst,
                                   const ac_concatenate_params *params, ac_function **function)
{
    AC_REQUIRE(parts);
    return ac_configure(&ac_op_concatenate, (ac_tensors){count, parts}, AC_TENSORS(dst), params,
                        function);
}

ac_status ac_stack_configure(ac_tensor *const *parts, int count, ac_tensor *dst,
                             const ac_concatenate_params *params, ac_function **function)
{
    AC_REQUIRE(parts);
    return ac_configure(&ac_op_stack, (ac_tensors){count, parts}, AC_TENSORS(dst), params,
                        function);
}
