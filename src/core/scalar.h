/* Half-precision conversion. ac_scalar_load() and ac_scalar_store() are public, in types.h. */
#pragma once

#include <arm_compute/core/types.h>

float ac_half_to_float(uint16_t half);

/* Rounds to nearest even. */
uint16_t ac_half_from_float(float value);
