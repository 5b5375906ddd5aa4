#include "backends/cpu/dynamic_quantization.h"
#include "backends/cpu/product/product.h"
#include "ops/neural/hybrid/hybrid.h"

static const char *plan(ac_call *call)
{
    const ac_hybrid_fully_connected_params *params = call->params;
    ac_hybrid_sizes sizes = ac_hybrid_sizes_of(call);
    ac_product *product = call->state;
    *product = (ac_product){
        .batches = 1,
        .rows = sizes.rows,
        .columns = sizes.columns,
        .depth = sizes.depth,
        .hybrid = {.bits = sizes.bits,
                   .block_size = sizes.block_size,
                   .is_signed = call->inputs[AC_WEIGHTS].info.type == AC_TYPE_S8,
                   .has_zero_points = call->inputs[AC_HYBRID_ZERO_POINTS].present,
                   .rows = params->rows},
    };
    return ac_product_plan_hybrid(call, product);
}

static void pack(const ac_call *call)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    ac_product_weights b = ac_product_matrix(call->state, weights->at.data,
                                             weights->info.strides[1], weights->info.strides[0]);
    b.scales = &call->inputs[AC_HYBRID_SCALES];
    b.zero_points = &call->inputs[AC_HYBRID_ZERO_POINTS];
    b.bias = &call->inputs[AC_HYBRID_BIAS];
    ac_product_pack(call, call->state, &b);
}

static ac_status run(const ac_call *call)
{
    const ac_hybrid_fully_connected_params *params = call->params;
    const ac_product *product = call->state;
    ac_product_job job = {
        .a = ac_matrix_of(&call->inputs[AC_SRC]),
        .addend = ac_matrix_of(&call->inputs[AC_HYBRID_RESIDUAL]),
        .dst = ac_matrix_of(&call->outputs[0]),
        .activation = params->activation,
    };
    ac_dynamic_scale whole;
    if (params->rows == AC_ROWS_BY_TENSOR) {
        whole = ac_tensor_scale(
            ac_range_of_matrix(call, job.a.data, job.a.row_stride, product->rows, product->depth));
        job.a_scale = &whole;
    }
    ac_product_run(call, product, &job);
    return AC_OK;
}

const ac_implementation ac_hybrid_fully_connected_cpu = {
    .name = "gemm",
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .f16 = AC_F16_TOO,
    .state_size = sizeof(ac_product),
    .packed_inputs = AC_HYBRID_PACKED_INPUTS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
