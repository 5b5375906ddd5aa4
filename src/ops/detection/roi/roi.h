#pragma once

#include <arm_compute/functions/roi.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

enum { AC_ROI_SRC, AC_ROI_ROIS, AC_ROI_IMAGES, AC_ROI_COUNT };
enum { AC_ROI_ALIGN, AC_ROI_POOLING };

/* Bounds the work that one region can ask for. */
enum { AC_ROI_FARTHEST = 1 << 16 };

static inline float ac_roi_scale(const ac_roi_params *params)
{
    return params->spatial_scale != 0 ? params->spatial_scale : 1;
}

/* Some of the weighted pixels of a bin. */
typedef struct ac_roi_taps {
    const float *pixels[64];
    float weights[64];
    int count;
    bool takes_largest; /* instead of their sum */
    bool resumes;       /* from the values in dst, instead of from `start` */
    float start;
} ac_roi_taps;

typedef void ac_roi_kernel(float *dst, size_t channels, const ac_roi_taps *taps);
AC_DECLARE_KERNEL(ac_roi_kernel, ac_roi_combine);

extern const ac_implementation ac_roi_cpu, ac_roi_cl;
