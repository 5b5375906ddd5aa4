/* VDSR, from "Accurate Image Super-Resolution Using Very Deep Convolutional Networks" (Kim, Lee and
 * Lee, 2015). */
#include "blocks/basic.h"
#include "utils/harness/restorer.h"

static ac_tensor *vgg_vdsr(ac_layers *net, ac_tensor *x)
{
    ac_tensor *detail = x;
    for (int i = 1; i < 20; i++)
        detail = convolve_relu(net, detail, NAMED("conv%d", i), 64, 3);
    return ac_layer_add(net, x, convolve(net, detail, "conv20", 1, 3));
}

int main(int argc, char **argv)
{
    static const restorer network = {
        .summary = "Enlarges a photo with VDSR.",
        .size = 96,
        .is_super_resolution = true,
        .build = vgg_vdsr,
    };
    return restorer_main(argc, argv, &network);
}
