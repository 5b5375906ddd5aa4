#include "ops/neural/pooling/pooling.h"

static void pool_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_pooling_params *params = call->params;
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[0];
    const size_t *strides = src->info.strides;
    size_t size = ac_data_type_size(src->info.type);
    const ac_pooling_kernels *kernels =
        size == sizeof(float) ? AC_KERNEL(call, ac_pooling_table) : AC_KERNEL(call, ac_pooling_f16);
    ac_window window = ac_pooling_window(call);
    ac_pooling_patch patch = {
        .src = src->at.data,
        .row_step = (size_t)window.dilation[0] * strides[1] / size,
        .column_step = (size_t)window.dilation[1] * strides[2] / size,
        .channels = (size_t)src->info.shape[3],
        .src_step = (size_t)window.stride[1] * strides[2] / size,
        .dst_step = dst->info.strides[2] / size,
    };
    int64_t spare = src->info.shape[2] + window.before[1] - ac_window_reach(&window, 1);
    int64_t inner_end = ac_min(spare / window.stride[1] + 1, dst->info.shape[2]);

    for (int64_t row = begin; row < end; row++) {
        int64_t image = row / dst->info.shape[1], y = row % dst->info.shape[1];
        ac_taps rows = ac_window_taps(&window, 0, y, src->info.shape[1]);
        char *out = ac_advance(ac_row(dst, image), y * dst->info.strides[1]);
        for (int64_t x = 0; x < dst->info.shape[2]; x += (int64_t)patch.pixels) {
            ac_taps columns = ac_window_taps(&window, 1, x, src->info.shape[2]);
            patch.columns = (size_t)(columns.end - columns.first);
            patch.pixels = (int64_t)patch.columns == window.size[1] ? (size_t)(inner_end - x) : 1;
            patch.rows = patch.columns ? (size_t)(rows.end - rows.first) : 0;
            int64_t top = rows.origin + rows.first * window.dilation[0];
            int64_t left = columns.origin + columns.first * window.dilation[1];
            if (patch.rows)
                patch.src = ac_advance(ac_row(src, image), top * strides[1] + left * strides[2]);
            if (params->kind != AC_POOLING_MAX)
                patch.scale = 1 / (float)ac_max(1, ac_pooling_count(call, &window, 0, rows) *
                                                       ac_pooling_count(call, &window, 1, columns));
            kernels->of[params->kind](out + x * dst->info.strides[2], &patch);
        }
    }
}

static ac_status run(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_window window = ac_pooling_window(call);
    int64_t taps = ac_min(window.size[0] * window.size[1], 1 << 16);
    ac_parallel_for(call, ac_info_extent(dst, 0, 2), ac_info_extent(dst, 2, 4) * taps, pool_rows,
                    call);
    return AC_OK;
}

const ac_implementation ac_pooling_f16_cpu = {
    .name = "f16_window",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .f16 = AC_F16_ONLY,
    .plan = ac_f16_declines,
    .run = run,
    .run_rows = pool_rows,
};

const ac_implementation ac_pooling_cpu = {
    .name = "window",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run,
    .run_rows = pool_rows,
};
