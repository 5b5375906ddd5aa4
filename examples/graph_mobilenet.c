/* MobileNet, from "MobileNets: Efficient Convolutional Neural Networks for Mobile Vision
 * Applications" (Howard and others, 2017). */
#include "blocks/mobilenet.h"
#include "utils/harness/classifier.h"

static ac_tensor *mobilenet(ac_layers *net, ac_tensor *x)
{
    ac_tensor *stages[MOBILENET_STAGES];
    mobilenet_body(net, x, stages);
    return imagenet_head(net, stages[MOBILENET_STAGES - 1], "classifier");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with MobileNet.",
        .input = {.size = 224, .crop = 0.875f, FROM_MINUS_1_TO_1},
        .build = mobilenet,
    };
    return classifier_main(argc, argv, &network);
}
