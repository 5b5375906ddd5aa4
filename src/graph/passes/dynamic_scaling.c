#include "graph/passes/dynamic_scaling.h"

#include "ops/neural/quantization/dynamic_quantization.h"

static bool find_scales(const ac_recording *recording, const ac_tensor *scales,
                        ac_dynamic_scaling *found)
{
    const ac_node *product = ac_producer(recording, scales, &ac_op_pixel_wise_multiplication);
    for (int side = 0; product && side < 2; side++) {
        const ac_tensor *scale = product->inputs[side];
        found->quantizer = ac_producer(recording, scale, &ac_op_dynamic_quantization);
        found->weight_scales = product->inputs[!side];
        if (found->quantizer && found->quantizer->outputs[AC_DYNAMIC_SCALE] == scale &&
            ac_is_f32(found->weight_scales) && found->weight_scales->storage->constant)
            return true;
    }
    return false;
}

bool ac_find_dynamic_scaling(const ac_recording *recording, const ac_node *node,
                             ac_dynamic_scaling *found)
{
    for (int side = 0; side < 2 && ac_node_is(node, &ac_op_pixel_wise_multiplication); side++) {
        const ac_node *cast = ac_producer(recording, node->inputs[side], &ac_op_cast);
        found->sums = cast ? cast->inputs[0] : NULL;
        if (cast && found->sums->info.type == AC_TYPE_S32 && ac_is_f32(cast->outputs[0]) &&
            ac_keeps_info(node, cast->outputs[0]) &&
            find_scales(recording, node->inputs[!side], found))
            return true;
    }
    return false;
}
