/* The start of an NPY file: a Python dictionary literal with descr, fortran_order and shape. */
#pragma once

#include "io.h"

#include <arm_compute/utils/npy.h>

/* Gives the first value's address, having checked that all values are there. */
ac_status ac_npy_parse_header(const ac_input *input, ac_npy_header *header, const uint8_t **values);

void ac_npy_write_header(FILE *stream, ac_data_type type, ac_list shape);
