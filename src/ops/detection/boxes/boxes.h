#pragma once

#include <arm_compute/functions/boxes.h>

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

ac_status ac_expect_no_negatives(const char *name, const float *values, int count);

extern const char *const ac_box_edges_names[AC_BOX_INCLUSIVE + 1];

/* Counting the last pixel adds 1 to each side, which would dwarf a box in fractions of an image. */
static inline ac_box_edges ac_box_edges_for(ac_box_edges given, bool in_pixels)
{
    return given ? given : in_pixels ? AC_BOX_INCLUSIVE : AC_BOX_CONTINUOUS;
}

/* What to add to a difference of corners to get a length. The default must be resolved. */
static inline float ac_box_margin(ac_box_edges edges)
{
    return edges != AC_BOX_CONTINUOUS;
}

/* Copies of some boxes in each cell: (box + cell x step) x scale, within bounds. Pairs are x, then
 * y. boxes.cl takes this by value. */
typedef struct ac_box_grid {
    float step[2], scale[2], low, high;
    float variances[4];
    int32_t height, width, boxes, has_variances;
} ac_box_grid;

/* For prior_box and compute_all_anchors. The former packs its boxes, and the latter reads them. */
const char *ac_box_grid_plan(ac_call *call);
void ac_box_grid_pack(const ac_call *call);

static inline ac_address ac_box_grid_source(const ac_call *call)
{
    return ((const ac_box_grid *)call->state)->has_variances ? call->packed : call->inputs[0].at;
}

/* A transform's parameters, resolved. Pairs are x, then y. boxes.cl takes this by value. */
typedef struct ac_box_transform {
    float factors[4]; /* of the deltas */
    float low[2], high[2];
    float before, after; /* factors of the boxes and of the results */
    float margin, correction, max_growth;
} ac_box_transform;

ac_box_transform ac_box_transform_of(const ac_bounding_box_transform_params *params);

typedef struct ac_box_kernels {
    void (*place)(float *dst, const float *boxes, const ac_box_grid *grid, int row);

    /* `count` boxes that lie `columns` floats apart, each with `classes` sets of deltas. */
    void (*transform)(float *dst, const float *boxes, size_t columns, const float *deltas,
                      size_t count, size_t classes, const ac_box_transform *transform);
} ac_box_kernels;
AC_DECLARE_KERNEL(const ac_box_kernels, ac_box_table);

extern const ac_implementation ac_box_grid_cpu, ac_box_grid_cl, ac_box_transform_cpu,
    ac_box_transform_cl;
