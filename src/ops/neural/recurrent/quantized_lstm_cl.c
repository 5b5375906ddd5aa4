#include "backends/opencl/launch.h"
#include "ops/neural/recurrent/quantized_lstm.h"

extern const ac_cl_source ac_cl_quantized_lstm;

ac_status ac_quantized_lstm_cell_cl(const ac_call *call, const ac_lstm_cell *cell)
{
    const ac_address buffers[] = {cell->src_sums, cell->hidden_sums, cell->logistic,  cell->tanh,
                                  cell->old_cell, cell->new_cell,    cell->new_hidden};
    const float factors[] = {cell->src_factor, cell->hidden_factor, cell->update_factor,
                             cell->cell_factor, cell->output_factor};
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_quantized_lstm, "update_cell");
    for (int i = 0; i < AC_COUNT(buffers); i++)
        ac_cl_buffer(&launch, buffers[i]);
    for (int i = 0; i < AC_COUNT(factors); i++)
        ac_cl_float(&launch, factors[i]);
    ac_cl_int4(&launch, cell->hidden.zero_point, cell->hidden.low, cell->hidden.high,
               cell->hidden.flip);
    return ac_cl_run(&launch, (int64_t)cell->units, (int64_t)cell->batch, 1);
}
