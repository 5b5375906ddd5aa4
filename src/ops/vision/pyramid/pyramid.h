#pragma once

#include <arm_compute/functions/pyramids.h>

#include "ops/vision/scale/scale.h"

enum ac_pyramid_variant { AC_GAUSSIAN_HALF, AC_GAUSSIAN_ORB, AC_LAPLACIAN, AC_RECONSTRUCT };

/* What is expanded lies within this, so that 64 times it fits in 16 bits. */
enum { AC_EXPANSION_LIMIT = 511 };

/* Puts a pyramid's levels after the `count` tensors that are there. */
ac_status ac_append_levels(const char *function, const ac_pyramid *pyramid, ac_tensor **tensors,
                           int *count);

/* Whether an axis is halved. Pixel x of the half is then pixel 2 x + ac_half_phase() of it. */
static inline bool ac_is_half(int64_t coarse, int64_t fine)
{
    return coarse == (fine + 1) / 2;
}

static inline int ac_half_phase(int64_t fine)
{
    return fine % 2 == 0;
}

/* What a target does from level to level. */
typedef struct ac_pyramid_target {
    ac_status (*copy)(const ac_call *call, const ac_operand *dst, const ac_operand *src);
    ac_status (*reduce)(const ac_call *call, int level, const ac_operand *dst,
                        const ac_operand *src);
    /* Subtracts the expansion of `coarse` from a U8 src, or adds it to an S16 one. NULL is zero. */
    ac_status (*combine)(const ac_call *call, const ac_operand *dst, const ac_operand *src,
                         const ac_operand *coarse);
} ac_pyramid_target;

/* Sizes the scratch memory that ac_pyramid_run() needs: a Laplacian pyramid keeps two of its
 * Gaussian levels there, never the first. */
const char *ac_pyramid_plan(ac_call *call);
ac_status ac_pyramid_run(const ac_call *call, const ac_pyramid_target *target);

/* Lines have room for a vector past their end, and for their border. */
typedef struct ac_pyramid_kernels {
    /* Five rows weighed by [1,4,6,4,1], with the even and the odd columns apart. */
    void (*blur_down)(uint16_t *even, uint16_t *odd, const uint8_t *const *rows, size_t count);
    /* The blur across, at each pixel of `kept`; kept[i] lies between others[i] and others[i + 1].
     */
    void (*blur_half)(uint8_t *dst, const uint16_t *kept, const uint16_t *others, size_t count);
    void (*blur_all)(uint8_t *line, const uint16_t *even, const uint16_t *odd, size_t count);

    /* Three rows of U8 or, if `wide`, S16, weighed by [1,6,1] or, if `between`, [0,4,4]. */
    void (*expand_down)(int16_t *line, const void *const *rows, bool wide, bool between,
                        size_t count);
    /* Two values for each: the one at it, and the one after. */
    void (*expand_across)(int16_t *fine, const int16_t *line, size_t count);
    void (*subtract)(int16_t *dst, const uint8_t *src, const int16_t *fine, size_t count);
    void (*add)(void *dst, bool wide, const int16_t *src, const int16_t *fine, size_t count);
} ac_pyramid_kernels;
AC_DECLARE_KERNEL(const ac_pyramid_kernels, ac_pyramid_table);

extern const ac_implementation ac_pyramid_cpu, ac_pyramid_cl;
