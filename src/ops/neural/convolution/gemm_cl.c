/* Convolution as a matrix product with a row for each output pixel, and a batch for each group. */
#include "backends/opencl/gemm.h"
#include "backends/opencl/real.h"
#include "ops/neural/convolution/convolution.h"
#include "ops/neural/window_cl.h"

static const char *plan(ac_call *call, bool packs_weights)
{
    ac_cl_gemm *gemm = call->state;
    const ac_convolution_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info, *dst = &call->outputs[0].info;
    int64_t groups = ac_or_one(params->groups);
    *gemm = (ac_cl_gemm){
        .type = dst->type,
        .batches = groups,
        .rows = ac_info_extent(dst, 0, 3),
        .columns = dst->shape[3] / groups,
        .channels = src->shape[3] / groups,
        .is_b_packed_input = packs_weights,
    };
    ac_window window = ac_convolution_window(call);
    gemm->patches = ac_cl_patches_of(&window, src->shape + 1, dst->shape + 1);
    const char *reason = ac_convolution_declines(call, AC_CONVOLUTION_GEMM);
    reason = reason ? reason : ac_cl_check_window(&window, src);
    return reason ? reason : ac_cl_gemm_plan(call, gemm);
}

static ac_cl_gemm_weights weights_of(const ac_call *call)
{
    const ac_cl_gemm *gemm = call->state;
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const size_t *strides = weights->info.strides;
    return (ac_cl_gemm_weights){
        .at = weights->at,
        .batch_stride = (size_t)gemm->columns * strides[0],
        .column_stride = strides[0],
        .depth_strides = {strides[1], strides[2], strides[3]},
    };
}

static void pack(const ac_call *call)
{
    ac_cl_gemm_weights weights = weights_of(call);
    ac_cl_gemm_pack(call, call->state, &weights);
}

/* Each group has the next `channels` columns. */
static ac_cl_matrix in_groups(const ac_operand *operand, int64_t channels)
{
    ac_cl_matrix matrix = ac_cl_matrix_of(operand);
    matrix.batch_stride = (size_t)channels * matrix.column_stride;
    return matrix;
}

static ac_status run(const ac_call *call)
{
    const ac_cl_gemm *gemm = call->state;
    const ac_convolution_params *params = call->params;
    ac_cl_gemm_job job = {
        .a = in_groups(&call->inputs[AC_SRC], gemm->channels),
        .b = weights_of(call),
        .bias = in_groups(&call->inputs[AC_BIAS], gemm->columns),
        .addend = in_groups(&call->inputs[AC_RESIDUAL], gemm->columns),
        .dst = in_groups(&call->outputs[0], gemm->columns),
        .alpha = 1,
        .beta = 1,
        .activation = params->activation,
    };
    return ac_cl_gemm_run(call, gemm, &job);
}

AC_CL_GEMM_IMPLEMENTATIONS(ac_convolution_gemm, .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX});

/* Half arithmetic gains about as much as Winograd does in F32, and needs no conversions. */
static const char *plan_half(ac_call *call)
{
    return ac_cl_computes_halves(call, AC_TYPE_F16) ? plan_constant(call) : "it needs cl_khr_fp16";
}

const ac_implementation ac_convolution_gemm_f16_cl = {
    .name = "f16_packed_gemm",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .f16 = AC_F16_ONLY,
    .state_size = sizeof(ac_cl_gemm),
    .packed_inputs = 1 << AC_WEIGHTS,
    .packs_only_weights = true,
    .plan = plan_half,
    .pack = pack,
    .run = run,
};
