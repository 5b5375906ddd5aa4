#include "backends/opencl/gemm.h"
#include "ops/neural/gemm/gemm.h"

static const char *plan(ac_call *call, bool packs_weights)
{
    ac_cl_gemm *gemm = call->state;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info, *dst = &call->outputs[0].info;
    *gemm = (ac_cl_gemm){
        .type = dst->type,
        .batches = 1,
        .rows = ac_info_extent(dst, 0, dst->rank - 1),
        .columns = weights->shape[0],
        .channels = weights->shape[1],
        .is_b_packed_input = packs_weights,
    };
    return ac_cl_gemm_plan(call, gemm);
}

static ac_cl_gemm_weights weights_of(const ac_call *call)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const size_t *strides = weights->info.strides;
    return (ac_cl_gemm_weights){weights->at, .column_stride = strides[0],
                                .depth_strides = {0, 0, strides[1]}};
}

static void pack(const ac_call *call)
{
    ac_cl_gemm_weights weights = weights_of(call);
    ac_cl_gemm_pack(call, call->state, &weights);
}

static ac_status run(const ac_call *call)
{
    const ac_cl_gemm *gemm = call->state;
    const ac_fully_connected_params *params = call->params;
    ac_cl_gemm_job job = {
        .a = {call->inputs[AC_SRC].at,
              .row_stride = (size_t)gemm->channels * ac_data_type_size(gemm->type)},
        .b = weights_of(call),
        .bias = ac_cl_matrix_of(&call->inputs[AC_BIAS]),
        .addend = ac_cl_matrix_of(&call->inputs[AC_RESIDUAL]),
        .dst = ac_cl_matrix_of(&call->outputs[0]),
        .alpha = 1,
        .beta = 1,
        .activation = params->activation,
    };
    return ac_cl_gemm_run(call, gemm, &job);
}

AC_CL_GEMM_IMPLEMENTATIONS(ac_fully_connected, .strides.outputs = AC_STRIDES_MATRIX);
