#include "backends/opencl/elementwise.h"

#include "backends/opencl/variants.h"

static ac_activation_kind pass_activation(ac_cl_launch *launch, ac_activation activation)
{
    ac_activation passed = {.kind = AC_ACTIVATION_CLAMP};
    if (!ac_activation_bounds(activation, &passed.a, &passed.b))
        passed = ac_activation_resolved(activation);
    ac_cl_bytes(launch, &passed, sizeof passed);
    return passed.kind;
}

void ac_cl_fuse(ac_cl_launch *launch, ac_activation activation)
{
    ac_activation_kind kind = pass_activation(launch, activation);
    if (ac_cl_device_of(launch->call)->kind == AC_CL_MOBILE_GPU)
        ac_cl_define(launch, "CURVE=%d", (int)kind);
}

void ac_cl_fuse_several(ac_cl_launch *launch, const ac_activation *activations, int count)
{
    for (int i = 0; i < count; i++)
        pass_activation(launch, activations[i]);
}

ac_status ac_cl_elementwise_run(const ac_call *call, const ac_cl_elementwise_work *work)
{
    static const char *const type_names[] = {"DST_TYPE", "X_TYPE", "Y_TYPE", "Z_TYPE"};
    const ac_operand *operands[] = {work->dst, work->sources[0], work->sources[1],
                                    work->sources[2]};
    const ac_tensor_info *infos[AC_COUNT(operands)];
    int count = 0;
    for (; count < AC_COUNT(operands) && operands[count]; count++)
        infos[count] = &operands[count]->info;
    ac_loop loop = ac_loop_over(count, infos);

    ac_cl_launch launch = ac_cl_kernel(call, work->source, work->kernel);
    bool are_whole = !work->any_types;
    for (int i = 0; i < count; i++)
        are_whole &= ac_cl_loop_has_whole_vectors(call, &loop, i, operands[i]->at,
                                                  ac_data_type_size(infos[i]->type), 4);
    ac_cl_use_whole_vectors(&launch, are_whole);
    ac_cl_limit_axes(&launch, loop.rank);
    ac_cl_build_alone(&launch);
    ac_cl_loop(&launch, &loop);
    int32_t types[AC_COUNT(operands)];
    for (int i = 0; i < AC_COUNT(operands); i++) {
        /* Absent sources take the last type, so that functions of fewer share the program. */
        types[i] = infos[ac_min(i, count - 1)]->type;
        if (!work->any_types)
            ac_cl_define_type(&launch, type_names[i], types[i]);
        ac_cl_buffer(&launch, i < count ? operands[i]->at : (ac_address){0});
    }
    ac_cl_bytes(&launch, work->floats, sizeof work->floats);
    ac_cl_bytes(&launch, work->ints, sizeof work->ints);
    ac_cl_fuse(&launch, work->activation);
    if (work->any_types)
        ac_cl_bytes(&launch, types, sizeof types);
    else
        ac_cl_constant(&launch, "MODE", work->mode);
    return ac_cl_run_loop(&launch, &loop, work->any_types ? 1 : 4);
}

const char *ac_cl_decline_f64(ac_call *call)
{
    bool has_f64 =
        call->inputs[0].info.type == AC_TYPE_F64 || call->outputs[0].info.type == AC_TYPE_F64;
    return has_f64 ? "F64 needs an extension" : NULL;
}
