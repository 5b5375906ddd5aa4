#include "ops/neural/convolution/tiling.h"

#include "backends/cpu/halves.h"
#include "backends/cpu/product/product.h"

enum { SLICE = AC_MAX_VECTOR_BYTES / sizeof(float), SLICE_CHANNELS = 16 };

const ac_transform_kernels *ac_tiling_kernels(const ac_call *call, const ac_tiling *tiling)
{
#define WINOGRAD(size)                                                                             \
    (ac_is_half(&call->inputs[AC_WEIGHTS]) ? AC_KERNEL(call, ac_winograd_##size##_f16)             \
                                           : AC_KERNEL(call, ac_winograd_##size##_f32))
    switch (tiling->transform) {
    case AC_WINOGRAD_SMALL: return WINOGRAD(small);
    case AC_WINOGRAD_LARGE: return WINOGRAD(large);
    case AC_WINOGRAD_STRIDED: return WINOGRAD(strided);
    default: return AC_KERNEL(call, ac_fourier);
    }
}

const char *ac_tiling_plan(ac_call *call, ac_convolution_method method, ac_tiling *tiling)
{
    const char *reason = ac_tiling_choose(call, method, tiling);
    reason = reason ? reason : ac_convolution_declines(call, method);
    if (reason)
        return reason;
    for (int axis = 0; tiling->transform == AC_FOURIER && axis < 2; axis++)
        tiling->fft[axis] = ac_fft_plan(call, tiling->input[axis]);

    /* The image's size chooses the tile, and with that the transform of the filters. */
    call->packed_layout = (uint64_t)tiling->input[0] << 32 | (uint64_t)tiling->input[1] << 1 |
                          ac_tiling_transforms_late(call, tiling);
    return NULL;
}

void ac_tiling_pack_tables(const ac_call *call, const ac_tiling *tiling)
{
    for (int axis = 0; tiling->transform == AC_FOURIER && axis < 2; axis++)
        ac_fft_pack(call, &tiling->fft[axis]);
}

/* For 3x3 filters in F16. */
static void pack_widened(const ac_call *call, float *taps, size_t width,
                         const ac_product_weights *source, size_t columns)
{
    uint16_t halves[SLICE_CHANNELS * 9 * SLICE];
    AC_KERNEL(call, ac_pack_f16)(halves, width, source, columns);
    AC_KERNEL(call, ac_convert_half_row)(taps, halves, (size_t)source->depth_sizes[0] * 9 * width,
                                         true);
}

/* Packing has no scratch memory, so the weights go through the stack in slices. */
void ac_tiling_pack_filters(const ac_call *call, ac_filter_block panel, int64_t first,
                            int64_t columns)
{
    _Alignas(AC_ALIGNMENT) float taps[AC_FOURIER_MOST_TAPS * SLICE];
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const int64_t *shape = weights->info.shape;
    const size_t *strides = weights->info.strides;
    size_t size = ac_data_type_size(weights->info.type);
    int64_t step = ac_min(SLICE_CHANNELS, AC_FOURIER_MOST_TAPS / (shape[1] * shape[2]));
    for (int64_t channel = 0; channel < shape[3]; channel += step) {
        for (int64_t column = 0; column < (int64_t)panel.width; column += SLICE) {
            ac_filter_block slice = panel;
            slice.taps = taps;
            slice.channels = (size_t)ac_min(step, shape[3] - channel);
            slice.width = (size_t)ac_min(SLICE, (int64_t)panel.width - column);
            slice.points = ac_advance(slice.points, (channel * panel.row_step + column) * size);
            ac_product_weights source = {
                .data = ac_advance(ac_row(weights, first + column), channel * strides[3]),
                .column_stride = strides[0],
                .depth_strides = {strides[3], strides[1], strides[2]},
                .depth_sizes = {(int64_t)slice.channels, shape[1], shape[2]},
            };
            size_t count = (size_t)ac_min(SLICE, columns - column);
            if (ac_is_half(weights))
                pack_widened(call, taps, slice.width, &source, count);
            else
                AC_KERNEL(call, ac_pack_f32)(taps, slice.width, &source, count, 1);
            ac_tiling_kernels(call, panel.tiling)->filters(&slice);
        }
    }
}
