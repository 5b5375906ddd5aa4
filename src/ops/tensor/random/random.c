#include "ops/tensor/random/random.h"

#include "core/names.h"

#include <limits.h>

static const char *const distributions[] = {"uniform", "normal"};

static const ac_field fields[] = {
    AC_ENUM_FIELD(ac_random_params, distribution, distributions),
    AC_INT_FIELD(ac_random_params, seed, INT_MIN, INT_MAX),
    AC_INT_FIELD(ac_random_params, stream, INT_MIN, INT_MAX),
    AC_FLOAT_FIELD(ac_random_params, offset),
    AC_FLOAT_FIELD(ac_random_params, scale),
    AC_LIST_FIELD(ac_random_params, shape),
    AC_ENUM_FIELD(ac_random_params, type, ac_data_type_names),
    AC_END_OF_ALL_MEMBERS,
};

static ac_status infer(ac_call *call)
{
    const ac_random_params *params = call->params;
    const ac_operand *counter = &call->inputs[0];
    ac_tensor_info *dst = &call->outputs[0].info;
    AC_TRY(ac_expect_type(call, 0, AC_TYPES(S32)));
    if (counter->present && ac_tensor_info_elements(&counter->info) != 1)
        return AC_INVALID("counter is %s, but must be one value", ac_describe(&counter->info).text);

    ac_data_type type = params->type ? params->type : dst->type ? dst->type : AC_TYPE_F32;
    if (!ac_type_in(type, AC_FLOAT_TYPES))
        return AC_UNSUPPORTED("the type is %s, but must be F16 or F32", ac_data_type_name(type));
    ac_list shape = params->shape.count ? params->shape : ac_tensor_info_shape(dst);
    double count = 1;
    for (int axis = 0; axis < shape.count; axis++)
        count *= (double)shape.values[axis];
    if (count > INT32_MAX)
        return AC_UNSUPPORTED("%s is more than 2^31 - 1 values", ac_describe_list(shape).text);

    ac_layout layout = dst->layout;
    *dst = ac_array_info(type, shape);
    dst->layout = layout;
    if (call->outputs[1].present)
        call->outputs[1].info = counter->present ? ac_info_like(&counter->info)
                                                 : ac_array_info(AC_TYPE_S32, (ac_list){0});
    return AC_OK;
}

const ac_operator ac_op_random = {
    .name = "random",
    .inputs = "counter?",
    .outputs = "dst next?",
    .fields = fields,
    .traits = AC_TRAIT_IN_PLACE,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&ac_random_cpu, AC_OPENCL(&ac_random_cl)),
};

ac_status ac_random_configure(ac_tensor *counter, ac_tensor *dst, ac_tensor *next,
                              const ac_random_params *params, ac_function **function)
{
    return ac_configure(&ac_op_random, AC_TENSORS(counter), AC_TENSORS(dst, next), params,
                        function);
}
