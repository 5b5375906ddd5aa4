/* Quantised arrays as the real numbers that they stand for. */
#pragma once

#include "harness/sweep.h"

/* QASYMM8 or QASYMM8_SIGNED. */
ac_data_type sweep_byte_type(sweep *s);

/* The info in a quantised type that spans about `range`, often with an extreme zero point. */
ac_tensor_info sweep_quantized(sweep *s, ac_tensor_info info, ac_data_type type, double range);

/* The next input. In some cases it has only its type's two extremes. */
array *sweep_quantized_input(sweep *s, ac_tensor_info info);

/* The next output. Either it is inferred to be `usual`, or it has a quantisation of its own. */
array *sweep_usual_output(sweep *s, ac_tensor_info usual, double range);

/* Also of a float array. */
double real_at(const array *values, int64_t index);

/* Quantises a value, unless the array is of floats. Only one that lies within `doubt` steps of a
 * tie makes the sweep allow a difference, of one step. */
void set_real(sweep *s, array *values, int64_t index, double real, double doubt);
