#include "backends/opencl/elementwise.h"
#include "backends/opencl/variants.h"
#include "ops/neural/normalization/normalization.h"

extern const ac_cl_source ac_cl_normalization;

static const char *plan(ac_call *call)
{
    bool fits = ac_tensor_info_elements(&call->inputs[0].info) <= INT32_MAX / 4;
    return fits ? ac_normalization_plan(call) : "it has too many values for 32 bits";
}

/* Passes PROBLEM. */
static ac_cl_launch start(const ac_call *call, const char *name)
{
    const ac_normalization_problem *problem = call->state;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_normalization, name);
    ac_cl_define(&launch, "CHUNK=%d", AC_NORMALIZATION_CHUNK);
    ac_cl_define_type(&launch, "MEASURED", call->inputs[0].info.type);
    ac_cl_build_alone(&launch);
    ac_cl_buffer(&launch, call->inputs[0].at);
    ac_cl_buffer(&launch, ac_normalization_input(call, AC_NORMALIZATION_SCALE));
    ac_cl_buffer(&launch, ac_normalization_input(call, AC_NORMALIZATION_BIAS));
    ac_cl_buffer(&launch, call->outputs[0].at);
    ac_cl_int(&launch, problem->length);
    ac_cl_int(&launch, problem->spread);
    ac_cl_float(&launch, problem->epsilon);
    ac_cl_fuse(&launch, problem->activation);
    return launch;
}

/* Passes COLUMNS too. */
static ac_cl_launch start_columns(const ac_call *call, const char *name)
{
    const ac_normalization_problem *problem = call->state;
    ac_cl_launch launch = start(call, name);
    ac_cl_buffer(&launch, ac_address_plus(call->scratch, problem->moments_offset));
    ac_cl_buffer(&launch, ac_address_plus(call->scratch, problem->factors_offset));
    ac_cl_int(&launch, problem->inner);
    ac_cl_int(&launch, problem->width);
    ac_cl_int(&launch, problem->chunks);
    return launch;
}

static ac_status run(const ac_call *call)
{
    const ac_normalization_problem *problem = call->state;
    if (problem->inner == 1) {
        ac_cl_launch launch = start(call, "normalize_rows");
        ac_cl_buffer(&launch, ac_normalization_output(call, AC_NORMALIZATION_MEAN));
        ac_cl_buffer(&launch, ac_normalization_output(call, AC_NORMALIZATION_INVERSE));
        ac_cl_int(&launch, problem->period);
        ac_cl_int(&launch, problem->repeat);
        launch.item_work = 128 + problem->length;
        return ac_cl_run_groups(&launch, problem->outer, 1, 1);
    }
    ac_cl_launch launch = start_columns(call, "measure_columns");
    launch.item_work = 16 * AC_NORMALIZATION_CHUNK;
    AC_TRY(ac_cl_run(&launch, problem->inner, problem->chunks, problem->outer));
    launch = start_columns(call, "merge_columns");
    launch.item_work = 32 * (int64_t)problem->chunks * problem->width;
    AC_TRY(ac_cl_run(&launch, problem->inner / problem->width, problem->outer, 1));
    launch = start_columns(call, "apply_columns");
    return ac_cl_run(&launch, ac_divide_up(problem->inner, 4), problem->length, problem->outer);
}

AC_NORMALIZATION_IMPLEMENTATIONS(ac_normalization_cl, .target = AC_TARGET_OPENCL, .f16 = AC_F16_TOO,
                                 .plan = plan, .run = run);
