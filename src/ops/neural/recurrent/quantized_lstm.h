#pragma once

#include "ops/quantized_common/layer.h"

/* What follows the two products. quantized_lstm.cl repeats it. */
typedef struct ac_lstm_cell {
    /* Of the two sums, to steps of 2^-12; of i x g, to the cell's steps; of those, to 2^-12; and of
     * o x tanh, to the hidden state's. */
    float src_factor, hidden_factor, update_factor, cell_factor, output_factor;
    ac_byte_code hidden;
    size_t units, batch;

    /* Dense. The sums are [batch,4 x units], and the tables take steps of 2^-12 to 2^-15. */
    ac_address src_sums, hidden_sums, logistic, tanh, old_cell, new_cell, new_hidden;
} ac_lstm_cell;

typedef void ac_lstm_cell_kernel(const ac_lstm_cell *cell, size_t row);
AC_DECLARE_KERNEL(ac_lstm_cell_kernel, ac_quantized_lstm_row);

ac_status ac_quantized_lstm_cell_cl(const ac_call *call, const ac_lstm_cell *cell);
