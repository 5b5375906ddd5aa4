/** @file
 * An image pyramid: one tensor for each level. */
#pragma once

#include <arm_compute/core/pyramid_info.h>
#include <arm_compute/runtime/tensor.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_pyramid ac_pyramid;

AC_API ac_status ac_pyramid_create(ac_context *context, const ac_pyramid_info *info,
                                   ac_pyramid **pyramid);
AC_API void ac_pyramid_destroy(ac_pyramid *pyramid);

AC_API const ac_pyramid_info *ac_pyramid_get_info(const ac_pyramid *pyramid);

/** A level's tensor, which the pyramid owns; NULL if there is no such level. */
AC_API ac_tensor *ac_pyramid_level(const ac_pyramid *pyramid, int level);

/** Exchanges the memory of two pyramids of equal info, such as the last frame's and this one's. */
AC_API ac_status ac_pyramid_swap(ac_pyramid *first, ac_pyramid *second);

AC_END_DECLARATIONS
