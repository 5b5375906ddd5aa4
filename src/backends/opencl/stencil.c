#include "backends/opencl/stencil.h"

#include "backends/opencl/variants.h"

enum { STRIP_VALUES = 8, STRIP_ROWS = 4 };

ac_cl_launch ac_cl_start_stencil(const ac_call *call, const ac_cl_source *source, const char *name,
                                 ac_border border, double border_value)
{
    const ac_operand *src = &call->inputs[0];
    ac_cl_launch launch = ac_cl_kernel(call, source, name);
    ac_cl_define_type(&launch, "T", src->info.type);
    ac_cl_image(&launch, src);
    ac_cl_int(&launch, src->info.channels);
    ac_cl_int(&launch, border);
    ac_cl_float(&launch, (float)border_value);
    launch.item_work = 16 * STRIP_VALUES * STRIP_ROWS;
    bool is_whole = ac_cl_has_whole_vectors(call, src, STRIP_VALUES);
    for (int i = 0; i < call->output_count; i++) {
        ac_cl_image(&launch, &call->outputs[i]);
        is_whole &= ac_cl_has_whole_vectors(call, &call->outputs[i], STRIP_VALUES);
    }
    ac_cl_use_whole_vectors(&launch, is_whole);
    if (src->info.channels == 1 && ac_cl_device_of(call)->kind != AC_CL_CPU)
        ac_cl_define(&launch, "ONE_CHANNEL");
    return launch;
}

ac_status ac_cl_run_stencil(ac_cl_launch *launch)
{
    const ac_tensor_info *src = &launch->call->inputs[0].info;
    return ac_cl_run(launch, ac_divide_up(src->shape[1] * src->channels, STRIP_VALUES),
                     ac_divide_up(src->shape[0], STRIP_ROWS), 1);
}
