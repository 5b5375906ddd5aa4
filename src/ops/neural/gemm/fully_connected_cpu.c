#include "backends/cpu/gemm.h"
#include "ops/neural/gemm/gemm.h"

static const char *plan(ac_call *call)
{
    ac_gemm *gemm = call->state;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info, *dst = &call->outputs[0].info;
    *gemm = (ac_gemm){
        .batches = 1,
        .rows = ac_info_extent(dst, 0, dst->rank - 1),
        .columns = weights->shape[0],
        .segments = 1,
        .segment_length = weights->shape[1],
    };
    ac_gemm_plan(call, gemm);
    return NULL;
}

static void pack(const ac_call *call)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    ac_gemm_weights source = {
        .data = weights->at.data,
        .column_stride = weights->info.strides[0],
        .depth_strides = {0, 0, weights->info.strides[1]},
        .depth_sizes = {1, 1, weights->info.shape[1]},
        .scale = 1,
        .bias = &call->inputs[AC_BIAS],
    };
    ac_gemm_pack(call, call->state, &source);
}

static ac_status run(const ac_call *call)
{
    const ac_gemm *gemm = call->state;
    const ac_fully_connected_params *params = call->params;
    ac_gemm_job job = {
        .a = {call->inputs[AC_SRC].at.data,
              .row_stride = (size_t)gemm->segment_length * sizeof(float)},
        .addend = ac_matrix_of(&call->inputs[AC_RESIDUAL]),
        .dst = ac_matrix_of(&call->outputs[0]),
        .activation = params->activation,
    };
    ac_gemm_run(call, gemm, &job);
    return AC_OK;
}

const ac_implementation ac_fully_connected_cpu = {
    .name = "gemm",
    .output_strides = AC_STRIDES_MATRIX,
    .state_size = sizeof(ac_gemm),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
