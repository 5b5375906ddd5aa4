#include "ops/neural/gemm/quantized_output_cl.h"

#include "backends/opencl/gemm.h"
#include "ops/neural/window_cl.h"

enum { AS_SUMS, AS_BYTES, PLUS_FIXED_RESIDUAL, PLUS_RESIDUAL }; /* as in the kernels */

const char *ac_cl_check_quantized_product(const ac_call *call, const ac_quantized_product *product)
{
    size_t largest = ac_info_span(&call->inputs[AC_SRC].info) |
                     ac_info_span(&call->outputs[0].info) | call->packed_bytes;
    if (product->output.adds)
        largest |= ac_info_span(&call->inputs[AC_RESIDUAL].info);
    if (largest > INT32_MAX)
        return "an operand spans 2 GiB";
    ac_tensor_info src = {.shape = {1, product->in.size[0], product->in.size[1]}};
    return ac_cl_check_window(&product->window, &src);
}

bool ac_cl_has_coarse_scales(const ac_call *call, const ac_quantized_product *product)
{
    const ac_requantizer *output = &product->output;
    const ac_tensor_info *weights = &call->inputs[AC_WEIGHTS].info;
    double src_scale = call->inputs[AC_SRC].info.quantization.scale;
    bool is_coarse = ac_cl_device_of(call)->has_fma && output->range.low < output->range.high;
    for (int64_t i = 0; is_coarse && i < product->out.channels; i++)
        is_coarse = src_scale * ac_scale_at(weights, i) >= 0x1p-15 * output->scale;
    return is_coarse;
}

static int ending_of(const ac_requantizer *output)
{
    if (!output->adds)
        return output->scale != 0 ? AS_BYTES : AS_SUMS;
    return output->addition.combination == AC_COMBINE_FIXED_SUM ? PLUS_FIXED_RESIDUAL
                                                                : PLUS_RESIDUAL;
}

void ac_cl_pass_quantized_output(ac_cl_launch *launch, const ac_quantized_product *product,
                                 int64_t columns, bool is_coarse)
{
    const ac_call *call = launch->call;
    const ac_requantizer *output = &product->output;
    const ac_operand *dst = &call->outputs[0];
    ac_cl_matrix residual =
        output->adds ? ac_cl_matrix_of(&call->inputs[AC_RESIDUAL]) : (ac_cl_matrix){0};
    ac_cl_buffer(launch, dst->at);
    ac_cl_buffer(launch, residual.at);
    ac_cl_buffer(launch, call->packed);
    ac_cl_int4(launch, (int64_t)product->dst_stride, (int64_t)residual.row_stride,
               dst->info.type == AC_TYPE_QASYMM8_SIGNED ? 128 : 0, 0);
    ac_cl_int4(launch, output->range.zero_point, output->range.low, output->range.high, 0);
    float floats[4];
    int32_t ints[4];
    ac_cl_combination_of(&output->addition, floats, ints);
    ac_cl_bytes(launch, floats, sizeof floats);
    ac_cl_bytes(launch, ints, sizeof ints);
    ac_cl_constant(launch, "ENDING", ending_of(output));
    ac_cl_constant(launch, "IS_COARSE", is_coarse);
    ac_cl_constant(launch, "IS_DST_ALIGNED",
                   ac_cl_is_aligned(call, dst->at, product->dst_stride | (size_t)columns, 4) &&
                       ac_cl_is_aligned(call, residual.at, residual.row_stride, 4));
}
