/** @file
 * What the file readers and writers share.
 *
 * A file that cannot be opened or written is AC_ERROR_FILE. One that is damaged, or of another kind
 * than was asked for, is AC_ERROR_INVALID, and one with a feature or a size that no reader takes is
 * AC_ERROR_UNSUPPORTED. Every message starts with the path. A failed load leaves the tensor as it
 * was, and a failed save leaves the old file whole. */
#pragma once

#include <arm_compute/core/file_type.h>
#include <arm_compute/core/status.h>

AC_BEGIN_DECLARATIONS

/** ac_file_identify() for a path. */
AC_API ac_status ac_file_identify_path(const char *path, ac_file_identity *identity);

AC_END_DECLARATIONS
