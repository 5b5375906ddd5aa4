/** @file
 * Joining tensors along an axis, and taking them apart.
 *
 * These take any type, and any number of parts. The parts share their type, channels and
 * quantisation. Negative axes count from the end. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_concatenate_params {
    int axis; /**< Of the whole: the tensor that holds all the parts. */
} ac_concatenate_params;

/** Joins @p count tensors whose shapes differ only on the axis. If @p dst has a quantised info, the
 * parts may have other quantised types and scales, and are converted as by
 * ac_quantization_configure(). The first part may be a view of the start of @p dst, and is then not
 * copied. */
AC_API ac_status ac_concatenate_configure(ac_tensor *const *parts, int count, ac_tensor *dst,
                                          const ac_concatenate_params *params,
                                          ac_function **function);

/** Joins @p count tensors of one shape along a new axis. */
AC_API ac_status ac_stack_configure(ac_tensor *const *parts, int count, ac_tensor *dst,
                                    const ac_concatenate_params *params, ac_function **function);

typedef struct ac_split_params {
    int axis;
    /** Of the parts. None means the sizes in their infos if they all have one, and otherwise
     * ceil(size / count) each, with what is left for the last. */
    ac_list sizes;
    int count; /**< Of the parts, for a call by name that has no sizes. 0 means those given. */
} ac_split_params;

/** The reverse of concatenating. If no part has an info, they all become views of @p src. */
AC_API ac_status ac_split_configure(ac_tensor *src, ac_tensor *const *parts, int count,
                                    const ac_split_params *params, ac_function **function);

/** The reverse of stacking: @p count is the size of the axis. Parts become views as for a split. */
AC_API ac_status ac_unstack_configure(ac_tensor *src, ac_tensor *const *parts, int count,
                                      const ac_concatenate_params *params, ac_function **function);

AC_END_DECLARATIONS
