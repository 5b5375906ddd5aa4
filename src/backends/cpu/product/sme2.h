/* The matrix product on SME2, for every type. It reads the panels that NEON's kernels pack, so a
 * thread that cannot use SME2 just now multiplies the same block with those.
 *
 * An outer product takes a column of A, so each block of rows is transposed first. A unit is 32
 * bits of a row: one F32, two F16 or four bytes. The result is [group of rows][unit][row]. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { AC_SME2_ROWS = 64, AC_SME2_COLUMNS = 16, AC_SME2_UNIT_BYTES = 4 };

/* Row r's segment s is at pointers[s x rows + r], or without them at first + r x stride. Each
 * segment is padded with zeros to whole units. */
typedef struct ac_sme2_rows {
    const void *const *pointers;
    const uint8_t *first;
    size_t stride, rows, segments, segment_bytes;
} ac_sme2_rows;

void ac_sme2_transpose(void *transposed, const ac_sme2_rows *a);

/* Up to AC_SME2_COLUMNS columns of a panel. Strides are in bytes. */
typedef struct ac_sme2_product {
    const void *transposed, *b, *bias, *addend;
    void *dst;
    size_t rows, columns, segments, length; /* the last in values */
    size_t b_stride; /* from one step of the depth, or four bytes, to the next */
    size_t addend_stride, dst_stride;
    const float *scale, *low, *high;

    /* Of bytes. Without shifts, the sums are stored. See byte_multipliers. */
    const int32_t *row_terms, *shifts, *fractions;
    int32_t zero_point, lowest, highest;
} ac_sme2_product;

void ac_sme2_multiply_f32(const ac_sme2_product *product);
void ac_sme2_multiply_f16(const ac_sme2_product *product);
void ac_sme2_multiply_bytes(const ac_sme2_product *product);
