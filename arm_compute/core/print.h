/** @file
 * Infos and values as text.
 *
 * Each call writes to a stream or a buffer, and returns the length of the whole text, as snprintf
 * does. Dumps end in a newline; nothing else does. An invalid info prints as `invalid: REASON`. */
#pragma once

#include <arm_compute/core/pyramid_info.h>

#include <stdio.h>

AC_BEGIN_DECLARATIONS

/** Where text goes. A buffer is cut to its size and always terminated. */
typedef struct ac_output {
    FILE *stream;
    char *buffer;
    size_t size;
} ac_output;

static inline ac_output ac_to_stream(FILE *stream)
{
    ac_output output = {stream, NULL, 0};
    return output;
}

/** With NULL and 0, a call only measures its text. */
static inline ac_output ac_to_buffer(char *buffer, size_t size)
{
    ac_output output = {NULL, buffer, size};
    return output;
}

/** The layout in memory:
 *
 *     c 1 d 2 e 1 type 1 format 1
 *     total size 331840
 *     stride 1 680 0
 *     first element offset 2724
 *     has padding 1
 *     4 4 4 36
 *
 * c is the channels, d is ac_tensor_info_dimensions() and e the bytes in an element. The strides
 * are x, y and z; z is 0 below three dimensions. The last line (top, bottom, left, right) appears
 * only with padding. A view has its parent's total size, strides and padding. */
AC_API size_t ac_print_tensor_dump(ac_output output, const ac_tensor_info *info);

/** `pyramid level: N`, then for each level `level: I` and its tensor dump. */
AC_API size_t ac_print_pyramid_dump(ac_output output, const ac_pyramid_info *info);

/** `[TLBR 1,2,3,4]` */
AC_API size_t ac_print_padding(ac_output output, ac_padding padding);

/** `[1,224,224,3]` */
AC_API size_t ac_print_list(ac_output output, ac_list list);

/** One line: the format or type and the shape, then whatever is not the default, as in
 * `QASYMM8 [1,3,8,8] NCHW, scale 0.5, zero point 128, padding [TLBR 1,1,1,1]`. */
AC_API size_t ac_print_tensor_info(ac_output output, const ac_tensor_info *info);

/** The stored values, as NumPy's print() shows them, with channels as a last axis. Beyond 1000
 * values, only the first and last three of each axis appear.
 *
 * @p first_element is what ac_tensor_map() gives. Print a planar image through its planes. */
AC_API size_t ac_print_values(ac_output output, const ac_tensor_info *info,
                              const void *first_element);

/** `min -1.5, max 3, mean 0.25, NaN 0, infinite 0`; the first three cover the finite values. */
AC_API size_t ac_print_statistics(ac_output output, const ac_tensor_info *info,
                                  const void *first_element);

/** Text from a file or a user, made safe for one line of a terminal: the bytes of control
 * characters, of marks that reorder text and of broken UTF-8 appear as `\x1b` does. */
AC_API size_t ac_print_text(ac_output output, const char *text);

/** A JSON string, with its quotes. A byte of broken UTF-8 becomes U+FFFD. */
AC_API size_t ac_print_json_string(ac_output output, const char *text);

AC_END_DECLARATIONS
