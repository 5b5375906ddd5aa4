/* Products of a matrix and a vector. They use each value of the matrix once, so it is not packed.
 */
#pragma once

#include "backends/cpu/cpu.h"

/* Steps are in values. */
typedef struct ac_matrix_vector {
    const void *matrix;
    bool is_half; /* the matrix is F16, and not F32 */
    const float *vector;
    size_t rows, row_step, length;

    /* For `dot`: each row is `segments` parts of `length` values, at these offsets from its start.
     * The vector has its parts one after another. */
    size_t segments;
    const int32_t *offsets;

    float scale;
    float *dst;
    size_t dst_step; /* for `dot` */
} ac_matrix_vector;

typedef struct ac_matrix_vector_kernels {
    /* dst[r x dst_step] = scale x (row r . vector) */
    void (*dot)(const ac_matrix_vector *work);
    /* dst[0 .. length) = scale x the sum of vector[r] x row r */
    void (*combine)(const ac_matrix_vector *work);
} ac_matrix_vector_kernels;
AC_DECLARE_KERNEL(const ac_matrix_vector_kernels, ac_matrix_vector_f32);
