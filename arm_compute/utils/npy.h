/** @file
 * NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order; bool, integers and
 * floats of up to 64 bits. A tensor's channels are the file's last axis.
 *
 * Values convert to a float type by rounding to nearest, and to an integer type only exactly; one
 * that does not fit is an error. A quantised tensor takes integers as they are, and no floats. */
#pragma once

#include <arm_compute/runtime/tensor.h>
#include <arm_compute/utils/file.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_npy_params {
    ac_data_type type; /**< What ac_npy_load() creates; the default is the file's type. */
    ac_bytes memory;   /**< Load these bytes, and not the path. */
} ac_npy_params;

typedef struct ac_npy_header {
    ac_list shape;
    ac_data_type type;
    bool fortran_order;
    bool big_endian;
} ac_npy_header;

/** Reads the header, and checks that the file is long enough for it. */
AC_API ac_status ac_npy_read_header(const char *path, const ac_npy_params *params,
                                    ac_npy_header *header);

/** Creates a dense tensor that holds the array. */
AC_API ac_status ac_npy_load(ac_context *context, const char *path, const ac_npy_params *params,
                             ac_tensor **tensor);

/** Fills a tensor that has the array's shape, leading axes of size 1 aside. */
AC_API ac_status ac_npy_load_into(const char *path, const ac_npy_params *params, ac_tensor *tensor);

/** Writes version 1, little-endian, in C order. Quantised values are saved as their integers. Save
 * a planar YUV image through the views of its planes. */
AC_API ac_status ac_npy_save(const char *path, ac_tensor *tensor);

AC_END_DECLARATIONS
