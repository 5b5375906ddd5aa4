/* VGG-16: configuration D of the paper that blocks/vgg.h follows. */
#include "blocks/vgg.h"
#include "utils/harness/classifier.h"

static ac_tensor *vgg16(ac_layers *net, ac_tensor *x)
{
    return vgg(net, x, (const int[]){2, 2, 3, 3, 3});
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with VGG-16.",
        .input = {.size = 224, .crop = 0.875f, IMAGENET_STATISTICS},
        .build = vgg16,
    };
    return classifier_main(argc, argv, &network);
}
