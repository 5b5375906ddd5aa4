/* Each transform is a launch over all tiles, and the products are one batched GEMM. Its A is
 * [group][point][tile and part][depth], and its result has outputs in place of the depth. */
#include "backends/opencl/gemm.h"
#include "ops/math/fft/fft_cl.h"
#include "ops/neural/convolution/convolution_output_cl.h"
#include "ops/neural/convolution/tiling.h"

#include <string.h>

extern const ac_cl_source ac_cl_winograd_input, ac_cl_winograd_output, ac_cl_fourier_tiles;

enum { POINT_WORK = 16 }; /* of a transform, as item_work counts */

typedef struct state {
    ac_tiling tiling;
    ac_cl_gemm gemm;
    size_t inputs_offset, sums_offset, spectrum_offsets[2];
} state;

static const char *plan(ac_call *call, ac_convolution_method method)
{
    state *self = call->state;
    ac_tiling *tiling = &self->tiling;
    const ac_convolution_params *params = call->params;
    if (params->method == AC_CONVOLUTION_AUTOMATIC && !call->inputs[AC_WEIGHTS].constant)
        return "its weights are not constant";
    const char *reason = ac_tiling_plan(call, method, tiling);
    reason = reason ? reason : ac_cl_check_window(&tiling->window, &call->inputs[AC_SRC].info);
    if (reason)
        return reason;
    self->gemm = (ac_cl_gemm){
        .type = AC_TYPE_F32,
        .batches = tiling->groups * tiling->points,
        .rows = tiling->tiles * tiling->parts,
        .columns = tiling->outputs,
        .channels = tiling->channels * tiling->parts,
        .is_b_packed_input = true,
    };
    size_t row_bytes = ac_size_multiply(self->gemm.batches * sizeof(float), self->gemm.rows);
    size_t largest =
        ac_size_multiply(row_bytes, tiling->parts * ac_max(tiling->channels, tiling->outputs));
    if (largest > INT32_MAX)
        return "the transformed tiles are too large for 32 bits";
    self->inputs_offset = ac_reserve(&call->scratch_bytes, row_bytes * (size_t)self->gemm.channels);
    self->sums_offset = ac_reserve(&call->scratch_bytes, row_bytes * (size_t)self->gemm.columns);
    for (int i = 0; tiling->transform == AC_FOURIER && i < 2; i++)
        self->spectrum_offsets[i] = ac_reserve(&call->scratch_bytes, largest);
    return ac_cl_gemm_plan(call, &self->gemm);
}

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const state *self = call->state;
    const ac_tiling *tiling = &self->tiling;
    int64_t panels = ac_divide_up(tiling->outputs, AC_CL_GEMM_PANEL);
    int64_t panel_values = self->gemm.channels * AC_CL_GEMM_PANEL;
    for (int64_t item = begin; item < end; item++) {
        int64_t group = item / panels, column = item % panels * AC_CL_GEMM_PANEL;
        ac_filter_block block = {
            .tiling = tiling,
            .tables = call->packed.data,
            .width = AC_CL_GEMM_PANEL,
            .points = (float *)ac_advance(call->packed.data, self->gemm.panels_offset) +
                      (group * tiling->points * panels + item % panels) * panel_values,
            .row_step = AC_CL_GEMM_PANEL,
            .point_step = (size_t)(panels * panel_values),
        };
        ac_tiling_pack_filters(call, block, group * tiling->outputs + column,
                               tiling->outputs - column);
    }
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    const ac_tiling *tiling = &self->tiling;
    memset(call->packed.data, 0, call->packed_bytes);
    ac_tiling_pack_tables(call, tiling);
    ac_parallel_for(call, tiling->groups * ac_divide_up(tiling->outputs, AC_CL_GEMM_PANEL),
                    4 * tiling->points * self->gemm.channels * AC_CL_GEMM_PANEL, pack_panels, call);
}

/* Passes TILING, and the points: the products' input or their sums. */
static ac_cl_launch start(const ac_call *call, const ac_cl_source *source, const char *name,
                          bool is_output)
{
    const state *self = call->state;
    const ac_tiling *tiling = &self->tiling;
    ac_cl_launch launch = ac_cl_kernel(call, source, name);
    ac_cl_pass_window(&launch, &tiling->window);
    ac_cl_int4(&launch, tiling->input[1], tiling->input[0], tiling->output[1], tiling->output[0]);
    ac_cl_int4(&launch, tiling->across[1], tiling->across[0], tiling->tiles,
               is_output ? tiling->outputs : tiling->channels);
    ac_cl_buffer(&launch, ac_address_plus(call->scratch,
                                          is_output ? self->sums_offset : self->inputs_offset));
    return launch;
}

static void pass_output(ac_cl_launch *launch)
{
    const ac_call *call = launch->call;
    const ac_convolution_params *params = call->params;
    ac_cl_pass_destination(launch, call->inputs[AC_BIAS].at, params->activation, 1);
}

static ac_status multiply(const ac_call *call)
{
    const state *self = call->state;
    const ac_cl_gemm *gemm = &self->gemm;
    size_t depth = (size_t)gemm->channels * sizeof(float),
           width = (size_t)gemm->columns * sizeof(float);
    ac_cl_gemm_job job = {
        .a = {ac_address_plus(call->scratch, self->inputs_offset), gemm->rows * depth, depth,
              sizeof(float)},
        .dst = {ac_address_plus(call->scratch, self->sums_offset), gemm->rows * width, width,
                sizeof(float)},
        .alpha = 1,
    };
    return ac_cl_gemm_run(call, gemm, &job);
}

static ac_status run_winograd(const ac_call *call)
{
    const state *self = call->state;
    const ac_tiling *tiling = &self->tiling;
    ac_cl_launch launch = start(call, &ac_cl_winograd_input, "winograd_input", false);
    ac_cl_define(&launch, "SIZE=%d", (int)tiling->input[0]);
    ac_cl_tensor(&launch, &call->inputs[AC_SRC]);
    ac_cl_buffer(&launch, ac_address_plus(call->packed, self->gemm.zeros_offset));
    launch.item_work = POINT_WORK * tiling->points;
    AC_TRY(ac_cl_run(&launch, tiling->channels, tiling->tiles, tiling->groups));
    AC_TRY(multiply(call));
    launch = start(call, &ac_cl_winograd_output, "winograd_output", true);
    ac_cl_define(&launch, "SIZE=%d", (int)tiling->input[0]);
    pass_output(&launch);
    launch.item_work = POINT_WORK * tiling->points;
    return ac_cl_run(&launch, tiling->outputs, tiling->tiles, tiling->groups);
}

/* Runs the kernel that fills a spectrum of [tile][y][x][channel], transforms that, and runs the
 * kernel that takes the result. */
static ac_status through_fft(const ac_call *call, const char *before, const char *after,
                             bool is_output)
{
    const state *self = call->state;
    const ac_tiling *tiling = &self->tiling;
    int64_t channels = tiling->groups * (is_output ? tiling->outputs : tiling->channels);
    int64_t pixels = tiling->input[0] * tiling->input[1];
    ac_tensor_info info = ac_array_info(
        AC_TYPE_F32, AC_LIST(tiling->tiles, tiling->input[0], tiling->input[1], channels));
    info.channels = 2;
    ac_cl_fft_chain chain = {
        .spares = {ac_operand_at(info, call->scratch, self->spectrum_offsets[0]),
                   ac_operand_at(info, call->scratch, self->spectrum_offsets[1])}};
    chain.current = &chain.spares[0];

    ac_cl_launch launch = start(call, &ac_cl_fourier_tiles, before, is_output);
    ac_cl_buffer(&launch, chain.current->at);
    if (!is_output)
        ac_cl_tensor(&launch, &call->inputs[AC_SRC]);
    AC_TRY(ac_cl_run(&launch, channels, pixels, tiling->tiles));
    for (int axis = 0; axis < 2; axis++)
        AC_TRY(ac_cl_fft(call, &chain, &tiling->fft[axis], 1 + axis, NULL));
    launch = start(call, &ac_cl_fourier_tiles, after, is_output);
    ac_cl_buffer(&launch, chain.current->at);
    if (is_output)
        pass_output(&launch);
    return ac_cl_run(&launch, channels,
                     is_output ? tiling->output[0] * tiling->output[1] : tiling->points,
                     tiling->tiles);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    if (self->tiling.transform != AC_FOURIER)
        return run_winograd(call);
    AC_TRY(through_fft(call, "cut_tiles", "keep_half", false));
    AC_TRY(multiply(call));
    return through_fft(call, "mirror_half", "join_tiles", true);
}

AC_TILING_IMPLEMENTATIONS(cl, .target = AC_TARGET_OPENCL, .packed_inputs = 1 << AC_WEIGHTS);
