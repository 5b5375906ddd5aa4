/* One value of any data type, for printing, parameters and tables. Not for inner loops. */
#pragma once

#include <arm_compute/core/types.h>

/* Quantised types give their stored integer. */
double ac_scalar_load(ac_data_type type, const void *address);

/* Integers round to nearest even and saturate; NaN becomes 0. */
void ac_scalar_store(ac_data_type type, void *address, double value);

float ac_half_to_float(uint16_t half);

/* Rounds to nearest even. */
uint16_t ac_half_from_float(float value);
