/* The matrix product behind GEMM, fully connected and convolution, in F32 or F16:
 *
 *     dst = activation(alpha x A x B + bias + beta x addend)
 *
 * B is packed into panels: once on the host if it is constant, else by each run on the device. A is
 * never copied: a row may be the pixels under a convolution's kernel, read where they lie. */
#pragma once

#include "backends/opencl/tile_walk.h"
#include "core/activation.h"

/* Packed B is [batch][panel][depth][AC_CL_GEMM_PANEL]. */
enum { AC_CL_GEMM_PANEL = 16 };

/* Strides are in bytes, and 0 broadcasts. One without an address is absent. */
typedef struct ac_cl_matrix {
    ac_address at;
    size_t batch_stride, row_stride, column_stride;
} ac_cl_matrix;

/* The last axis as columns, and the others, which must merge, as rows. */
ac_cl_matrix ac_cl_matrix_of(const ac_operand *operand);

typedef struct ac_cl_gemm {
    /* The problem: `batches` products, each with its own B. The depth is taps x channels. */
    ac_data_type type;
    int64_t batches, rows, columns, channels;
    bool is_b_packed_input; /* so that ac_cl_gemm_pack() gets it, and not the run */

    /* For a convolution, whose A has a row for each input pixel; else zero. */
    ac_cl_patches patches;

    /* The plan. */
    const struct ac_cl_gemm_kernel *kernel;
    int64_t splits, split_depth; /* parts of the depth that run side by side */
    size_t zeros_offset, panels_offset, partials_offset, totals_offset;
} ac_cl_gemm;

/* Completes the plan, and adds its needs to the call's memory. Returns why it declines, or NULL. */
const char *ac_cl_gemm_plan(ac_call *call, ac_cl_gemm *gemm);

/* Where B's values are, in bytes. The depth is the taps' y and x, and then the channels. */
typedef struct ac_cl_gemm_weights {
    ac_address at;
    size_t batch_stride, column_stride, depth_strides[3];
} ac_cl_gemm_weights;

void ac_cl_gemm_pack(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_weights *b);

typedef struct ac_cl_gemm_job {
    ac_cl_matrix a, bias, addend, dst; /* A's columns are dense, and the bias is one row */
    ac_cl_gemm_weights b;              /* unless it is a packed input */
    float alpha, beta;
    ac_activation activation;
} ac_cl_gemm_job;

ac_status ac_cl_gemm_run(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job);

/* Defines the two implementations that an operator lists, in this order, from one plan, pack and
 * run: one that packs input 1 if that is constant, and one that takes any. `plan` gets whether
 * to pack as a second argument. */
#define AC_CL_GEMM_IMPLEMENTATIONS(prefix, ...)                                                    \
    static const char *plan_constant(ac_call *call)                                                \
    {                                                                                              \
        return call->inputs[1].constant ? plan(call, true) : "its second input is not constant";   \
    }                                                                                              \
    static const char *plan_variable(ac_call *call)                                                \
    {                                                                                              \
        return plan(call, false);                                                                  \
    }                                                                                              \
    const ac_implementation prefix##_packed_cl = {.name = "packed_gemm",                           \
                                                  .target = AC_TARGET_OPENCL,                      \
                                                  .f16 = AC_F16_TOO,                               \
                                                  .state_size = sizeof(ac_cl_gemm),                \
                                                  .packed_inputs = 1 << 1,                         \
                                                  .packs_only_weights = true,                      \
                                                  .plan = plan_constant,                           \
                                                  .pack = pack,                                    \
                                                  .run = run,                                      \
                                                  __VA_ARGS__};                                    \
    const ac_implementation prefix##_cl = {.name = "gemm",                                         \
                                           .target = AC_TARGET_OPENCL,                             \
                                           .f16 = AC_F16_TOO,                                      \
                                           .state_size = sizeof(ac_cl_gemm),                       \
                                           .plan = plan_variable,                                  \
                                           .run = run,                                             \
                                           __VA_ARGS__}
