/** @file
 * A file's contents, and what they hold, judged by their first bytes and never by a name. */
#pragma once

#include <arm_compute/core/types.h>

AC_BEGIN_DECLARATIONS

/** A file's contents in memory. When a loader gets these, its path only names them in messages,
 * and may be NULL. */
typedef struct ac_bytes {
    const void *data;
    size_t size;
} ac_bytes;

typedef enum ac_file_type {
    AC_FILE_UNKNOWN = 0, /**< Also ONNX, which has no signature. */
    AC_FILE_PNM = 1,     /**< PPM or PGM. */
    AC_FILE_JPEG = 2,
    AC_FILE_PNG = 3,
    AC_FILE_NPY = 4,
    AC_FILE_TFLITE = 5,
    AC_FILE_FOREIGN = 6, /**< Known, but not readable: empty, a Git LFS pointer, HTML, zip, WebP. */
} ac_file_type;

typedef struct ac_file_identity {
    ac_file_type type;
    /** Completes "the file is ...", with advice where there is some. */
    const char *description;
} ac_file_identity;

AC_API ac_file_identity ac_file_identify(const void *data, size_t size);

AC_END_DECLARATIONS
