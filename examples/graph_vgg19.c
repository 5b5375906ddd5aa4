/* VGG-19: configuration E of the paper that blocks/vgg.h follows. */
#include "blocks/vgg.h"
#include "utils/harness/classifier.h"

static ac_tensor *vgg19(ac_layers *net, ac_tensor *x)
{
    return vgg(net, x, (const int[]){2, 2, 4, 4, 4});
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with VGG-19.",
        .input = {.size = 224, .crop = 0.875f, IMAGENET_STATISTICS},
        .build = vgg19,
    };
    return classifier_main(argc, argv, &network);
}
