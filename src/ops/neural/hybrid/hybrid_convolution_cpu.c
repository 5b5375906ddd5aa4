/* The last step is taken on each part of the sums while that is in the cache. */
#include "ops/neural/gemm/quantized_product.h"
#include "ops/neural/hybrid/hybrid_convolution.h"

enum { VALUES_AT_A_TIME = 2048 }; /* which stay in the first cache for the activation */

/* For each channel, as this run's scale and zero point make them. */
typedef struct terms {
    const ac_call *call;
    int32_t *offsets;
    float *multipliers, *bias;
} terms;

static const char *plan(ac_call *call)
{
    ac_hybrid_convolution *self = call->state;
    self->terms_offset = ac_reserve(
        &call->scratch_bytes, ac_size_multiply(call->outputs[0].info.shape[3], 3 * sizeof(float)));
    return ac_hybrid_convolution_plan(call, false);
}

static bool is_depthwise(const ac_inner_call *part)
{
    return part->implementation == &ac_quantized_depthwise_cpu;
}

static const char *plan_depthwise(ac_call *call)
{
    const ac_hybrid_convolution *self = call->state;
    if (call->inputs[AC_WEIGHTS].info.shape[3] != 1)
        return "a group has more than one channel";
    const char *reason = plan(call);
    return reason || is_depthwise(self->parts) ? reason : "the depthwise kernels do not take it";
}

static terms terms_of(const ac_call *call, int32_t zero_point)
{
    const ac_hybrid_convolution *self = call->state;
    int64_t channels = call->outputs[0].info.shape[3];
    const ac_operand *inputs = call->inputs;
    const uint32_t *filter_sums = call->packed.data, *offsets = inputs[AC_HYBRID_OFFSETS].at.data;
    const float *scales = inputs[AC_HYBRID_SCALES].at.data, *bias = inputs[AC_HYBRID_BIAS].at.data;
    const float *given_scale = inputs[AC_HYBRID_SRC_SCALE].at.data;
    float scale = given_scale ? *given_scale : 1;
    float *floats = ac_advance(call->scratch.data, (ptrdiff_t)self->terms_offset);
    terms result = {call, (int32_t *)(floats + 2 * channels), floats, floats + channels};
    for (int64_t c = 0; c < channels; c++) {
        result.offsets[c] =
            (int32_t)((offsets ? offsets[c] : 0) - (uint32_t)zero_point * filter_sums[c]);
        result.multipliers[c] = scales ? scale * scales[c] : 0;
        result.bias[c] = bias ? bias[c] : -0.0f;
    }
    return result;
}

static void *value_at(ac_matrix matrix, int64_t row, int64_t column)
{
    return matrix.data ? ac_advance(matrix.data, row * matrix.row_stride + column * sizeof(float))
                       : NULL;
}

static void take_zero_points_off(const ac_call *call, ac_finished_part part)
{
    const ac_hybrid_convolution *self = call->state;
    int64_t channels = call->outputs[0].info.shape[3], groups = ac_or_one(self->params.groups);
    int64_t group_size = channels / groups, end = part.first_column + part.columns;
    const int32_t *zero_points = (const int32_t *)call->packed.data + channels;
    const int32_t *windows = ac_advance(call->scratch.data, (ptrdiff_t)self->windows_offset);
    ac_matrix sums = ac_matrix_of(&call->outputs[0]);
    for (int64_t row = part.first_row; row < part.first_row + part.rows; row++) {
        for (int64_t c = part.first_column, next; c < end; c = next) {
            next = group_size == 1 ? end : ac_min(ac_round_up(c + 1, group_size), end);
            AC_KERNEL(call, ac_hybrid_convolvers)
                ->centre(value_at(sums, row, c), zero_points + c,
                         windows + row * groups + c / group_size, group_size == 1,
                         (size_t)(next - c));
        }
    }
}

static void finish(const void *argument, ac_finished_part part)
{
    const terms *own = argument;
    const ac_call *call = own->call;
    ac_activation activation = ((const ac_hybrid_convolution_params *)call->params)->activation;
    if (call->inputs[AC_HYBRID_ZERO_POINTS].present)
        take_zero_points_off(call, part);
    ac_matrix dst = ac_matrix_of(&call->outputs[0]);
    ac_matrix residual = ac_matrix_of(&call->inputs[AC_HYBRID_RESIDUAL]);
    ac_hybrid_ending ending = {
        .channels = (size_t)part.columns,
        .stride = dst.row_stride,
        .residual_stride = residual.row_stride,
        .offsets = own->offsets + part.first_column,
        .multipliers =
            call->inputs[AC_HYBRID_SCALES].present ? own->multipliers + part.first_column : NULL,
        .bias = own->bias + part.first_column,
    };
    bool is_fused = ac_activation_bounds(activation, &ending.low, &ending.high);
    int64_t step = is_fused ? part.rows : ac_divide_up(VALUES_AT_A_TIME, part.columns);
    for (int64_t done = 0; done < part.rows; done += step) {
        int64_t rows = ac_min(step, part.rows - done);
        ending.pixels = (size_t)rows;
        ending.sums = value_at(dst, part.first_row + done, part.first_column);
        ending.residual = value_at(residual, part.first_row + done, part.first_column);
        AC_KERNEL(call, ac_hybrid_convolvers)->finish(&ending);
        if (!is_fused)
            ac_activate_rows(call, activation, (ac_matrix){ending.sums, dst.row_stride, 0}, rows,
                             part.columns);
    }
}

static void run_part(const ac_call *call, ac_hybrid_part part, int32_t zero_point,
                     ac_finisher finisher)
{
    const ac_inner_call *inner = &((const ac_hybrid_convolution *)call->state)->parts[part];
    ac_hybrid_operands operands;
    ac_call request = ac_inner_completed(call, inner, ac_hybrid_request(call, part, &operands));
    (is_depthwise(inner) ? ac_run_depthwise_sums : ac_run_gemm_sums)(&request, (uint8_t)zero_point,
                                                                     finisher);
}

static ac_status run(const ac_call *call)
{
    const ac_operand *given = &call->inputs[AC_HYBRID_SRC_ZERO_POINT];
    int32_t zero_point =
        given->present ? (int32_t)ac_scalar_load(given->info.type, given->at.data) : 0;
    if (call->inputs[AC_HYBRID_ZERO_POINTS].present)
        run_part(call, AC_WINDOW_SUMS, zero_point, (ac_finisher){0});
    terms own = terms_of(call, zero_point);
    run_part(call, AC_PRODUCT_SUMS, zero_point, (ac_finisher){finish, &own});
    return AC_OK;
}

const ac_implementation ac_hybrid_depthwise_cpu = {AC_HYBRID_CONVOLUTION_IMPLEMENTATION,
                                                   .name = "depthwise_int8", .plan = plan_depthwise,
                                                   .run = run};
const ac_implementation ac_hybrid_convolution_cpu = {AC_HYBRID_CONVOLUTION_IMPLEMENTATION,
                                                     .name = "gemm_int8", .plan = plan, .run = run};
