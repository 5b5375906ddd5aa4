/* Each thread takes a band of rows. What lies above a band comes from a first pass that only adds
 * up columns, which costs a fraction of writing dst. */
#include "ops/vision/statistics/statistics.h"

#include <string.h>

static int64_t band_count(const ac_call *call)
{
    const ac_cpu_context *cpu = (const ac_cpu_context *)call->context->host;
    const ac_tensor_info *src = &call->inputs[0].info;
    return ac_clamp(ac_tensor_info_elements(src) / ac_max(cpu->grain, 1), 1,
                    ac_min(ac_context_threads(call->context), src->shape[0]));
}

static int64_t first_row(const ac_call *call, int64_t band)
{
    return call->inputs[0].info.shape[0] * band / *(const int64_t *)call->state;
}

static size_t line_bytes(const ac_call *call)
{
    return ac_size_multiply(ac_round_up(call->inputs[0].info.shape[1], AC_MAX_VECTOR_BYTES),
                            sizeof(uint32_t));
}

static uint32_t *line_above(const ac_call *call, int64_t band)
{
    return ac_advance(call->scratch.data, (ptrdiff_t)((size_t)band * line_bytes(call)));
}

static const char *plan(ac_call *call)
{
    *(int64_t *)call->state = band_count(call);
    call->scratch_bytes = ac_size_multiply(band_count(call), line_bytes(call));
    return NULL;
}

/* Gives the next band the last row of this band's own integral. */
static void sum_bands(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    size_t width = (size_t)call->inputs[0].info.shape[1];
    for (int64_t band = begin; band < end; band++) {
        uint32_t *sums = memset(line_above(call, band + 1), 0, line_bytes(call));
        for (int64_t y = first_row(call, band), last = first_row(call, band + 1); y < last; y++)
            AC_KERNEL(call, ac_statistics_table)->add_row(sums, ac_row(call->inputs, y), width);
        for (size_t x = 1; x < width; x++)
            sums[x] += sums[x - 1];
    }
}

static void integrate_bands(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const uint32_t *above = line_above(call, begin);
    for (int64_t y = first_row(call, begin), last = first_row(call, end); y < last; y++) {
        uint32_t *row = ac_row(call->outputs, y);
        AC_KERNEL(call, ac_statistics_table)
            ->integrate(row, above, ac_row(call->inputs, y), (size_t)call->inputs[0].info.shape[1]);
        above = row;
    }
}

static ac_status run(const ac_call *call)
{
    int64_t bands = *(const int64_t *)call->state;
    int64_t cost = ac_tensor_info_elements(&call->inputs[0].info) / bands;
    memset(line_above(call, 0), 0, line_bytes(call));
    ac_parallel_for(call, bands - 1, cost, sum_bands, call);
    for (int64_t band = 2; band < bands; band++) {
        uint32_t *line = line_above(call, band), *previous = line_above(call, band - 1);
        for (int64_t x = 0; x < call->inputs[0].info.shape[1]; x++)
            line[x] += previous[x];
    }
    ac_parallel_for(call, bands, cost, integrate_bands, call);
    return AC_OK;
}

const ac_implementation ac_integral_image_cpu = {
    .name = "bands",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(int64_t),
    .plan = plan,
    .run = run,
};
