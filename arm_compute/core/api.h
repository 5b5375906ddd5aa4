/** @file
 * The version, and the macros that public declarations use. */
#pragma once

#define AC_VERSION "0.1.0"

#define AC_API __attribute__((visibility("default")))
#define AC_PRINTF(format_index, first_argument)                                                    \
    __attribute__((format(printf, format_index, first_argument)))

#ifdef __cplusplus
#define AC_BEGIN_DECLARATIONS extern "C" {
#define AC_END_DECLARATIONS }
#else
#define AC_BEGIN_DECLARATIONS
#define AC_END_DECLARATIONS
#endif
