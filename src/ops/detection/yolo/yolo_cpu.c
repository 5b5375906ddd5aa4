#include "backends/cpu/elementwise.h"
#include "ops/detection/yolo/yolo.h"

/* Activates all channels of an anchor, and then puts two back. */
static void run_anchors(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_yolo_params *params = call->params;
    ac_activation activation = ac_activation_resolved(ac_yolo_activation(params));
    ac_elementwise_kernel *kernel = (AC_KERNEL(call, ac_activations))->of[activation.kind];
    size_t channels = AC_YOLO_CLASSES + (size_t)params->classes;
    for (size_t i = (size_t)begin * channels; i < (size_t)end * channels; i += channels) {
        const float *src = (const float *)call->inputs[0].at.data + i;
        float *dst = (float *)call->outputs[0].at.data + i;
        float width = src[AC_YOLO_WIDTH], height = src[AC_YOLO_HEIGHT];
        kernel(dst, (const void *[]){src}, channels, &activation);
        dst[AC_YOLO_WIDTH] = width;
        dst[AC_YOLO_HEIGHT] = height;
    }
}

static ac_status run(const ac_call *call)
{
    int64_t channels = AC_YOLO_CLASSES + ((const ac_yolo_params *)call->params)->classes;
    ac_parallel_for(call, ac_tensor_info_elements(&call->outputs[0].info) / channels, 16 * channels,
                    run_anchors, call);
    return AC_OK;
}

const ac_implementation ac_yolo_cpu = {.name = "anchors", .run = run};
