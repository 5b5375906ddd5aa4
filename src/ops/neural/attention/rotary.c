#include "ops/neural/attention/rotary.h"

enum { SRC, COSINES, SINES };

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_rotary_embedding_params, rotated),
    AC_BOOL_FIELD(ac_rotary_embedding_params, interleaved),
    AC_END_OF_ALL_MEMBERS,
};

ac_operand ac_with_four_axes(const ac_operand *operand)
{
    ac_operand result = *operand;
    result.info.rank = 4;
    for (int axis = 0; axis < 4; axis++) {
        int own = axis + operand->info.rank - 4;
        result.info.shape[axis] = own < 0 ? 1 : operand->info.shape[own];
        result.info.strides[axis] = result.info.shape[axis] == 1 ? 0 : operand->info.strides[own];
    }
    return result;
}

static int64_t row_size(const ac_call *call, int index)
{
    const ac_tensor_info *info = &call->inputs[index].info;
    return info->rank ? info->shape[info->rank - 1] : 1;
}

ac_rotation ac_rotation_of(const ac_call *call)
{
    const ac_rotary_embedding_params *params = call->params;
    int64_t size = row_size(call, SRC), rotated = params->rotated ? params->rotated : size;
    return (ac_rotation){
        .size = (size_t)size,
        .rotated = (size_t)rotated,
        .is_interleaved = params->interleaved,
        .is_half = call->inputs[SRC].info.type == AC_TYPE_F16,
        .has_angle_per_value = row_size(call, COSINES) == rotated,
    };
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[SRC].info, *angles = &call->inputs[COSINES].info;
    for (int i = SRC; i <= SINES; i++)
        AC_TRY(ac_expect_same_floats(call, i));
    AC_TRY(ac_expect_like(call, SINES, angles));
    if (src->rank < 1 || src->rank > 4)
        return AC_INVALID("src is %s, but must have 1 to 4 axes", ac_describe(src).text);
    ac_rotation rotation = ac_rotation_of(call);
    if (rotation.rotated % 2 || rotation.rotated > rotation.size)
        return AC_INVALID("%zu values cannot be turned in pairs in the rows of %s",
                          rotation.rotated, ac_describe(src).text);

    bool fits =
        angles->rank <= src->rank &&
        (rotation.has_angle_per_value || (size_t)row_size(call, COSINES) == rotation.rotated / 2);
    for (int back = 2; fits && back <= angles->rank; back++) {
        int64_t size = angles->shape[angles->rank - back];
        fits = size == 1 || size == src->shape[src->rank - back];
    }
    if (!fits)
        return AC_INVALID("cosines is %s, but must broadcast to the rows of %s, with %zu or %zu "
                          "values for each",
                          ac_describe(angles).text, ac_describe(src).text, rotation.rotated / 2,
                          rotation.rotated);
    call->outputs[0].info = ac_info_like(src);
    return AC_OK;
}

const ac_operator ac_op_rotary_embedding = {
    .name = "rotary_embedding",
    .inputs = "src cosines sines",
    .outputs = "dst",
    .fields = fields,
    .traits = AC_TRAIT_IN_PLACE | AC_TRAIT_FOLLOWS_F16,
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(&ac_rotary_embedding_cpu, AC_OPENCL(&ac_rotary_embedding_cl)),
};

ac_status ac_rotary_embedding_configure(ac_tensor *src, ac_tensor *cosines, ac_tensor *sines,
                                        ac_tensor *dst, const ac_rotary_embedding_params *params,
                                        ac_function **function)
{
    return ac_configure(&ac_op_rotary_embedding, AC_TENSORS(src, cosines, sines), AC_TENSORS(dst),
                        params, function);
}
