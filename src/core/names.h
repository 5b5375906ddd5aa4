/* The names of the core enums, indexed by value, for parameter tables. */
#pragma once

#include <arm_compute/core/types.h>

extern const char *const ac_data_type_names[AC_TYPE_BOOL + 1];
extern const char *const ac_format_names[AC_FORMAT_UYVY422 + 1];
extern const char *const ac_layout_names[AC_LAYOUT_NCHW + 1];
extern const char *const ac_border_names[AC_BORDER_UNDEFINED + 1];
