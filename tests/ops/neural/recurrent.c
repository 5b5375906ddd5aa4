#include "ops/activations.h"

#include <math.h>
#include <string.h>

enum { RNN = 1, GRU = 3, LSTM = 4, MOST_UNITS = 72 };

typedef struct layer {
    const ac_recurrent_params *params;
    int gates, steps, directions, batch, inputs, units, outputs;
    array *src, *weights, *recurrent, *bias, *lengths, *initial_hidden, *initial_cell;
    array *peepholes, *projection, *projection_bias, *scales;
    bool is_hybrid; /* then the batch is 1, and the weights above are dequantised */

    /* The sequence in hand. */
    int direction;
    double x[MOST_UNITS], h[MOST_UNITS], c[MOST_UNITS];
} layer;

static double get(const array *from, int64_t index)
{
    return from ? array_get(from, index) : 0;
}

static double bounded(double value, float limit)
{
    return limit > 0 ? fmin(fmax(value, -limit), limit) : value;
}

static double apply(ac_activation given, ac_activation_kind usual, double value)
{
    return activate(given.kind ? given : (ac_activation){.kind = usual}, value);
}

/* As dynamic_quantization and back, by the range of `all`. */
static double on_grid(double value, const double *all, int64_t count)
{
    float low = 0, high = 0;
    for (int64_t i = 0; i < count; i++) {
        low = fminf(low, (float)all[i]);
        high = fmaxf(high, (float)all[i]);
    }
    float scale = high > low ? (high - low) / 255 : 1, zero = nearbyintf(-low / scale);
    return scale *
           (bounded(nearbyintf((float)value / scale) + zero - 127.5, 127.5f) + 127.5 - zero);
}

static double dot(const layer *l, const array *weights, int row, const double *values)
{
    const int64_t *shape = weights->info.shape;
    double sum = 0;
    for (int i = 0; i < shape[2]; i++)
        sum += array_get(weights, (l->direction * shape[1] + row) * shape[2] + i) * values[i];
    return sum;
}

static double bias_of(const layer *l, int half, int row)
{
    return get(l->bias, (l->direction * 2 + half) * l->gates * l->units + row);
}

static void normalize(const layer *l, int gate, double *sums)
{
    double mean = 0, variance = 0;
    for (int i = 0; i < l->units; i++)
        mean += sums[i] / l->units;
    for (int i = 0; i < l->units; i++)
        variance += pow(sums[i] - mean, 2) / l->units;
    for (int i = 0; i < l->units; i++)
        sums[i] = (sums[i] - mean) / sqrt(variance + 1e-8) *
                  array_get(l->scales, (l->direction * 4 + gate) * l->units + i);
}

static void gate_of(const layer *l, int gate, const double *h, double *values)
{
    bool is_candidate = gate == l->gates - 1;
    for (int i = 0, row = gate * l->units; i < l->units; i++, row++) {
        values[i] = dot(l, l->weights, row, l->x) + dot(l, l->recurrent, row, h);
        if (!is_candidate)
            values[i] += get(l->peepholes, l->direction * 3 * l->units + row) * l->c[i];
    }
    if (l->scales)
        normalize(l, gate, values);
    for (int i = 0, row = gate * l->units; i < l->units; i++, row++) {
        double sum = bounded(values[i] + bias_of(l, 0, row) + bias_of(l, 1, row), l->params->clip);
        values[i] = is_candidate ? apply(l->params->candidate, AC_ACTIVATION_TANH, sum)
                                 : apply(l->params->gate, AC_ACTIVATION_LOGISTIC, sum);
    }
}

static void gru_step(layer *l, double *next)
{
    double update[MOST_UNITS], reset[MOST_UNITS], mixed[MOST_UNITS];
    gate_of(l, 0, l->h, update);
    gate_of(l, 1, l->h, reset);
    for (int i = 0; i < l->units; i++)
        mixed[i] = reset[i] * l->h[i];
    gate_of(l, 2, mixed, next);
    for (int i = 0, row = 2 * l->units; i < l->units; i++, row++) {
        double linear = dot(l, l->weights, row, l->x) + bias_of(l, 0, row) +
                        reset[i] * (dot(l, l->recurrent, row, l->h) + bias_of(l, 1, row));
        if (l->params->linear_before_reset)
            next[i] =
                apply(l->params->candidate, AC_ACTIVATION_TANH, bounded(linear, l->params->clip));
        next[i] = update[i] * l->h[i] + (1 - update[i]) * next[i];
    }
}

static void lstm_step(layer *l, double *next)
{
    double input[MOST_UNITS], output[MOST_UNITS], forget[MOST_UNITS], candidate[MOST_UNITS];
    gate_of(l, 0, l->h, input);
    gate_of(l, 2, l->h, forget);
    gate_of(l, 3, l->h, candidate);
    for (int i = 0; i < l->units; i++) {
        double kept = l->params->coupled_gates ? 1 - input[i] : forget[i];
        l->c[i] = bounded(kept * l->c[i] + input[i] * candidate[i], l->params->cell_clip);
    }
    gate_of(l, 1, l->h, output);
    for (int i = 0; i < l->units; i++)
        next[i] = output[i] *= apply(l->params->output, AC_ACTIVATION_TANH, l->c[i]);
    for (int i = 0; l->projection && i < l->outputs; i++)
        next[i] = bounded(dot(l, l->projection, i, output) +
                              get(l->projection_bias, l->direction * l->outputs + i),
                          l->params->projection_clip);
}

static void quantize_step(layer *l)
{
    double all[MOST_UNITS];
    for (int i = 0; i < l->src->count; i++)
        all[i] = array_get(l->src, i);
    for (int i = 0; i < l->inputs; i++)
        l->x[i] = on_grid(l->x[i], all, l->src->count);
    memcpy(all, l->h, sizeof all);
    for (int i = 0; i < l->outputs; i++)
        l->h[i] = on_grid(all[i], all, l->outputs);
}

static void run_sequence(layer *l, int item, array *dst, array *hidden, array *cell)
{
    bool batch_first = l->params->batch_first;
    int64_t state =
        batch_first ? item * l->directions + l->direction : l->direction * l->batch + item;
    int length = l->lengths ? (int)fmin(array_get(l->lengths, item), l->steps) : l->steps;
    for (int i = 0; i < l->outputs; i++)
        l->h[i] = get(l->initial_hidden, state * l->outputs + i);
    for (int i = 0; i < l->units; i++)
        l->c[i] = get(l->initial_cell, state * l->units + i);

    for (int step = 0; step < length; step++) {
        int t =
            l->direction || l->params->direction == AC_DIRECTION_REVERSE ? length - 1 - step : step;
        int64_t row = batch_first ? item * l->steps + t : t * l->batch + item;
        for (int i = 0; i < l->inputs; i++)
            l->x[i] = array_get(l->src, row * l->inputs + i);
        if (l->is_hybrid)
            quantize_step(l);
        double next[MOST_UNITS] = {0};
        if (l->gates == RNN)
            gate_of(l, 0, l->h, next);
        else
            (l->gates == GRU ? gru_step : lstm_step)(l, next);
        memcpy(l->h, next, sizeof next);
        row = batch_first ? row * l->directions + l->direction
                          : (t * l->directions + l->direction) * l->batch + item;
        for (int i = 0; dst && i < l->outputs; i++)
            array_set(dst, row * l->outputs + i, l->h[i]);
    }
    for (int i = 0; hidden && i < l->outputs; i++)
        array_set(hidden, state * l->outputs + i, l->h[i]);
    for (int i = 0; cell && i < l->units; i++)
        array_set(cell, state * l->units + i, l->c[i]);
}

static array *input_if(sweep *s, bool present, ac_list shape, double size)
{
    if (!present)
        return sweep_no_input(s);
    array *values = sweep_input(s, ac_array_info(AC_TYPE_F32, shape));
    sweep_fill(s, values, -size, size);
    return values;
}

static array *output_if(sweep *s, bool present, ac_list shape)
{
    return present ? sweep_output(s, ac_array_info(AC_TYPE_F32, shape)) : sweep_no_output(s);
}

static ac_list state_shape(const layer *l, int width)
{
    return l->params->batch_first ? AC_LIST(l->batch, l->directions, width)
                                  : AC_LIST(l->directions, l->batch, width);
}

static array *draw_weights(sweep *s, const layer *l, ac_list shape, double size)
{
    ac_data_type type = s->number % 2 ? AC_TYPE_U8 : AC_TYPE_S8;
    return l->is_hybrid ? sweep_input(s, ac_array_info(type, shape))
                        : input_if(s, true, shape, size);
}

/* Draws the scales and zero points of some bytes, and returns what those then stand for. */
static array *dequantize(sweep *s, const array *bytes, double size)
{
    const int64_t *shape = bytes->info.shape;
    ac_list each = {sweep_int(s, 1, 2), {shape[0], shape[1]}};
    array *scales = input_if(s, true, each, size / 255);
    array *zero_points = sweep_one_in(s, 3) ? sweep_no_input(s)
                                            : sweep_input(s, ac_array_info(bytes->info.type, each));
    array *values = test_allocate(sizeof *values);
    *values = array_of(ac_array_info(AC_TYPE_F32, ac_tensor_info_shape(&bytes->info)));
    for (int64_t i = 0; i < bytes->count; i++) {
        int64_t own = i / (bytes->count / scales->count);
        double zero =
            zero_points ? array_get(zero_points, own) : 128 * (bytes->info.type == AC_TYPE_U8);
        array_set(values, i, array_get(scales, own) * (array_get(bytes, i) - zero));
    }
    return values;
}

static void draw_inputs(sweep *s, layer *l, bool projects)
{
    int64_t directions = l->directions, units = l->units, sums = l->gates * units;
    l->src = input_if(s, true,
                      l->params->batch_first ? AC_LIST(l->batch, l->steps, l->inputs)
                                             : AC_LIST(l->steps, l->batch, l->inputs),
                      1);
    l->weights = draw_weights(s, l, AC_LIST(directions, sums, l->inputs), 0.5);
    l->recurrent = draw_weights(s, l, AC_LIST(directions, sums, l->outputs), 1 / sqrt(l->outputs));
    l->bias = input_if(s, !sweep_one_in(s, 4), AC_LIST(directions, 2 * sums), 0.5);
    l->lengths = sweep_one_in(s, 2) ? sweep_no_input(s)
                                    : sweep_input(s, ac_array_info(AC_TYPE_S32, AC_LIST(l->batch)));
    if (l->lengths)
        sweep_fill(s, l->lengths, -1, l->steps + 2);
    l->initial_hidden = input_if(s, sweep_one_in(s, 2), state_shape(l, l->outputs), 1);
    if (l->gates != LSTM)
        return;
    l->initial_cell = input_if(s, sweep_one_in(s, 2), state_shape(l, l->units), 1);
    l->peepholes = input_if(s, sweep_one_in(s, 2), AC_LIST(directions, 3 * units), 1);
    l->projection =
        input_if(s, projects, AC_LIST(directions, l->outputs, units), 1 / sqrt(l->units));
    l->projection_bias =
        input_if(s, projects && sweep_one_in(s, 2), AC_LIST(directions, l->outputs), 0.5);
    l->scales = input_if(s, units > 3 && sweep_one_in(s, 3), AC_LIST(directions, sums), 1);
    if (l->is_hybrid) {
        l->weights = dequantize(s, l->weights, 1);
        l->recurrent = dequantize(s, l->recurrent, 1 / sqrt(l->outputs));
    }
}

static ac_recurrent_params *draw_params(sweep *s, int gates, bool projects)
{
    ac_recurrent_params *params = sweep_params(s, sizeof *params);
    params->direction = sweep_int(s, 0, 2);
    params->batch_first = sweep_one_in(s, 2);
    params->clip = sweep_one_in(s, 3) ? 0.7f : 0;
    params->candidate.kind = sweep_one_in(s, 3) ? AC_ACTIVATION_RELU : AC_ACTIVATION_NONE;
    if (gates != RNN && sweep_one_in(s, 3))
        params->gate = (ac_activation){AC_ACTIVATION_HARD_SIGMOID, 0.2f, 0.5f};
    params->linear_before_reset = gates == GRU && sweep_one_in(s, 2);
    if (gates == LSTM) {
        params->output.kind = sweep_one_in(s, 3) ? AC_ACTIVATION_SOFTSIGN : AC_ACTIVATION_NONE;
        params->coupled_gates = sweep_one_in(s, 3);
        params->cell_clip = sweep_one_in(s, 3) ? 0.5f : 0;
        params->projection_clip = projects && sweep_one_in(s, 2) ? 0.3f : 0;
    }
    return params;
}

static void recurrent_case(sweep *s, int gates, bool is_hybrid)
{
    bool projects = gates == LSTM && !is_hybrid && sweep_one_in(s, 3);
    layer l = {.params = draw_params(s, gates, projects), .gates = gates, .is_hybrid = is_hybrid};
    l.directions = l.params->direction == AC_DIRECTION_BIDIRECTIONAL ? 2 : 1;
    l.steps = s->number == 2 ? 0 : sweep_int(s, 1, 4);
    l.batch = sweep_int(s, 1, is_hybrid ? 1 : 3);
    l.inputs = sweep_int(s, 1, 9);
    l.units = s->number == 3 ? MOST_UNITS - 3 : 1 + (sweep_length(s) - 1) % 35;
    l.outputs = projects ? sweep_int(s, 1, 20) : l.units;
    draw_inputs(s, &l, projects);

    array *dst =
        output_if(s, !sweep_one_in(s, 4),
                  l.params->batch_first ? AC_LIST(l.batch, l.steps, l.directions, l.outputs)
                                        : AC_LIST(l.steps, l.directions, l.batch, l.outputs));
    array *hidden = output_if(s, !dst || !sweep_one_in(s, 4), state_shape(&l, l.outputs));
    array *cell =
        gates == LSTM ? output_if(s, !sweep_one_in(s, 4), state_shape(&l, l.units)) : NULL;
    for (l.direction = 0; l.direction < l.directions; l.direction++)
        for (int item = 0; item < l.batch; item++)
            run_sequence(&l, item, dst, hidden, cell);
    s->tolerance = 1e-5;
    s->implementation = is_hybrid ? "hybrid" : "gemm";
}

SWEEP(recurrent_rnn, 25,
      ac_rnn_configure(in[0], in[1], in[2], in[3], in[4], in[5], out[0], out[1], params, function))
{
    recurrent_case(s, RNN, false);
}

SWEEP(recurrent_gru, 40,
      ac_gru_configure(in[0], in[1], in[2], in[3], in[4], in[5], out[0], out[1], params, function))
{
    recurrent_case(s, GRU, false);
}

SWEEP(recurrent_lstm, 70,
      ac_lstm_configure(in[0], in[1], in[2], in[3], in[4], in[5], in[6],
                        (&(ac_lstm_extras){in[7], in[8], in[9], .gate_scales = in[10]}), out[0],
                        out[1], out[2], params, function))
{
    recurrent_case(s, LSTM, false);
}

SWEEP(recurrent_lstm_with_quantised_weights, 30,
      ac_lstm_configure(in[0], in[1], in[2], in[3], in[4], in[5], in[6],
                        (&(ac_lstm_extras){in[7], in[8], in[9], in[10], in[11], in[12], in[13],
                                           in[14]}),
                        out[0], out[1], out[2], params, function))
{
    recurrent_case(s, LSTM, true);
}

TEST(recurrent_state_carries_over_in_place)
{
    ac_recurrent_params params = {.candidate = {AC_ACTIVATION_LINEAR, .a = 1}};
    ac_tensor_info one = ac_array_info(AC_TYPE_F32, AC_LIST(1, 1, 1));
    FOR_EACH_CONTEXT (context) {
        ac_tensor *src = test_tensor(context, one, &(float){3});
        ac_tensor *two = test_tensor(context, one, &(float){2});
        ac_tensor *state = test_tensor(context, one, &(float){1});
        ac_function **function = test_function();
        CHECK_OK(
            ac_rnn_configure(src, two, two, NULL, NULL, state, NULL, state, &params, function));
        CHECK_OK(ac_function_run(*function));
        CHECK_OK(ac_function_run(*function));
        CHECK(*(float *)test_values(state) == 6 + 2 * (6 + 2 * 1));
    }
}

TEST(recurrent_layers_name_what_is_wrong)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(5, 1, 2)), NULL);
    ac_tensor *weights = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 2, 2)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_gru_configure(src, weights, weights, NULL, NULL, NULL, dst, NULL, NULL, NULL),
                AC_ERROR_INVALID, "1,6,2");
    CHECK_ERROR(ac_rnn_configure(src, weights, weights, NULL, NULL, NULL, dst, NULL,
                                 &(ac_recurrent_params){.coupled_gates = true}, NULL),
                AC_ERROR_INVALID, "are for lstm");
}
