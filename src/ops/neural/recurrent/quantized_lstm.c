#include "ops/neural/recurrent/quantized_lstm.h"

#include <arm_compute/functions/recurrent.h>

#include "ops/neural/quantization/quantization.h"
#include "runtime/inner_call.h"

#include <math.h>

enum { SRC, WEIGHTS, RECURRENT_WEIGHTS, BIAS, OLD_HIDDEN, OLD_CELL };
enum { HIDDEN, CELL };
enum { GATES = 4, MAX_DEPTH = 32768, PRODUCT_OPERANDS = 4, COST_PER_UNIT = 32 };

static const ac_tensor_info gate_sums = {.type = AC_TYPE_QSYMM16, .quantization.scale = 0x1p-12f};
static const ac_tensor_info gates = {.type = AC_TYPE_QSYMM16, .quantization.scale = 0x1p-15f};

static ac_status expect_matrix(const ac_call *call, int index, unsigned types, int64_t rows,
                               int64_t columns)
{
    AC_TRY(ac_expect_quantized(call, index, types, AC_NO_AXIS));
    ac_tensor_info expected = ac_array_info(call->inputs[index].info.type, AC_LIST(rows, columns));
    return ac_expect_like(call, index, &expected);
}

static ac_status infer(ac_call *call)
{
    AC_TRY(ac_expect_rank(call, SRC, 2));
    AC_TRY(ac_expect_rank(call, OLD_HIDDEN, 2));
    int64_t batch = call->inputs[SRC].info.shape[0], inputs = call->inputs[SRC].info.shape[1];
    int64_t units = call->inputs[OLD_HIDDEN].info.shape[1];
    if (ac_max(inputs, units) > MAX_DEPTH)
        return AC_UNSUPPORTED("%" PRId64 " inputs or %" PRId64 " units are more than %d", inputs,
                              units, MAX_DEPTH);
    AC_TRY(expect_matrix(call, SRC, AC_ASYMMETRIC8_TYPES, batch, inputs));
    AC_TRY(expect_matrix(call, WEIGHTS, AC_QUANTIZED8_TYPES, GATES * units, inputs));
    AC_TRY(expect_matrix(call, RECURRENT_WEIGHTS, AC_QUANTIZED8_TYPES, GATES * units, units));
    AC_TRY(ac_expect_vector(call, BIAS, AC_TYPE_S32, GATES * units));
    AC_TRY(expect_matrix(call, OLD_HIDDEN, AC_ASYMMETRIC8_TYPES, batch, units));
    AC_TRY(expect_matrix(call, OLD_CELL, AC_TYPES(QSYMM16), batch, units));
    for (int i = HIDDEN; i <= CELL; i++) {
        const ac_tensor_info *old = &call->inputs[OLD_HIDDEN + i].info;
        if (call->outputs[i].info.type && !ac_same_encoding(&call->outputs[i].info, old))
            return AC_INVALID("%s must have the type, scale and zero point of the old one",
                              ac_operand_name_at(call->op->outputs, i).text);
        call->outputs[i].info = ac_info_like(old);
    }
    call->operations = 2.0 * GATES * (double)units * (double)batch * (double)(inputs + units);
    return AC_OK;
}

/* Of the input, and then of the hidden state. */
typedef struct state {
    ac_inner_call products[2];
    size_t sums[2];        /* in scratch memory */
    size_t logistic, tanh; /* in packed memory */
} state;

static ac_tensor_info sums_info(const ac_call *call)
{
    return ac_array_info(
        AC_TYPE_S32, AC_LIST(call->inputs[SRC].info.shape[0], call->inputs[WEIGHTS].info.shape[0]));
}

static ac_call product_request(const ac_call *call, int index, ac_operand *operands)
{
    const state *self = call->state;
    operands[0] = call->inputs[index ? OLD_HIDDEN : SRC];
    operands[1] = call->inputs[WEIGHTS + index];
    operands[1].info = ac_info_permuted(&operands[1].info, (const int[]){1, 0});
    operands[2] = index ? (ac_operand){0} : call->inputs[BIAS];
    operands[3] =
        ac_operand_at(sums_info(call), ac_address_plus(call->scratch, self->sums[index]), 0);
    return (ac_call){.op = &ac_op_gemm_lowp_matrix_multiply_core,
                     .params = "",
                     .inputs = operands,
                     .outputs = &operands[3],
                     .input_count = 3,
                     .output_count = 1};
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    ac_tensor_info sums = sums_info(call);
    if (ac_tensor_info_elements(&sums) > INT32_MAX / (int)sizeof(int32_t))
        return "its sums take 2 GiB";
    self->logistic = ac_reserve(&call->packed_bytes, ac_table_bytes(&gate_sums, &gates));
    self->tanh = ac_reserve(&call->packed_bytes, ac_table_bytes(&gate_sums, &gates));
    const char *reason = NULL;
    for (int i = 0; i < 2 && !reason; i++) {
        ac_operand operands[PRODUCT_OPERANDS];
        self->sums[i] = ac_reserve(&call->scratch_bytes, ac_tensor_info_dense_size(&sums));
        reason = ac_inner_plan(call, &self->products[i], product_request(call, i, operands), false);
    }
    return reason;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_operand operands[PRODUCT_OPERANDS];
    for (int i = 0; i < 2; i++)
        ac_inner_pack(call, &self->products[i], product_request(call, i, operands));
    ac_fill_activation_table(ac_advance(call->packed.data, (ptrdiff_t)self->logistic), &gate_sums,
                             &gates, (ac_activation){.kind = AC_ACTIVATION_LOGISTIC});
    ac_fill_activation_table(ac_advance(call->packed.data, (ptrdiff_t)self->tanh), &gate_sums,
                             &gates, (ac_activation){.kind = AC_ACTIVATION_TANH});
}

static double scale_of(const ac_call *call, int input)
{
    return call->inputs[input].info.quantization.scale;
}

/* Finite terms make no NaN. */
static float factor(double exact)
{
    return (float)fmin(exact, 0x1p90);
}

static ac_lstm_cell cell_of(const ac_call *call)
{
    const state *self = call->state;
    const ac_tensor_info *hidden = &call->inputs[OLD_HIDDEN].info;
    return (ac_lstm_cell){
        .src_factor = factor(0x1p12 * scale_of(call, SRC) * scale_of(call, WEIGHTS)),
        .hidden_factor =
            factor(0x1p12 * scale_of(call, OLD_HIDDEN) * scale_of(call, RECURRENT_WEIGHTS)),
        .update_factor = factor(0x1p-30 / scale_of(call, OLD_CELL)),
        .cell_factor = factor(0x1p12 * scale_of(call, OLD_CELL)),
        .output_factor = factor(0x1p-30 / scale_of(call, OLD_HIDDEN)),
        .hidden = ac_byte_code_of(hidden, (ac_activation){0}),
        .units = (size_t)hidden->shape[1],
        .batch = (size_t)hidden->shape[0],
        .src_sums = ac_address_plus(call->scratch, self->sums[0]),
        .hidden_sums = ac_address_plus(call->scratch, self->sums[1]),
        .logistic = ac_address_plus(call->packed, self->logistic),
        .tanh = ac_address_plus(call->packed, self->tanh),
        .old_cell = call->inputs[OLD_CELL].at,
        .new_cell = call->outputs[CELL].at,
        .new_hidden = call->outputs[HIDDEN].at,
    };
}

static void update_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    ac_lstm_cell cell = cell_of(call);
    for (int64_t row = begin; row < end; row++)
        AC_KERNEL(call, ac_quantized_lstm_row)(&cell, (size_t)row);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    ac_operand operands[PRODUCT_OPERANDS];
    for (int i = 0; i < 2; i++)
        AC_TRY(ac_inner_run(call, &self->products[i], product_request(call, i, operands)));
    ac_lstm_cell cell = cell_of(call);
#if AC_WITH_OPENCL
    if (ac_context_is_device(call->context))
        return ac_quantized_lstm_cell_cl(call, &cell);
#endif
    ac_parallel_for(call, (int64_t)cell.batch, COST_PER_UNIT * (int64_t)cell.units, update_rows,
                    call);
    return AC_OK;
}

#define STEP_ON(device)                                                                            \
    &(const ac_implementation)                                                                     \
    {                                                                                              \
        .name = "gemm_int8", .target = (device), .state_size = sizeof(state),                      \
        .packed_inputs = 1 << WEIGHTS | 1 << RECURRENT_WEIGHTS | 1 << BIAS,                        \
        .packs_only_weights = true, .plan = plan, .pack = pack, .run = run,                        \
    }

const ac_operator ac_op_lstm_quantized = {
    .name = "lstm_quantized",
    .inputs = "src weights recurrent_weights bias? old_hidden old_cell",
    .outputs = "hidden cell",
    .traits = AC_TRAIT_IN_PLACE,
    .infer = infer,
    .implementations =
        AC_IMPLEMENTATIONS(STEP_ON(AC_TARGET_CPU), AC_OPENCL(STEP_ON(AC_TARGET_OPENCL))),
};

ac_status ac_lstm_quantized_configure(ac_tensor *src, ac_tensor *weights,
                                      ac_tensor *recurrent_weights, ac_tensor *bias,
                                      ac_tensor *old_hidden, ac_tensor *old_cell, ac_tensor *hidden,
                                      ac_tensor *cell, ac_function **function)
{
    return ac_configure(&ac_op_lstm_quantized,
                        AC_TENSORS(src, weights, recurrent_weights, bias, old_hidden, old_cell),
                        AC_TENSORS(hidden, cell), NULL, function);
}
