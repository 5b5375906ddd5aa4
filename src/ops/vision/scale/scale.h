#pragma once

#include <arm_compute/functions/scale.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

enum { AC_SCALE_WEIGHT_BITS = 8, AC_SCALE_ONE = 1 << AC_SCALE_WEIGHT_BITS };

/* An output position lies `weight` / AC_SCALE_ONE of the way from input pixel `index`, which may
 * be -1, to the next. */
typedef struct ac_scale_tap {
    int32_t index, weight;
} ac_scale_tap;

ac_scale_tap ac_scale_tap_at(const ac_call *call, int axis, int64_t position);

typedef struct ac_scale_kernels {
    /* Two rows to one, without rounding. */
    void (*blend_rows)(uint16_t *dst, const uint8_t *top, const uint8_t *bottom, int weight,
                       size_t count);
    /* Each value from the one at its byte offset, and the one a pixel further. The tables are
     * padded to whole vectors of values. */
    void (*blend_columns)(uint8_t *dst, const uint16_t *src, const int32_t *offsets,
                          const int32_t *weights, size_t channels, size_t count);
} ac_scale_kernels;
AC_DECLARE_KERNEL(const ac_scale_kernels, ac_scale_table);

extern const ac_implementation ac_scale_cpu, ac_scale_cl;
