#include "backends/cpu/copy.h"
#include "backends/cpu/elementwise.h"
#include "backends/cpu/product/product.h"
#include "ops/neural/gemm/gemm.h"

static const char *plan(ac_call *call)
{
    const ac_gemm_params *params = call->params;
    ac_product *product = call->state;
    ac_operand factor = ac_gemm_factor(call, 0);
    ac_tensor_info a = ac_gemm_dense_rows(call, &factor, &call->scratch_bytes).info;
    *product = (ac_product){
        .batches = 1,
        .rows = a.shape[0],
        .columns = call->outputs[0].info.shape[1],
        .depth = a.shape[1],
        .scale = params->alpha,
    };
    return ac_product_plan(call, product, &a, &call->inputs[1].info);
}

static void pack(const ac_call *call)
{
    ac_operand b = ac_gemm_factor(call, 1);
    ac_product_weights weights =
        ac_product_matrix(call->state, b.at.data, b.info.strides[0], b.info.strides[1]);
    ac_product_pack(call, call->state, &weights);
}

/* Fills dst with beta x c. */
static void start_from_addend(const ac_call *call)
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
    ac_product_job job = {
        .a = ac_matrix_of(&a),
        .dst = ac_matrix_of(&call->outputs[0]),
        .activation = params->activation,
    };
    if (call->inputs[2].present) {
        start_from_addend(call);
        job.addend = job.dst;
    }
    ac_product_run(call, call->state, &job);
    return AC_OK;
}

#define ANY_TYPE                                                                                   \
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ROWS}, .state_size = sizeof(ac_product),                \
    .packed_inputs = 1 << 1, .packs_only_weights = true, .plan = plan, .pack = pack, .run = run

const ac_implementation ac_gemm_cpu = {.name = "gemm", ANY_TYPE};
const ac_implementation ac_gemm_f16_cpu = {.name = "f16_gemm", .f16 = AC_F16_ONLY, ANY_TYPE};
