/* Fully connected, for every type, and the low-precision GEMM, whose B is the other way round. */
#include "ops/neural/gemm/gemm.h"
#include "ops/neural/gemm/quantized_product.h"

typedef struct state {
    ac_product product;
    ac_requantizer output;
    int depth_axis; /* of the weights */
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info, *dst = &call->outputs[0].info;
    self->output = ac_requantizer_of(call);
    self->depth_axis = call->op->variant != AC_LOW_PRECISION_GEMM;
    self->product = (ac_product){
        .batches = 1,
        .rows = ac_info_extent(dst, 0, dst->rank - 1),
        .columns = weights->shape[!self->depth_axis],
        .depth = weights->shape[self->depth_axis],
    };
    return ac_product_plan(call, &self->product, &call->inputs[AC_SRC].info, weights);
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const size_t *strides = weights->info.strides;
    ac_product_weights b = ac_product_matrix(&self->product, weights->at.data,
                                             strides[self->depth_axis], strides[!self->depth_axis]);
    ac_complete_weights(call, &self->output, &b);
    ac_product_pack(call, &self->product, &b);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    ac_product_job job = ac_layer_job(call, &self->output);
    job.a = (ac_matrix){call->inputs[AC_SRC].at.data,
                        .row_stride = (size_t)(self->product.depth * self->product.value_bytes)};
    ac_product_run(call, &self->product, &job);
    return AC_OK;
}

#define ANY_TYPE                                                                                   \
    .strides.outputs = AC_STRIDES_MATRIX, .state_size = sizeof(state),                             \
    .packed_inputs = AC_WEIGHTS_AND_BIAS, .packs_only_weights = true, .plan = plan, .pack = pack,  \
    .run = run

const ac_implementation ac_fully_connected_cpu = {.name = "gemm", ANY_TYPE};
const ac_implementation ac_fully_connected_f16_cpu = {
    .name = "f16_gemm", .f16 = AC_F16_ONLY, ANY_TYPE};
const ac_implementation ac_fully_connected_int8_cpu = {
    .name = "gemm_int8", .is_quantized = true, ANY_TYPE};
