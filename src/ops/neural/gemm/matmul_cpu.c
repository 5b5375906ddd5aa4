#include "backends/cpu/copy.h"
#include "backends/cpu/product/product.h"
#include "ops/neural/gemm/gemm.h"

typedef struct state {
    ac_matmul matmul;
    ac_product product;
    size_t b_batch_stride; /* if B is packed */
} state;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_matmul_params *params = call->params;
    ac_operand a = ac_gemm_dense_rows(call, &call->inputs[0], &call->scratch_bytes);
    self->matmul = ac_matmul_of(call, &a.info);
    self->product = (ac_product){
        .batches = ac_loop_size(&self->matmul.batches),
        .rows = self->matmul.rows,
        .columns = self->matmul.columns,
        .depth = self->matmul.depth,
        .b_count = self->product.b_count,
        .scale = params->alpha,
        .packs_while_running = self->product.b_count == 0,
    };
    return ac_product_plan(call, &self->product, &a.info, &call->inputs[1].info);
}

static const char *plan_packed(ac_call *call)
{
    state *self = call->state;
    const ac_tensor_info *b = &call->inputs[1].info;
    int batch_rank = (int)ac_max(b->rank - 2, 0);
    if (!call->inputs[1].constant)
        return "b is not constant";
    if (!ac_info_merge_axes(b, 0, batch_rank, &self->b_batch_stride))
        return "the matrices of b are not evenly spaced";
    self->product.b_count = ac_info_extent(b, 0, batch_rank);
    const char *reason = plan(call);
    ac_loop *loop = &self->matmul.batches; /* which now counts matrices of b, and not bytes */
    for (int axis = 0; axis < loop->rank; axis++)
        loop->strides[2][axis] /= (ptrdiff_t)ac_max((int64_t)self->b_batch_stride, 1);
    return reason;
}

static ac_product_weights weights_of(const ac_call *call)
{
    const state *self = call->state;
    ac_product_weights b = ac_product_matrix(&self->product, call->inputs[1].at.data,
                                             self->matmul.b_strides[0], self->matmul.b_strides[1]);
    b.batch_stride = self->b_batch_stride;
    return b;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_product_weights b = weights_of(call);
    ac_product_pack(call, &self->product, &b);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_matmul_params *params = call->params;
    ac_operand a = ac_gemm_dense_rows(call, &call->inputs[0], NULL);
    if (call->scratch_bytes)
        ac_cpu_copy(call, &a, &call->inputs[0]);
    ac_product_job job = {
        .a = {a.at.data, .row_stride = self->matmul.a_strides[0]},
        .dst = {call->outputs[0].at.data, .row_stride = self->matmul.dst_row_stride},
        .b = weights_of(call),
        .batches = &self->matmul.batches,
        .activation = params->activation,
    };
    ac_product_run(call, &self->product, &job);
    return AC_OK;
}

#define ANY_TYPE                                                                                   \
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ROWS}, .state_size = sizeof(state), .run = run
#define PACKED                                                                                     \
    .packed_inputs = 1 << 1, .packs_only_weights = true, .plan = plan_packed, .pack = pack

const ac_implementation ac_matmul_packed_cpu = {.name = "packed_gemm", PACKED, ANY_TYPE};
const ac_implementation ac_matmul_packed_f16_cpu = {
    .name = "f16_packed_gemm", .f16 = AC_F16_ONLY, PACKED, ANY_TYPE};
const ac_implementation ac_matmul_cpu = {.name = "gemm", .plan = plan, ANY_TYPE};
const ac_implementation ac_matmul_f16_cpu = {
    .name = "f16_gemm", .f16 = AC_F16_ONLY, .plan = plan, ANY_TYPE};
