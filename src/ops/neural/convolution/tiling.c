#include "ops/neural/convolution/tiling.h"

#include "backends/cpu/product/product.h"

enum { SLICE = AC_MAX_VECTOR_BYTES / sizeof(float), SLICE_CHANNELS = 16 };

const ac_transform_kernels *ac_tiling_kernels(const ac_call *call, const ac_tiling *tiling)
{
    switch (tiling->transform) {
    case AC_WINOGRAD_2: return AC_KERNEL(call, ac_winograd_2);
    case AC_WINOGRAD_4: return AC_KERNEL(call, ac_winograd_4);
    default: return AC_KERNEL(call, ac_fourier);
    }
}

const char *ac_tiling_plan(ac_call *call, ac_convolution_method method, ac_tiling *tiling)
{
    const char *reason = ac_tiling_choose(call, method, tiling);
    reason = reason ? reason : ac_convolution_declines(call, method);
    for (int axis = 0; !reason && tiling->transform == AC_FOURIER && axis < 2; axis++)
        tiling->fft[axis] = ac_fft_plan(call, tiling->input[axis]);
    return reason;
}

void ac_tiling_pack_tables(const ac_call *call, const ac_tiling *tiling)
{
    for (int axis = 0; tiling->transform == AC_FOURIER && axis < 2; axis++)
        ac_fft_pack(call, &tiling->fft[axis]);
}

/* Packing has no scratch memory, so the weights go through the stack in slices. */
void ac_tiling_pack_filters(const ac_call *call, ac_filter_block panel, int64_t first,
                            int64_t columns)
{
    _Alignas(AC_ALIGNMENT) float taps[AC_FOURIER_MOST_TAPS * SLICE];
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const int64_t *shape = weights->info.shape;
    const size_t *strides = weights->info.strides;
    int64_t step = ac_min(SLICE_CHANNELS, AC_FOURIER_MOST_TAPS / (shape[1] * shape[2]));
    for (int64_t channel = 0; channel < shape[3]; channel += step) {
        for (int64_t column = 0; column < (int64_t)panel.width; column += SLICE) {
            ac_filter_block slice = panel;
            slice.taps = taps;
            slice.channels = (size_t)ac_min(step, shape[3] - channel);
            slice.width = (size_t)ac_min(SLICE, (int64_t)panel.width - column);
            slice.points += channel * panel.row_step + column;
            ac_product_weights source = {
                .data = ac_advance(ac_row(weights, first + column), channel * strides[3]),
                .column_stride = strides[0],
                .depth_strides = {strides[3], strides[1], strides[2]},
                .depth_sizes = {(int64_t)slice.channels, shape[1], shape[2]},
            };
            AC_KERNEL(call, ac_pack_f32)(taps, slice.width, &source,
                                         (size_t)ac_min(SLICE, columns - column), 1);
            ac_tiling_kernels(call, panel.tiling)->filters(&slice);
        }
    }
}
