/** @file
 * Gaussian and Laplacian pyramids of a U8 image with one channel, and 1 to 2^22 pixels a side.
 *
 * Each level of a Gaussian pyramid is the one before it, blurred as by ac_gaussian5x5_configure()
 * and then scaled to nearest from the centre. For half, that keeps the even pixels of an axis of
 * odd length, and the odd pixels of one of even length. */
#pragma once

#include <arm_compute/runtime/function.h>
#include <arm_compute/runtime/pyramid.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_pyramid_params {
    ac_border border; /**< Undefined leaves all of a Laplacian pyramid valid, and replicates. */
    int border_value; /**< 0 to 255, for AC_BORDER_CONSTANT. */
    int levels;       /**< 0 means the pyramid's; `arm-compute op` then makes 4. */
} ac_pyramid_params;

/** Fills a U8 pyramid of AC_PYRAMID_SCALE_HALF. Level 0 is a copy of src, or is itself given as src
 * to spare the copy. */
AC_API ac_status ac_gaussian_pyramid_half_configure(ac_tensor *src, ac_pyramid *pyramid,
                                                    const ac_pyramid_params *params,
                                                    ac_function **function);

/** The same, for AC_PYRAMID_SCALE_ORB. */
AC_API ac_status ac_gaussian_pyramid_orb_configure(ac_tensor *src, ac_pyramid *pyramid,
                                                   const ac_pyramid_params *params,
                                                   ac_function **function);

/** Fills an S16 pyramid of AC_PYRAMID_SCALE_HALF. The last level is the Gaussian pyramid's. Every
 * other is the Gaussian level less the next one, expanded.
 *
 * Expanding weighs by [1,6,1] / 8 at a pixel that was kept and by [4,4] / 8 between two, on both
 * axes and with a replicated border. It rounds once, with halves going up. */
AC_API ac_status ac_laplacian_pyramid_configure(ac_tensor *src, ac_pyramid *pyramid,
                                                const ac_pyramid_params *params,
                                                ac_function **function);

/** The exact inverse: from the last level on, it expands and adds. The levels may have been edited,
 * so what is expanded is first limited to 511 either way, and dst saturates to U8. */
AC_API ac_status ac_laplacian_reconstruct_configure(ac_pyramid *pyramid, ac_tensor *dst,
                                                    ac_function **function);

AC_END_DECLARATIONS
