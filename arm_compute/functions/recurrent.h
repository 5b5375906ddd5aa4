/** @file
 * Recurrent layers over whole sequences, with ONNX's layouts and equations. One step is a sequence
 * of length 1, and a final state may be the same tensor as the initial one.
 *
 * | Tensor | Shape | If NULL |
 * |---|---|---|
 * | src | [steps, batch, inputs] | |
 * | weights | [directions, gates x units, inputs] | |
 * | recurrent_weights | [directions, gates x units, units] | |
 * | bias | [directions, 2 x gates x units]: the input's, then the recurrent one | zeros |
 * | lengths | S32 [batch], clamped to between 0 and steps | all the steps |
 * | initial_hidden, initial_cell | [directions, batch, units] | zeros |
 * | dst | [steps, directions, batch, units], with zeros beyond a length | not written |
 * | hidden, cell | the final states, shaped as the initial ones | not written |
 *
 * An item of length 0 keeps its states. (An imported ONNX node gives it zeros, as onnxruntime
 * does.)
 *
 * All but the lengths are F32, or all F16. Below, x is a step's input, h the hidden state, and
 * `sum` is W x + R h + both biases, for the gate in question. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef enum ac_direction {
    AC_DIRECTION_FORWARD = 0,
    AC_DIRECTION_REVERSE = 1,
    AC_DIRECTION_BIDIRECTIONAL = 2, /**< Two directions: forward, then reverse. */
} ac_direction;

/** A member that does not apply to a layer must be 0. A clip of 0 means none. */
typedef struct ac_recurrent_params {
    ac_direction direction;

    /** Moves the batch axis of src, dst and the states to the front. */
    bool batch_first;

    /** An activation of no kind means the logistic function for `gate`, and tanh for the others.
     * The identity is AC_ACTIVATION_LINEAR with an a of 1. */
    ac_activation gate, candidate, output;
    float clip; /**< Bounds what `gate` and `candidate` get. */

    bool linear_before_reset; /**< GRU, as in PyTorch and cuDNN. */

    bool coupled_gates; /**< LSTM: f = 1 - i, and the forget gate's weights are unused. */
    float cell_clip, projection_clip; /**< LSTM: bound c, and h after a projection. */
} ac_recurrent_params;

/** One gate: h = candidate(sum). */
AC_API ac_status ac_rnn_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *recurrent_weights,
                                  ac_tensor *bias, ac_tensor *lengths, ac_tensor *initial_hidden,
                                  ac_tensor *dst, ac_tensor *hidden,
                                  const ac_recurrent_params *params, ac_function **function);

/** Three gates, in the order z, r, n: z and r are gate(sum), and h = z h + (1 - z) n.
 *
 * n = candidate(W x + R (r h) + both biases), or with `linear_before_reset`
 * n = candidate(W x + the input's bias + r (R h + the recurrent bias)). */
AC_API ac_status ac_gru_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *recurrent_weights,
                                  ac_tensor *bias, ac_tensor *lengths, ac_tensor *initial_hidden,
                                  ac_tensor *dst, ac_tensor *hidden,
                                  const ac_recurrent_params *params, ac_function **function);

/** The rarer inputs of an LSTM. Any may be NULL. */
typedef struct ac_lstm_extras {
    /** [directions, 3 x units]: weights of c in the sums of i, o and f. o sees the new c. */
    ac_tensor *peepholes;

    /** [directions, outputs, units] and [directions, outputs]: a linear layer after which h has
     * `outputs` values, and so have the last axes of recurrent_weights, dst and the hidden states.
     */
    ac_tensor *projection, *projection_bias;

    /** [directions, 4 x units]: each gate's sum, before its biases, goes through a layer
     * normalisation with these scales and an epsilon of 1e-8. */
    ac_tensor *gate_scales;

    /** With these, weights and recurrent_weights are U8 or S8, and there is no
     * projection. Both products are then those of ac_hybrid_fully_connected_configure() with
     * AC_ROWS_BY_TENSOR: src is quantised as a whole, and each direction's h at each step.
     *
     * Scales have the type of src, and zero points that of their weights. Each is [directions] or
     * [directions, 4 x units]. Zero points that are NULL are in the middle of the range. */
    ac_tensor *weight_scales, *weight_zero_points, *recurrent_scales, *recurrent_zero_points;
} ac_lstm_extras;

/** Four gates, in the order i, o, f, g: i, o and f are gate(sum), c = f c + i candidate(sum), and
 * h = o output(c). @p extras may be NULL. */
AC_API ac_status ac_lstm_configure(ac_tensor *src, ac_tensor *weights, ac_tensor *recurrent_weights,
                                   ac_tensor *bias, ac_tensor *lengths, ac_tensor *initial_hidden,
                                   ac_tensor *initial_cell, const ac_lstm_extras *extras,
                                   ac_tensor *dst, ac_tensor *hidden, ac_tensor *cell,
                                   const ac_recurrent_params *params, ac_function **function);

/** One step of a plain LSTM on quantised tensors. The new states are quantised as the old ones, and
 * may be the same tensors.
 *
 * The two products are exact. Their scaled sum is rounded to 16 bits that reach +-8, and tables
 * give the gates, and tanh(c), in steps of 2^-15. The rest is in F32 without fusing, and each
 * result is rounded to nearest even. The Arm Compute Library's scales are 2^-11 for the cell, and
 * 2^-7 around 128 for src and h.
 *
 * @param src, old_hidden   [batch, inputs] and [batch, units]: QASYMM8 or QASYMM8_SIGNED. Both
 * sizes are at most 32768.
 * @param weights, recurrent_weights [4 x units, inputs] and [4 x units, units], for the gates i, o,
 * f and g: 8-bit, with one scale each. Mark them and the bias constant.
 * @param bias     S32 [4 x units], in steps of src's scale x the weights', or NULL.
 * @param old_cell QSYMM16 [batch, units]. */
AC_API ac_status ac_lstm_quantized_configure(ac_tensor *src, ac_tensor *weights,
                                             ac_tensor *recurrent_weights, ac_tensor *bias,
                                             ac_tensor *old_hidden, ac_tensor *old_cell,
                                             ac_tensor *hidden, ac_tensor *cell,
                                             ac_function **function);

AC_END_DECLARATIONS
