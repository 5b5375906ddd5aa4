#include "backends/cpu/copy.h"
#include "backends/cpu/elementwise.h"
#include "backends/cpu/gemm.h"
#include "ops/neural/gemm/gemm.h"

static const char *plan(ac_call *call)
{
    ac_gemm *gemm = call->state;
    ac_operand factor = ac_gemm_factor(call, 0);
    ac_tensor_info a = ac_gemm_dense_rows(call, &factor, &call->scratch_bytes).info;
    *gemm = (ac_gemm){
        .batches = 1,
        .rows = a.shape[0],
        .columns = call->outputs[0].info.shape[1],
        .segments = 1,
        .segment_length = a.shape[1],
    };
    ac_gemm_plan(call, gemm);
    return NULL;
}

static void pack(const ac_call *call)
{
    const ac_gemm_params *params = call->params;
    ac_operand b = ac_gemm_factor(call, 1);
    ac_gemm_weights source = {
        .data = b.at.data,
        .column_stride = b.info.strides[1],
        .depth_strides = {0, 0, b.info.strides[0]},
        .depth_sizes = {1, 1, b.info.shape[0]},
        .scale = params->alpha != 0 ? params->alpha : 1,
    };
    ac_gemm_pack(call, call->state, &source);
}

void ac_gemm_start_from_addend(const ac_call *call)
{
    const ac_gemm_params *params = call->params;
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_activations)->of[AC_ACTIVATION_LINEAR],
        .params = &(ac_activation){.a = params->beta},
        .dst = &call->outputs[0],
        .sources = {&call->inputs[2]},
        .result_type = AC_TYPE_F32,
        .source_types = {AC_TYPE_F32},
    };
    ac_elementwise_run(call, &work);
}

static ac_status run(const ac_call *call)
{
    const ac_gemm_params *params = call->params;
    ac_operand factor = ac_gemm_factor(call, 0), a = ac_gemm_dense_rows(call, &factor, NULL);
    if (!ac_same_strides(&a.info, &factor.info))
        ac_cpu_copy(call, &a, &factor);
    ac_gemm_job job = {
        .a = ac_matrix_of(&a),
        .dst = ac_matrix_of(&call->outputs[0]),
        .activation = params->activation,
    };
    if (call->inputs[2].present) {
        ac_gemm_start_from_addend(call);
        job.addend = job.dst;
    }
    ac_gemm_run(call, call->state, &job);
    return AC_OK;
}

const ac_implementation ac_gemm_cpu = {
    .name = "gemm",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_gemm),
    .packed_inputs = 1 << 1,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
