/* GEMM, fully connected and matmul in half arithmetic. */
#include "backends/cpu/copy.h"
#include "backends/cpu/gemm_f16.h"
#include "ops/neural/gemm/gemm.h"

typedef struct state {
    ac_gemm_f16 gemm;
    size_t panels_offset; /* in scratch memory, where each run packs B */
} state;

static size_t plan_product(ac_call *call, int64_t batches, int64_t rows, int64_t columns,
                           int64_t depth)
{
    state *self = call->state;
    self->gemm = (ac_gemm_f16){batches, rows, columns, .segments = 1, .segment_length = depth};
    return ac_gemm_f16_plan(call, &self->gemm);
}

static void pack_matrix(const ac_call *call, void *panels, ac_gemm_weights b, size_t depth_stride)
{
    const state *self = call->state;
    b.depth_strides[2] = depth_stride;
    b.depth_sizes[0] = b.depth_sizes[1] = 1;
    b.depth_sizes[2] = self->gemm.segment_length;
    ac_gemm_f16_pack(call, &self->gemm, panels, &b);
}

static ac_operand with_dense_rows(const ac_call *call, const ac_operand *factor)
{
    ac_operand a = ac_gemm_dense_rows(call, factor, NULL);
    if (!ac_same_strides(&a.info, &factor->info))
        ac_cpu_copy(call, &a, factor);
    return a;
}

static const char *plan_fully_connected(ac_call *call)
{
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info, *dst = &call->outputs[0].info;
    call->packed_bytes = plan_product(call, 1, ac_info_extent(dst, 0, dst->rank - 1),
                                      weights->shape[0], weights->shape[1]);
    return ac_f16_declines(call);
}

static void pack_fully_connected(const ac_call *call)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    ac_gemm_weights b = {weights->at.data, .column_stride = weights->info.strides[0],
                         .bias = &call->inputs[AC_BIAS]};
    pack_matrix(call, call->packed.data, b, weights->info.strides[1]);
}

static ac_status run_fully_connected(const ac_call *call)
{
    const state *self = call->state;
    const ac_fully_connected_params *params = call->params;
    ac_gemm_f16_job job = {
        .a = {call->inputs[AC_SRC].at.data,
              .row_stride = (size_t)self->gemm.segment_length * sizeof(uint16_t)},
        .addend = ac_matrix_of(&call->inputs[AC_RESIDUAL]),
        .dst = ac_matrix_of(&call->outputs[0]),
        .panels = call->packed.data,
        .activation = params->activation,
    };
    ac_gemm_f16_run_job(call, &self->gemm, &job);
    return AC_OK;
}

const ac_implementation ac_fully_connected_f16_cpu = {
    .name = "f16_gemm",
    .output_strides = AC_STRIDES_MATRIX,
    .f16 = AC_F16_ONLY,
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan_fully_connected,
    .pack = pack_fully_connected,
    .run = run_fully_connected,
};

static const char *plan_gemm(ac_call *call)
{
    ac_operand factor = ac_gemm_factor(call, 0);
    ac_tensor_info a = ac_gemm_dense_rows(call, &factor, &call->scratch_bytes).info;
    call->packed_bytes =
        plan_product(call, 1, a.shape[0], call->outputs[0].info.shape[1], a.shape[1]);
    return ac_f16_declines(call);
}

static void pack_gemm(const ac_call *call)
{
    ac_operand b = ac_gemm_factor(call, 1);
    pack_matrix(call, call->packed.data,
                (ac_gemm_weights){b.at.data, .column_stride = b.info.strides[1]},
                b.info.strides[0]);
}

static ac_status run_gemm(const ac_call *call)
{
    const state *self = call->state;
    const ac_gemm_params *params = call->params;
    ac_operand factor = ac_gemm_factor(call, 0), a = with_dense_rows(call, &factor);
    ac_gemm_f16_job job = {
        .a = ac_matrix_of(&a),
        .dst = ac_matrix_of(&call->outputs[0]),
        .panels = call->packed.data,
        .scale = params->alpha,
        .activation = params->activation,
    };
    if (call->inputs[2].present) {
        ac_gemm_start_from_addend(call);
        job.addend = job.dst;
    }
    ac_gemm_f16_run_job(call, &self->gemm, &job);
    return AC_OK;
}

const ac_implementation ac_gemm_f16_cpu = {
    .name = "f16_gemm",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ROWS,
    .f16 = AC_F16_ONLY,
    .state_size = sizeof(state),
    .packed_inputs = 1 << 1,
    .packs_only_weights = true,
    .plan = plan_gemm,
    .pack = pack_gemm,
    .run = run_gemm,
};

/* The innermost axis of a matmul's batches is one job, and the others are walked. */
static ac_matmul matmul_of(const ac_call *call)
{
    ac_operand a = ac_gemm_dense_rows(call, &call->inputs[0], NULL);
    return ac_matmul_of(call, &a.info);
}

static size_t batch_stride(const ac_matmul *product, int operand)
{
    return (size_t)product->batches.strides[operand][product->batches.rank - 2];
}

static size_t plan_batches(ac_call *call)
{
    ac_gemm_dense_rows(call, &call->inputs[0], &call->scratch_bytes);
    ac_matmul product = matmul_of(call);
    return plan_product(call, product.batches.shape[product.batches.rank - 2], product.rows,
                        product.columns, product.depth);
}

static const char *plan_matmul(ac_call *call)
{
    state *self = call->state;
    size_t bytes = plan_batches(call);
    self->panels_offset = ac_reserve(&call->scratch_bytes, bytes);
    return ac_f16_declines(call);
}

static const char *plan_packed_matmul(ac_call *call)
{
    call->packed_bytes = plan_batches(call);
    if (!call->inputs[1].constant || matmul_of(call).batches.rank > 2)
        return "b is not constant, or its batches take several jobs";
    return ac_f16_declines(call);
}

static void pack_batches(const ac_call *call, const ac_matmul *product, void *panels,
                         ptrdiff_t offset)
{
    ac_gemm_weights b = {ac_advance(call->inputs[1].at.data, offset), batch_stride(product, 2),
                         .column_stride = product->b_strides[1]};
    pack_matrix(call, panels, b, product->b_strides[0]);
}

static void pack_matmul(const ac_call *call)
{
    ac_matmul product = matmul_of(call);
    pack_batches(call, &product, call->packed.data, 0);
}

static ac_status run_matmul(const ac_call *call)
{
    const state *self = call->state;
    const ac_matmul_params *params = call->params;
    ac_operand a = with_dense_rows(call, &call->inputs[0]);
    ac_matmul product = matmul_of(call);
    void *panels = call->packed_bytes ? call->packed.data
                                      : ac_advance(call->scratch.data, self->panels_offset);
    for (int64_t first = 0; first < ac_loop_size(&product.batches); first += self->gemm.batches) {
        ac_cursor batch = ac_cursor_at(&product.batches, first);
        if (!call->packed_bytes)
            pack_batches(call, &product, panels, batch.offsets[2]);
        ac_gemm_f16_job job = {
            .a = {ac_advance(a.at.data, batch.offsets[1]), product.a_strides[0],
                  batch_stride(&product, 1)},
            .dst = {ac_advance(call->outputs[0].at.data, batch.offsets[0]), product.dst_row_stride,
                    batch_stride(&product, 0)},
            .panels = panels,
            .scale = params->alpha,
            .activation = params->activation,
        };
        ac_gemm_f16_run_job(call, &self->gemm, &job);
    }
    return AC_OK;
}

#define MATMUL                                                                                     \
    .input_strides = AC_STRIDES_ANY, .output_strides = AC_STRIDES_ROWS, .f16 = AC_F16_ONLY,        \
    .state_size = sizeof(state), .run = run_matmul

const ac_implementation ac_matmul_packed_f16_cpu = {.name = "f16_packed_gemm",
                                                    MATMUL,
                                                    .packed_inputs = 1 << 1,
                                                    .plan = plan_packed_matmul,
                                                    .pack = pack_matmul};

const ac_implementation ac_matmul_f16_cpu = {.name = "f16_gemm", MATMUL, .plan = plan_matmul};
