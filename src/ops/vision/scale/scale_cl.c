#include "backends/opencl/launch.h"
#include "core/border.h"
#include "ops/vision/scale/scale.h"

extern const ac_cl_source ac_cl_scale;

/* An int4 of the kernel's table. */
typedef struct device_tap {
    int32_t offsets[2], weight, unused;
} device_tap;

static const char *plan(ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    call->packed_bytes =
        (size_t)(dst->shape[0] + dst->shape[1] * dst->channels) * sizeof(device_tap);
    return NULL;
}

static device_tap tap_at(const ac_call *call, int axis, int64_t position, int channel)
{
    const ac_scale_params *params = call->params;
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_scale_tap tap = ac_scale_tap_at(call, axis, position);
    device_tap result = {.weight = tap.weight};
    for (int i = 0; i < 2; i++) {
        int64_t index = ac_border_index(params->border, tap.index + i, src->shape[axis]);
        result.offsets[i] =
            (int32_t)(index == AC_OUTSIDE ? index : index * (int64_t)src->strides[axis] + channel);
    }
    return result;
}

static void pack(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    device_tap *tap = call->packed.data;
    for (int64_t y = 0; y < dst->shape[0]; y++)
        *tap++ = tap_at(call, 0, y, 0);
    for (int64_t x = 0; x < dst->shape[1]; x++)
        for (int channel = 0; channel < dst->channels; channel++)
            *tap++ = tap_at(call, 1, x, channel);
}

static ac_status run(const ac_call *call)
{
    const ac_scale_params *params = call->params;
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_scale, "bilinear");
    ac_cl_image(&launch, &call->inputs[0]);
    ac_cl_image(&launch, &call->outputs[0]);
    ac_cl_buffer(&launch, call->packed);
    ac_cl_float(&launch, params->border_value);
    return ac_cl_run(&launch, ac_divide_up(dst->shape[1] * dst->channels, 4), dst->shape[0], 1);
}

const ac_implementation ac_scale_cl = {
    .name = "bilinear",
    .target = AC_TARGET_OPENCL,
    .input_strides = AC_STRIDES_ROWS,
    .output_strides = AC_STRIDES_ROWS,
    .plan = plan,
    .pack = pack,
    .run = run,
};
