#include "ops/neural/convolution/depthwise_walk_cl.h"

#include "ops/neural/convolution/convolution.h"

enum { PIXELS = 4, PANEL_BYTES = 64 }; /* as in the kernels */

/* The kernel tells the padding by a pixel's offset in its line, so no two may have the same. */
static int64_t pixel_stride(const ac_tensor_info *src)
{
    return src->shape[2] > 1 ? (int64_t)src->strides[2] : 1;
}

static int64_t panel_stride(const ac_cl_depthwise_walk *walk)
{
    return walk->window.size[0] * walk->window.size[1] * PANEL_BYTES;
}

const char *ac_cl_depthwise_plan(ac_call *call, ac_cl_depthwise_walk *walk)
{
    const ac_window *window = &walk->window;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info;
    int64_t panels = ac_divide_up(call->outputs[0].info.shape[3], PANEL_BYTES / walk->value_bytes);
    walk->padding_offset = ac_reserve(&call->packed_bytes, PANEL_BYTES);
    walk->panels_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(panels, panel_stride(walk)));
    int64_t reached =
        window->before[1] + src->shape[2] + window->after[1] + PIXELS * window->stride[1];
    if (pixel_stride(src) == 0)
        return "its input repeats a pixel";
    if ((ac_size_multiply(reached, pixel_stride(src)) | ac_info_span(src) | call->packed_bytes) >
        INT32_MAX)
        return "its weights or its padded input are too large for 32 bits";
    return ac_cl_check_window(window, src);
}

void *ac_cl_depthwise_weight(const ac_call *call, const ac_cl_depthwise_walk *walk, int64_t channel,
                             int64_t y, int64_t x)
{
    int64_t byte = channel * (int64_t)walk->value_bytes, tap = y * walk->window.size[1] + x;
    return ac_advance(call->packed.data,
                      (ptrdiff_t)(walk->panels_offset + byte / PANEL_BYTES * panel_stride(walk) +
                                  tap * PANEL_BYTES + byte % PANEL_BYTES));
}

void ac_cl_pass_depthwise(ac_cl_launch *launch, const ac_cl_depthwise_walk *walk)
{
    const ac_call *call = launch->call;
    const ac_window *window = &walk->window;
    const ac_tensor_info *src = &call->inputs[AC_SRC].info, *dst = &call->outputs[0].info;
    int64_t width = window->size[1], stride = window->stride[1], dilation = window->dilation[1];
    ac_cl_buffer(launch, call->inputs[AC_SRC].at);
    ac_cl_buffer(launch, ac_address_plus(call->packed, (ptrdiff_t)walk->padding_offset));
    ac_cl_int(launch, (int64_t)(walk->panels_offset - walk->padding_offset));
    ac_cl_int4(launch, src->shape[3], src->shape[2] * pixel_stride(src), src->shape[1],
               dst->shape[1]);
    ac_cl_int4(launch, pixel_stride(src), src->shape[1] > 1 ? (int64_t)src->strides[1] : 0,
               src->shape[0] > 1 ? (int64_t)src->strides[0] : 0, panel_stride(walk));
    ac_cl_pass_window(launch, window);
    ac_cl_constant(launch, "WIDTH", width);
    ac_cl_constant(launch, "PERIOD", stride % dilation ? width : ac_min(stride / dilation, width));
    ac_cl_constant(launch, "IS_BATCH", dst->shape[0] > 1);
}

ac_status ac_cl_run_depthwise(ac_cl_launch *launch, const ac_cl_depthwise_walk *walk, int lanes)
{
    const ac_tensor_info *dst = &launch->call->outputs[0].info;
    launch->item_work = walk->window.size[0] * walk->window.size[1] * PIXELS * lanes;
    return ac_cl_run(launch, ac_divide_up(dst->shape[3], lanes),
                     ac_divide_up(dst->shape[2], PIXELS), ac_info_extent(dst, 0, 2));
}
