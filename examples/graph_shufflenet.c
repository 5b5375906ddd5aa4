/* ShuffleNet with four groups, from "ShuffleNet: An Extremely Efficient Convolutional Neural
 * Network for Mobile Devices" (Zhang, Zhou, Lin and Sun, 2017). */
#include "blocks/basic.h"
#include "utils/harness/classifier.h"

enum { GROUPS = 4, STEM_FILTERS = 24 };

static ac_tensor *shuffle(ac_layers *net, ac_tensor *x)
{
    ac_tensor *y = ac_layer_output(net, "shuffle");
    AC_LAYER(net, ac_channel_shuffle_configure(x, y, &(ac_channel_shuffle_params){GROUPS},
                                               ac_graph_node(net->graph)));
    return y;
}

static ac_tensor *shuffle_unit(ac_layers *net, ac_tensor *x, int outputs, int stride)
{
    int width = outputs / 4, added = stride == 1 ? outputs : outputs - channels(x);
    int first_groups = channels(x) == STEM_FILTERS ? 1 : GROUPS;
    ac_tensor *y = convolve_normalize(net, x, "conv1", "bn1", grouped(width, 1, 1, first_groups));
    y = shuffle(net, ac_layer_relu(net, y));
    y = convolve_normalize(net, y, "conv2", "bn2", grouped(width, 3, stride, width));
    y = convolve_normalize(net, y, "conv3", "bn3", grouped(added, 1, 1, GROUPS));
    if (stride == 1)
        return ac_layer_relu(net, ac_layer_add(net, y, x));

    /* x is never negative, so only y needs the ReLU that follows the concatenation. */
    ac_pooling_layer halve = {AC_POOLING_AVERAGE, .size = 3, .stride = 2, .padding = 1,
                              .include_padding = true};
    return AC_CONCATENATE(net, ac_layer_pooling(net, x, halve), ac_layer_relu(net, y));
}

static ac_tensor *shufflenet(ac_layers *net, ac_tensor *x)
{
    static const struct {
        int outputs, units;
    } stages[] = {{272, 4}, {544, 8}, {1088, 4}};

    x = ac_layer_relu(net, convolve_normalize(net, x, "conv1", "bn1", kernel(STEM_FILTERS, 3, 2)));
    x = max_pool(net, x, 3, 2, 1);
    for (int stage = 0; stage < 3; stage++) {
        for (int unit = 0; unit < stages[stage].units; unit++) {
            ac_layers_scope(net, "stage%d.%d.", stage + 2, unit);
            x = shuffle_unit(net, x, stages[stage].outputs, unit == 0 ? 2 : 1);
        }
    }
    return imagenet_head(net, x, "fc");
}

int main(int argc, char **argv)
{
    static const classifier network = {
        .summary = "Classifies a photo with ShuffleNet.",
        .input = {.size = 224, .crop = 0.875f, IMAGENET_STATISTICS},
        .build = shufflenet,
    };
    return classifier_main(argc, argv, &network);
}
