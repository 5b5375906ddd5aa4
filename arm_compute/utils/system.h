/** @file
 * Facts about the machine. */
#pragma once

#include <arm_compute/core/types.h>

AC_BEGIN_DECLARATIONS

/** Bytes that programs can still allocate without swapping: MemAvailable of /proc/meminfo, or 0
 * where there is none. */
AC_API uint64_t ac_available_memory(void);

AC_END_DECLARATIONS
