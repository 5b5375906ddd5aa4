/* SRCNN 9-5-5, from "Image Super-Resolution Using Deep Convolutional Networks" (Dong, Loy, He and
 * Tang, 2014). */
#include "blocks/basic.h"
#include "utils/harness/restorer.h"

static ac_tensor *srcnn955(ac_layers *net, ac_tensor *x)
{
    x = convolve_relu(net, x, "conv1", 64, 9);
    x = convolve_relu(net, x, "conv2", 32, 5);
    return convolve(net, x, "conv3", 1, 5);
}

int main(int argc, char **argv)
{
    static const restorer network = {
        .summary = "Enlarges a photo with SRCNN.",
        .size = 150,
        .is_super_resolution = true,
        .build = srcnn955,
    };
    return restorer_main(argc, argv, &network);
}
