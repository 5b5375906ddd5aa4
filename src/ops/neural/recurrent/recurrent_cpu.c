#include "backends/cpu/elementwise.h"
#include "backends/cpu/product/product.h"
#include "ops/neural/normalization/normalization.h"
#include "ops/neural/recurrent/recurrent.h"

#include <math.h>
#include <string.h>

typedef struct state {
    ac_recurrent layer;
    ac_product gemms[AC_RECURRENT_PRODUCTS];
} state;

static const char *plan(ac_call *call)
{
    state *own = call->state;
    if (ac_recurrent_is_hybrid(call))
        return "its weights are quantised";
    ac_recurrent_plan(call);
    for (int i = 0; i < AC_RECURRENT_PRODUCTS; i++) {
        const ac_recurrent_product *product = &own->layer.products[i];
        own->gemms[i] = (ac_product){
            .batches = own->layer.directions,
            .rows = product->rows,
            .columns = product->columns,
            .depth = product->depth,
        };
        if (product->rows)
            ac_product_plan(call, &own->gemms[i], &call->inputs[0].info, &call->inputs[0].info);
    }
    return NULL;
}

static void pack(const ac_call *call)
{
    const state *own = call->state;
    for (int i = 0; i < AC_RECURRENT_PRODUCTS; i++) {
        const ac_recurrent_product *product = &own->layer.products[i];
        if (!product->rows)
            continue;
        const size_t *strides = call->inputs[product->input].info.strides;
        ac_product_weights weights = ac_product_matrix(
            &own->gemms[i], ac_recurrent_weights(call, product), strides[2], strides[1]);
        weights.batch_stride = strides[0];
        ac_product_pack(call, &own->gemms[i], &weights);
    }
}

static ac_status zero(const ac_call *call, ac_address start, size_t bytes)
{
    (void)call;
    memset(start.data, 0, bytes);
    return AC_OK;
}

static ac_status multiply(const ac_call *call, int index, ac_address from, ac_address to)
{
    const state *own = call->state;
    const ac_recurrent_product *product = &own->layer.products[index];
    ac_product_job job = {
        .a = {from.data, (size_t)product->depth * sizeof(float), product->from_batch_stride},
        .dst = {to.data, product->to_row_stride, (size_t)product->rows * product->to_row_stride},
    };
    ac_product_run(call, &own->gemms[index], &job);
    return AC_OK;
}

/* One item of the batch, in one direction, at one step. */
typedef struct row {
    const ac_call *call;
    const ac_recurrent_params *params;
    const ac_recurrent_kernels *kernels;
    size_t units, outputs;
    const float *input_sums, *input_bias, *hidden_bias, *peepholes, *projection_bias, *scales;
    float *sums, *mixed, *second, *hidden, *cell;
} row;

static void clip(const row *at, float *values, size_t count, float limit)
{
    if (limit < INFINITY)
        ac_activate(at->call, (ac_activation){AC_ACTIVATION_CLAMP, -limit, limit}, values, count);
}

/* Turns R h, in place, into the values of some gates from `gate` on. Only one can have a peephole,
 * or a normalisation. */
static float *open_gates(const row *at, size_t gate, size_t gates, bool peeps,
                         ac_activation activation)
{
    size_t first = gate * at->units, count = gates * at->units;
    float *values = at->sums + first;
    at->kernels->accumulate(values, at->input_sums + first, NULL, count);
    if (peeps && at->peepholes)
        at->kernels->multiply_add(values, at->peepholes + first, at->cell, values, count);
    if (at->scales) {
        const ac_normalization_kernels *kernels = AC_KERNEL(at->call, ac_normalization_table);
        ac_moments moments = kernels->measure_row(values, count, AC_SPREAD_VARIANCE, 1e-8f);
        kernels->apply_row(values, values, count, moments, at->scales + first, NULL, 1);
    }
    if (at->input_bias)
        at->kernels->accumulate(values, at->input_bias + first, at->hidden_bias + first, count);
    clip(at, values, count, at->params->clip);
    ac_activate(at->call, activation, values, count);
    return values;
}

static void gru(const row *at, ac_recurrent_phase phase)
{
    size_t units = at->units;
    float *update = at->sums, *reset = update + units, *candidate = reset + units;
    if (phase != AC_PHASE_GRU_UPDATE)
        open_gates(at, 0, 2, false, at->params->gate);
    if (phase == AC_PHASE_GRU_RESET) {
        at->kernels->multiply_add(at->mixed, reset, at->hidden, NULL, units);
        return;
    }
    row rest = *at;
    if (phase == AC_PHASE_GRU_UPDATE) {
        memcpy(candidate, at->second, units * sizeof(float));
    } else {
        const float *input_bias = at->input_bias ? at->input_bias + 2 * units : NULL;
        if (input_bias)
            at->kernels->accumulate(candidate, at->hidden_bias + 2 * units, NULL, units);
        at->kernels->multiply_add(candidate, candidate, reset, input_bias, units);
        rest.input_bias = NULL;
    }
    open_gates(&rest, 2, 1, false, at->params->candidate);
    at->kernels->blend(at->hidden, update, at->hidden, candidate, units);
}

static void lstm(const row *at, float *result)
{
    enum { INPUT, OUTPUT, FORGET, CANDIDATE };
    const ac_recurrent_params *params = at->params;
    size_t units = at->units;
    const float *input = open_gates(at, INPUT, 1, true, params->gate);
    const float *candidate = open_gates(at, CANDIDATE, 1, false, params->candidate);
    if (params->coupled_gates) {
        at->kernels->blend(at->cell, input, candidate, at->cell, units);
    } else {
        const float *forget = open_gates(at, FORGET, 1, true, params->gate);
        at->kernels->multiply_add(at->cell, forget, at->cell, NULL, units);
        at->kernels->multiply_add(at->cell, input, candidate, at->cell, units);
    }
    clip(at, at->cell, units, params->cell_clip);
    const float *output = open_gates(at, OUTPUT, 1, true, params->gate);
    memcpy(result, at->cell, units * sizeof(float));
    ac_activate(at->call, params->output, result, units);
    at->kernels->multiply_add(result, output, result, NULL, units);
}

/* Returns whether the hidden state is now this step's. */
static bool run_phase(const row *at, ac_recurrent_phase phase)
{
    size_t bytes = at->outputs * sizeof(float);
    switch (phase) {
    case AC_PHASE_RNN:
        memcpy(at->hidden, open_gates(at, 0, 1, false, at->params->candidate), bytes);
        break;
    case AC_PHASE_LSTM: lstm(at, at->hidden); break;
    case AC_PHASE_LSTM_MIX: lstm(at, at->mixed); break;
    case AC_PHASE_PROJECTED:
        memcpy(at->hidden, at->second, bytes);
        if (at->projection_bias)
            at->kernels->accumulate(at->hidden, at->projection_bias, NULL, at->outputs);
        clip(at, at->hidden, at->outputs, at->params->projection_clip);
        break;
    default: gru(at, phase); break;
    }
    return phase != AC_PHASE_LSTM_MIX && phase != AC_PHASE_GRU_RESET;
}

static void *row_of(const ac_call *call, int input, int64_t index)
{
    bool present = input < call->input_count && call->inputs[input].present;
    return present ? ac_row(&call->inputs[input], index) : NULL;
}

static float *scratch_at(const ac_call *call, ac_recurrent_buffer buffer, int64_t index)
{
    return (float *)ac_advance(call->scratch.data,
                               ((const state *)call->state)->layer.offsets[buffer]) +
           index;
}

static row row_at(const ac_call *call, int64_t direction, int64_t item, int64_t time)
{
    const ac_recurrent *layer = call->state;
    int64_t index = direction * layer->batch + item, sums = layer->gates * layer->units;
    int64_t input_row = direction * layer->steps * layer->batch + time * layer->src_rows[0] +
                        item * layer->src_rows[1];
    const float *bias = row_of(call, AC_RECURRENT_BIAS, direction);
    return (row){
        .call = call,
        .params = &layer->params,
        .kernels = AC_KERNEL(call, ac_recurrent_table),
        .units = (size_t)layer->units,
        .outputs = (size_t)layer->outputs,
        .input_sums = scratch_at(call, AC_BUFFER_INPUT_SUMS, input_row * sums),
        .input_bias = bias,
        .hidden_bias = bias ? bias + sums : NULL,
        .peepholes = row_of(call, AC_RECURRENT_PEEPHOLES, direction),
        .projection_bias = row_of(call, AC_RECURRENT_PROJECTION_BIAS, direction),
        .scales = row_of(call, AC_RECURRENT_GATE_SCALES, direction),
        .sums = scratch_at(call, AC_BUFFER_SUMS, index * sums),
        .mixed = scratch_at(call, AC_BUFFER_MIXED, index * layer->units),
        .second = scratch_at(call, AC_BUFFER_SECOND, index * layer->outputs),
        .hidden = scratch_at(call, AC_BUFFER_HIDDEN, index * layer->outputs),
        .cell = scratch_at(call, AC_BUFFER_CELL, index * layer->units),
    };
}

typedef struct task {
    const ac_call *call;
    ac_recurrent_phase phase;
    int64_t step;
} task;

static void advance_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const task *work = argument;
    const ac_call *call = work->call;
    const ac_recurrent *layer = call->state;
    size_t bytes = (size_t)layer->outputs * sizeof(float);
    for (int64_t index = begin; index < end; index++) {
        int64_t direction = index / layer->batch, item = index % layer->batch;
        const int32_t *given = row_of(call, AC_RECURRENT_LENGTHS, item);
        int64_t length = given ? ac_min(*given, layer->steps) : layer->steps;
        bool is_over = work->step >= length;
        bool reverses = direction || layer->params.direction == AC_DIRECTION_REVERSE;
        int64_t time = reverses && !is_over ? length - 1 - work->step : work->step;

        row at = row_at(call, direction, item, time);
        if (is_over) /* the second product still reads it */
            memset(at.mixed, 0, at.units * sizeof(float));
        if ((!is_over && !run_phase(&at, work->phase)) || !call->outputs[0].present)
            continue;
        const int64_t *rows = layer->dst_rows;
        void *dst = ac_advance(call->outputs[0].at.data,
                               (time * rows[0] + item * rows[1] + direction * rows[2]) * bytes);
        if (is_over)
            memset(dst, 0, bytes);
        else
            memcpy(dst, at.hidden, bytes);
    }
}

static ac_status advance(const ac_call *call, ac_recurrent_phase phase, int64_t step)
{
    const ac_recurrent *layer = call->state;
    ac_parallel_for(call, layer->directions * layer->batch, 24 * layer->gates * layer->units,
                    advance_rows, &(task){call, phase, step});
    return AC_OK;
}

const ac_recurrent_target ac_recurrent_on_cpu = {zero, multiply, advance};

static ac_status run(const ac_call *call)
{
    return ac_recurrent_run(call, &ac_recurrent_on_cpu);
}

const ac_implementation ac_recurrent_cpu = {
    .name = "gemm",
    .state_size = sizeof(state),
    .packed_inputs = AC_RECURRENT_PACKED,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
