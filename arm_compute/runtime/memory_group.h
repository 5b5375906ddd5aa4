/** @file
 * One block of memory for the scratch space and the intermediate tensors of several functions that
 * run one after another. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_memory_group ac_memory_group;

AC_API ac_status ac_memory_group_create(ac_context *context, ac_memory_group **group);

/** The memory lasts as long as any function or tensor that uses it. */
AC_API void ac_memory_group_destroy(ac_memory_group *group);

/** Adds a function that has not been prepared. Add them in the order in which they run. */
AC_API ac_status ac_memory_group_add_function(ac_memory_group *group, ac_function *function);

/** Adds an unallocated tensor whose values matter only from the function of the group that first
 * writes it to the last that reads it. */
AC_API ac_status ac_memory_group_add_tensor(ac_memory_group *group, ac_tensor *tensor);

/** Places everything, and allocates the block. Nothing can be added afterwards. */
AC_API ac_status ac_memory_group_allocate(ac_memory_group *group);

/** The block's size in bytes; 0 until it is allocated. */
AC_API size_t ac_memory_group_size(const ac_memory_group *group);

AC_END_DECLARATIONS
