#pragma once

#include <arm_compute/functions/hog.h>

#include "backends/cpu/stencil.h"
#include "ops/vision/scale/scale.h"

/* Each has the parameters of those before it. */
enum ac_hog_variant { AC_HOG_GRADIENT, AC_HOG_DESCRIPTOR, AC_HOG_DETECTOR, AC_HOG_MULTI };

enum { AC_HOG_MAX_CELLS = 8, AC_HOG_MAX_BLOCK = 64, AC_HOG_MAX_BINS = 36, AC_HOG_MAX_SCALES = 128 };

/* The parameters with their defaults filled in, and what follows from them. */
typedef struct ac_hog_model {
    ac_hog_params params;
    int cells, block_values; /* cells on each side of a block */
    int window_blocks[2];    /* down and across */
    int window_step;         /* in blocks */
} ac_hog_model;

ac_hog_model ac_hog_model_of(const ac_call *call);

/* The descriptor of an image, and how many windows it has on an axis. */
ac_tensor_info ac_hog_blocks_info(const ac_hog_model *model, const ac_tensor_info *image);
int64_t ac_hog_windows(const ac_hog_model *model, const ac_tensor_info *blocks, int axis);

/* How many scales an image has, up to one too many. */
int ac_hog_count_scales(const ac_hog_model *model, const ac_tensor_info *image);

/* The state of every implementation but the gradient's. */
typedef struct ac_hog {
    ac_hog_model model;
    size_t weights; /* packed: [cells][block size] floats, for either axis */
    size_t counter, candidates, scaled, blocks, own; /* in scratch; `own` is the target's */
    int scale_count;
    struct ac_hog_scale {
        ac_scale_state state;
        size_t packed;
    } scales[AC_HOG_MAX_SCALES];
} ac_hog;

/* A row of the list. */
typedef struct ac_detection {
    float x, y, width, height, score;
} ac_detection;

/* What takes a window to its rectangle. */
typedef struct ac_hog_placement {
    float scale;
    float low, right, bottom; /* where it is clipped */
} ac_hog_placement;

/* What a target does. */
typedef struct ac_hog_backend {
    const ac_implementation *scale;
    ac_status (*describe)(const ac_call *call, const ac_operand *blocks, const ac_operand *image);
    /* Empties the candidates. */
    ac_status (*begin)(const ac_call *call);
    /* Adds to them, in any order. */
    ac_status (*score)(const ac_call *call, const ac_operand *blocks, ac_hog_placement placement);
    ac_status (*list)(const ac_call *call, float overlap);
} ac_hog_backend;

void ac_hog_plan(ac_call *call, const ac_hog_backend *backend);
void ac_hog_pack(const ac_call *call, const ac_hog_backend *backend);
ac_status ac_hog_run(const ac_call *call, const ac_hog_backend *backend);

/* On the CPU a lane is a block, so that nothing is summed across lanes. A strip is the blocks of up
 * to AC_HOG_LANES strides, and an array [i] has that many floats for each i. */
enum { AC_HOG_LANES = 64 };

typedef struct ac_hog_strip {
    const ac_hog_model *model;
    size_t lanes;
    /* [bins][stride]: the votes of one row's pixels, by their place in a stride. */
    float *votes;
    /* Where each pixel of a block's row lies in the votes for a bin, in bytes. */
    int32_t offsets[AC_HOG_MAX_BLOCK];
    const float *weights;
} ac_hog_strip;

/* One row of cells of a block row, whose arrays are [block values]. */
typedef struct ac_hog_target {
    float *sums;
    float weight;
} ac_hog_target;

typedef struct ac_hog_kernels {
    ac_stencil_kernel *gradient;
    /* The three lines are [stride + 2], and start one pixel before each stride. */
    void (*vote)(const ac_hog_strip *strip, const float *above, const float *middle,
                 const float *below);
    void (*accumulate)(const ac_hog_strip *strip, const ac_hog_target *targets, int count);
    void (*normalize)(const ac_hog_strip *strip, float *sums);
    /* The products of `count` windows, from `blocks` on, with weights that go row by row. */
    void (*score)(float *scores, size_t count, const ac_hog_model *model, const float *blocks,
                  size_t row_values, const float *weights);
} ac_hog_kernels;
AC_DECLARE_KERNEL(const ac_hog_kernels, ac_hog_table);

size_t ac_hog_describe_scratch_bytes(const ac_hog_model *model);
ac_status ac_hog_describe_cpu(const ac_call *call, const ac_operand *blocks,
                              const ac_operand *image);

extern const ac_implementation ac_hog_gradient_cpu, ac_hog_cpu, ac_hog_detector_cpu;
extern const ac_implementation ac_hog_gradient_cl, ac_hog_cl;
