#include "ops/neural/gemm/gemm.h"

#include "backends/opencl/copy.h"
#include "backends/opencl/gemm.h"

static const char *plan(ac_call *call, bool packs_b)
{
    ac_cl_gemm *gemm = call->state;
    ac_operand factor = ac_gemm_factor(call, 0);
    ac_tensor_info a = ac_gemm_dense_rows(call, &factor, &call->scratch_bytes).info;
    *gemm = (ac_cl_gemm){
        .type = a.type,
        .batches = 1,
        .rows = a.shape[0],
        .columns = call->outputs[0].info.shape[1],
        .channels = a.shape[1],
        .is_b_packed_input = packs_b,
    };
    return ac_cl_gemm_plan(call, gemm);
}

static ac_cl_gemm_weights weights_of(const ac_call *call)
{
    ac_operand b = ac_gemm_factor(call, 1);
    return (ac_cl_gemm_weights){b.at, .column_stride = b.info.strides[1],
                                .depth_strides = {0, 0, b.info.strides[0]}};
}

static void pack(const ac_call *call)
{
    ac_cl_gemm_weights b = weights_of(call);
    ac_cl_gemm_pack(call, call->state, &b);
}

static ac_status run(const ac_call *call)
{
    const ac_gemm_params *params = call->params;
    ac_operand factor = ac_gemm_factor(call, 0), a = ac_gemm_dense_rows(call, &factor, NULL);
    if (!ac_same_strides(&a.info, &factor.info))
        AC_TRY(ac_cl_copy(call, &a, &factor));
    ac_cl_gemm_job job = {
        .a = ac_cl_matrix_of(&a),
        .b = weights_of(call),
        .addend = ac_cl_matrix_of(&call->inputs[2]),
        .dst = ac_cl_matrix_of(&call->outputs[0]),
        .alpha = params->alpha != 0 ? params->alpha : 1,
        .beta = params->beta,
        .activation = params->activation,
    };
    return ac_cl_gemm_run(call, call->state, &job);
}

AC_CL_GEMM_IMPLEMENTATIONS(ac_gemm, .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY});
