/* One phase of one step; see recurrent.h. A work-group has one item of the batch in one direction,
 * and a work-item always has the same units of it, so only a normalisation needs barriers. */
#include "activation.cl"
#include "moments.cl"

/* ac_recurrent_phase */
enum { RNN, GRU, GRU_RESET, GRU_UPDATE, LSTM, LSTM_MIX, PROJECTED };

/* The gates of an LSTM, in memory. */
enum { INPUT, OUTPUT, FORGET, CANDIDATE };

#define EACH_UNIT(i, count) for (int i = get_local_id(0); i < (count); i += GROUP_SIZE)

typedef struct {
    const global float *input_sums, *bias, *peepholes, *scales, *second;
    global float *sums, *mixed, *hidden, *cell;
    int units, width, coupled;
    float clip, cell_clip;
    activation_params gate, candidate, output;
} row;

INLINE float clipped(float value, float limit)
{
    return bounded(value, -limit, limit).x;
}

INLINE float biases_at(row at, int i)
{
    return at.bias ? at.bias[i] + at.bias[at.width + i] : 0;
}

INLINE float open_gate(row at, float sum, int i, ACTIVATION)
{
    return activate(clipped(sum + at.input_sums[i] + biases_at(at, i), at.clip), activation).x;
}

INLINE void gru(row at, int phase, int i)
{
    int r = at.units + i, n = at.units + r;
    float sum = phase == GRU_UPDATE ? at.second[i] : open_gate(at, at.sums[r], r, at.gate);
    if (phase == GRU_RESET) {
        at.mixed[i] = sum * at.hidden[i];
        return;
    }
    if (phase == GRU) { /* where the sum is the reset gate, which scales the recurrent bias too */
        float bias = at.bias ? at.bias[at.width + n] : 0;
        sum = sum * (at.sums[n] + bias) - bias;
    }
    float update = open_gate(at, at.sums[i], i, at.gate);
    at.hidden[i] = update * at.hidden[i] + (1 - update) * open_gate(at, sum, n, at.candidate);
}

INLINE void update_cell(row at, int i)
{
    float input = at.sums[INPUT * at.units + i];
    float forget = at.coupled ? 1 - input : at.sums[FORGET * at.units + i];
    at.cell[i] =
        clipped(forget * at.cell[i] + input * at.sums[CANDIDATE * at.units + i], at.cell_clip);
}

/* Every work-item passes the barriers; `units` is 0 where there is nothing to do. */
INLINE void open_lstm_gate(row at, int gate, int units, local float *parts)
{
    int first = gate * at.units;
    EACH_UNIT (i, units) {
        if (gate == OUTPUT)
            update_cell(at, i);
        float peep = at.peepholes && gate != CANDIDATE ? at.peepholes[first + i] * at.cell[i] : 0;
        at.sums[first + i] += at.input_sums[first + i] + peep;
    }
    float2 moments = 0;
    if (at.scales) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        moments = measure_row(parts, at.sums + first, units, VARIANCE, 1e-8f);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    EACH_UNIT (i, units) {
        float sum = at.sums[first + i];
        if (at.scales)
            sum = (sum - moments.x) * moments.y * at.scales[first + i];
        at.sums[first + i] = activate(clipped(sum + biases_at(at, first + i), at.clip),
                                      gate == CANDIDATE ? at.candidate : at.gate)
                                 .x;
    }
}

INLINE const global float *row_or_null(const global float *rows, int offset)
{
    return rows ? rows + offset : rows;
}

/* `sizes` has the units, outputs, gates and steps. */
GROUP_KERNEL void advance(BUFFER(input_sums), BUFFER(sums), BUFFER(mixed), BUFFER(second),
                          BUFFER(hidden), BUFFER(cell), BUFFER(bias), BUFFER(lengths),
                          BUFFER(peepholes), BUFFER(projection_bias), BUFFER(scales), BUFFER(dst),
                          int4 sizes, int batch, int4 src_rows, int4 dst_rows, int phase, int step,
                          int reverses, int coupled, float clip, float cell_clip,
                          float projection_clip, activation_params gate,
                          activation_params candidate, activation_params output)
{
    OPEN_BUFFER(const float, input_sums);
    OPEN_BUFFER(float, sums);
    OPEN_BUFFER(float, mixed);
    OPEN_BUFFER(const float, second);
    OPEN_BUFFER(float, hidden);
    OPEN_BUFFER(float, cell);
    OPEN_BUFFER(const float, bias);
    OPEN_BUFFER(const int, lengths);
    OPEN_BUFFER(const float, peepholes);
    OPEN_BUFFER(const float, projection_bias);
    OPEN_BUFFER(const float, scales);
    OPEN_BUFFER(float, dst);
    local float parts[GROUP_SIZE];
    int item = get_group_id(0), direction = get_group_id(1), index = direction * batch + item;
    int units = sizes.x, outputs = sizes.y, width = units * sizes.z;
    int length = min(load_uniform(lengths, item, input_sums, sizes.w), sizes.w);
    bool is_over = step >= length;
    int time = (direction || reverses) && !is_over ? length - 1 - step : step;
    row at = {input_sums + (time * src_rows.x + item * src_rows.y + direction * src_rows.z) * width,
              row_or_null(bias, direction * 2 * width),
              row_or_null(peepholes, direction * 3 * units),
              row_or_null(scales, direction * width),
              second + index * outputs,
              sums + index * width,
              mixed + index * units,
              hidden + index * outputs,
              cell + index * units,
              units,
              width,
              coupled,
              clip,
              cell_clip,
              gate,
              candidate,
              output};

    /* The output gate comes last, since its peephole sees the new cell. */
    for (int turn = 0; turn < (phase == LSTM || phase == LSTM_MIX ? 4 : 0); turn++)
        open_lstm_gate(at, (OUTPUT + 1 + turn) % 4, is_over ? 0 : units, parts);

    bool mixes = phase == GRU_RESET || phase == LSTM_MIX;
    EACH_UNIT (i, mixes ? units : outputs) {
        global float *result = (mixes ? at.mixed : at.hidden) + i;
        if (is_over) {
            if (mixes) /* the second product still reads it */
                *result = 0;
        } else if (phase == RNN) {
            *result = open_gate(at, at.sums[i], i, candidate);
        } else if (phase == PROJECTED) {
            float shift = projection_bias ? projection_bias[direction * outputs + i] : 0;
            *result = clipped(at.second[i] + shift, projection_clip);
        } else if (phase >= LSTM) {
            *result = at.sums[OUTPUT * units + i] * activate(at.cell[i], output).x;
        } else {
            gru(at, phase, i);
        }
        if (dst && !mixes)
            dst[(time * dst_rows.x + item * dst_rows.y + direction * dst_rows.z) * outputs + i] =
                is_over ? 0 : *result;
    }
}
