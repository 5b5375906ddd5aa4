/* The innermost axis of the batches is one launch, and the host walks any others. */
#include "backends/opencl/copy.h"
#include "backends/opencl/gemm.h"
#include "ops/neural/gemm/gemm.h"

static ac_matmul product_of(const ac_call *call)
{
    ac_operand a = ac_gemm_dense_rows(call, &call->inputs[0], NULL);
    return ac_matmul_of(call, &a.info);
}

static size_t batch_stride(const ac_matmul *product, int operand)
{
    return (size_t)product->batches.strides[operand][product->batches.rank - 2];
}

static const char *plan(ac_call *call, bool packs_b)
{
    ac_cl_gemm *gemm = call->state;
    ac_gemm_dense_rows(call, &call->inputs[0], &call->scratch_bytes);
    ac_matmul product = product_of(call);
    if (packs_b && product.batches.rank > 2)
        return "its batches take several launches";
    *gemm = (ac_cl_gemm){
        .type = call->outputs[0].info.type,
        .batches = product.batches.shape[product.batches.rank - 2],
        .rows = product.rows,
        .columns = product.columns,
        .channels = product.depth,
        .is_b_packed_input = packs_b,
    };
    return ac_cl_gemm_plan(call, gemm);
}

static ac_cl_gemm_weights weights_of(const ac_matmul *product, ac_address at)
{
    return (ac_cl_gemm_weights){at, batch_stride(product, 2), product->b_strides[1],
                                .depth_strides = {0, 0, product->b_strides[0]}};
}

static void pack(const ac_call *call)
{
    ac_matmul product = product_of(call);
    ac_cl_gemm_weights b = weights_of(&product, call->inputs[1].at);
    ac_cl_gemm_pack(call, call->state, &b);
}

static ac_status run(const ac_call *call)
{
    const ac_cl_gemm *gemm = call->state;
    const ac_matmul_params *params = call->params;
    ac_operand a = ac_gemm_dense_rows(call, &call->inputs[0], NULL);
    if (!ac_same_strides(&a.info, &call->inputs[0].info))
        AC_TRY(ac_cl_copy(call, &a, &call->inputs[0]));
    ac_matmul product = product_of(call);
    for (int64_t first = 0; first < ac_loop_size(&product.batches); first += gemm->batches) {
        ac_cursor batch = ac_cursor_at(&product.batches, first);
        ac_cl_gemm_job job = {
            .a = {ac_address_plus(a.at, batch.offsets[1]), batch_stride(&product, 1),
                  product.a_strides[0], product.a_strides[1]},
            .b = weights_of(&product, ac_address_plus(call->inputs[1].at, batch.offsets[2])),
            .dst = {ac_address_plus(call->outputs[0].at, batch.offsets[0]),
                    batch_stride(&product, 0), product.dst_row_stride,
                    ac_data_type_size(gemm->type)},
            .alpha = params->alpha != 0 ? params->alpha : 1,
            .activation = params->activation,
        };
        AC_TRY(ac_cl_gemm_run(call, gemm, &job));
    }
    return AC_OK;
}

AC_CL_GEMM_IMPLEMENTATIONS(ac_matmul, .strides = {AC_STRIDES_ANY, AC_STRIDES_ROWS});
