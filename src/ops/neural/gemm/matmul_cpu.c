#include "backends/cpu/copy.h"
#include "backends/cpu/elementwise.h"
#include "backends/cpu/gemm.h"
#include "backends/cpu/matrix_vector.h"
#include "ops/neural/gemm/gemm.h"

/* Results in one item of a product with a vector, from rows of the matrix and from columns. */
enum { DOT_PIECE = 32, COMBINED_PIECE = 512 };

typedef struct state {
    ac_matmul product;
    ac_gemm gemm;
    size_t b_batch_stride; /* if B is packed */
} state;

static float alpha_of(const ac_call *call)
{
    const ac_matmul_params *params = call->params;
    return params->alpha != 0 ? params->alpha : 1;
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    ac_operand a = ac_gemm_dense_rows(call, &call->inputs[0], &call->scratch_bytes);
    self->product = ac_matmul_of(call, &a.info);
    self->gemm = (ac_gemm){
        .batches = ac_loop_size(&self->product.batches),
        .rows = self->product.rows,
        .columns = self->product.columns,
        .segments = 1,
        .segment_length = self->product.depth,
        .b_count = self->gemm.b_count,
        .packs_while_running = self->gemm.b_count == 0,
    };
    ac_gemm_plan(call, &self->gemm);
    return NULL;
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
    self->gemm.b_count = ac_info_extent(b, 0, batch_rank);
    plan(call);
    ac_loop *loop = &self->product.batches; /* which now counts matrices of b, and not bytes */
    for (int axis = 0; axis < loop->rank; axis++)
        loop->strides[2][axis] /= (ptrdiff_t)ac_max((int64_t)self->b_batch_stride, 1);
    return NULL;
}

static ac_gemm_weights weights_of(const ac_call *call)
{
    const state *self = call->state;
    return (ac_gemm_weights){
        .data = call->inputs[1].at.data,
        .batch_stride = self->b_batch_stride,
        .column_stride = self->product.b_strides[1],
        .depth_strides = {0, 0, self->product.b_strides[0]},
        .depth_sizes = {1, 1, self->product.depth},
        .scale = alpha_of(call),
    };
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_gemm_weights b = weights_of(call);
    ac_gemm_pack(call, &self->gemm, &b);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_matmul_params *params = call->params;
    ac_operand a = ac_gemm_dense_rows(call, &call->inputs[0], NULL);
    if (call->scratch_bytes)
        ac_cpu_copy(call, &a, &call->inputs[0]);
    ac_gemm_job job = {
        .a = {a.at.data, .row_stride = self->product.a_strides[0]},
        .dst = {call->outputs[0].at.data, .row_stride = self->product.dst_row_stride},
        .b = weights_of(call),
        .batches = &self->product.batches,
        .activation = params->activation,
    };
    ac_gemm_run(call, &self->gemm, &job);
    return AC_OK;
}

const ac_implementation ac_matmul_packed_cpu = {
    .name = "packed_gemm",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(state),
    .packed_inputs = 1 << 1,
    .packs_only_weights = true,
    .plan = plan_packed,
    .pack = pack,
    .run = run,
};

const ac_implementation ac_matmul_cpu = {
    .name = "gemm",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(state),
    .plan = plan,
    .run = run,
};

/* One factor is a vector, and the other is read where it lies. */
typedef struct vector_state {
    ac_matmul product;
    int matrix; /* which input */
    bool takes_dots;
    int64_t results, piece;
    size_t row_stride, dst_stride;
} vector_state;

static const char *plan_vector(ac_call *call)
{
    vector_state *self = call->state;
    ac_matmul product = self->product = ac_matmul_of(call, &call->inputs[0].info);
    if (product.rows > 1 && product.columns > 1)
        return "neither factor is a vector";
    bool is_b = product.columns > 1;
    self->matrix = is_b;
    size_t depth_strides[] = {product.a_strides[1], product.b_strides[0]};
    size_t result_stride = is_b ? product.b_strides[1] : product.a_strides[0];
    self->results = product.rows * product.columns;
    self->dst_stride = is_b ? sizeof(float) : product.dst_row_stride;
    self->takes_dots = depth_strides[is_b] == sizeof(float);
    self->row_stride = self->takes_dots ? result_stride : depth_strides[is_b];
    self->piece = self->takes_dots ? DOT_PIECE : COMBINED_PIECE;
    if (depth_strides[!is_b] != sizeof(float) ||
        (!self->takes_dots &&
         (result_stride != sizeof(float) || self->dst_stride != sizeof(float))))
        return "a factor has no dense axis";
    return NULL;
}

static void multiply_pieces(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const vector_state *self = call->state;
    const ac_matmul_params *params = call->params;
    const ac_matrix_vector_kernels *kernels = AC_KERNEL(call, ac_matrix_vector_f32);
    int64_t pieces = ac_divide_up(self->results, self->piece), depth = self->product.depth;
    for (int64_t item = begin; item < end; item++) {
        ac_cursor batch = ac_cursor_at(&self->product.batches, item / pieces);
        int64_t first = item % pieces * self->piece;
        int64_t count = ac_min(self->piece, self->results - first);
        const float *factors[] = {ac_advance(call->inputs[0].at.data, batch.offsets[1]),
                                  ac_advance(call->inputs[1].at.data, batch.offsets[2])};
        ac_matrix_vector work = {
            .matrix = ac_advance(factors[self->matrix],
                                 first * (self->takes_dots ? self->row_stride : sizeof(float))),
            .vector = factors[!self->matrix],
            .rows = (size_t)(self->takes_dots ? count : depth),
            .row_step = self->row_stride / sizeof(float),
            .length = (size_t)(self->takes_dots ? depth : count),
            .segments = 1,
            .offsets = (const int32_t[]){0},
            .scale = alpha_of(call),
            .dst =
                ac_advance(call->outputs[0].at.data, batch.offsets[0] + first * self->dst_stride),
            .dst_step = self->dst_stride / sizeof(float),
        };
        (self->takes_dots ? kernels->dot : kernels->combine)(&work);
        ac_activate_rows(call, params->activation, (ac_matrix){work.dst, self->dst_stride, 0},
                         count, 1);
    }
}

static ac_status run_vector(const ac_call *call)
{
    const vector_state *self = call->state;
    int64_t pieces = ac_divide_up(self->results, self->piece);
    ac_parallel_for(call, ac_loop_size(&self->product.batches) * pieces,
                    ac_min(self->piece, self->results) * self->product.depth, multiply_pieces,
                    call);
    return AC_OK;
}

const ac_implementation ac_matmul_vector_cpu = {
    .name = "vector",
    .input_strides = AC_STRIDES_ANY,
    .output_strides = AC_STRIDES_ROWS,
    .state_size = sizeof(vector_state),
    .plan = plan_vector,
    .run = run_vector,
};
