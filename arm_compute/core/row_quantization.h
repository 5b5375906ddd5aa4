/** @file
 * The ways in which a layer with quantised weights can quantise its float rows. */
#pragma once

/** How the rows of src become bytes in each run, so that the products are of integers.
 *
 * A value x then counts as scale x (q - zero). `low` and `high` are the least and the greatest of 0
 * and the values that share a scale, and `most` is the larger of their magnitudes. The arithmetic
 * is F32, and round() takes ties to even.
 *
 * Where a scale would be below 2^-126, the values count as zeros. Where it is not finite, because a
 * value is not, every result that it serves is NaN before the activation. */
typedef enum ac_row_quantization {
    /** They stay F32. */
    AC_ROWS_F32,
    /** One scale for all of src, as ONNX's DynamicQuantizeLinear: scale = (high - low) / 255,
     * zero = round(-low / scale), and q = round(x / scale) + zero, kept from 0 to 255. */
    AC_ROWS_BY_TENSOR,
    /** One for each row, as in TFLite: scale = most / 127, zero = 0, and
     * q = round(x x (127 / most)). */
    AC_ROWS_SYMMETRIC,
    /** One for each row, as with TFLite's asymmetric_quantize_inputs: the scale and zero of
     * AC_ROWS_BY_TENSOR, and q = round(x x (1 / scale)) + zero, kept from 0 to 255. */
    AC_ROWS_ASYMMETRIC,
    /** As AC_ROWS_SYMMETRIC, for each block of each row: MatMulNBits with an accuracy_level of 4.
     */
    AC_ROWS_BY_BLOCK,
} ac_row_quantization;
