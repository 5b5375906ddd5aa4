/* "SSD: Single Shot MultiBox Detector" (Liu and others, 2015) on MobileNet's body, for the 20
 * classes of Pascal VOC and the background. */
#include "blocks/mobilenet.h"
#include "utils/harness/detector.h"

enum { SIZE = 300, CLASSES = 21, MAPS = 6 };

static const struct map {
    int filters;              /* of the extra layer that makes it */
    float min_size, max_size; /* of its two square priors, in pixels */
    float ratios[2];          /* of its others, which come both lying and standing */
    int priors;
} maps[MAPS] = {
    {0, 60, 0, {2}, 3},         /* 19x19 */
    {0, 105, 150, {2, 3}, 6},   /* 10x10 */
    {512, 150, 195, {2, 3}, 6}, /* 5x5 */
    {256, 195, 240, {2, 3}, 6}, /* 3x3 */
    {256, 240, 285, {2, 3}, 6}, /* 2x2 */
    {128, 285, 300, {2, 3}, 6}, /* 1x1 */
};

static candidates predict(ac_layers *net, ac_tensor *x, const struct map *map)
{
    ac_feature_map grid = ac_feature_map_of(x);
    ac_prior_box_params boxes = {
        .grid = {grid.height, grid.width},
        .image_size = {SIZE, SIZE},
        .min_sizes = {map->min_size},
        .max_sizes = {map->max_size},
        .aspect_ratios = {map->ratios[0], map->ratios[1]},
        .flip = true,
        .variances = {0.1f, 0.1f, 0.2f, 0.2f},
    };
    ac_tensor *priors = ac_layer_output(net, "priors");
    AC_LAYER(net, ac_prior_box_configure(priors, &boxes, ac_graph_node(net->graph)));

    ac_tensor *locations = convolve(net, x, "locations", map->priors * 4, 1);
    ac_tensor *scores = convolve(net, x, "scores", map->priors * CLASSES, 1);
    return (candidates){detector_rows(net, locations, 4),
                        ac_layer_softmax(net, detector_rows(net, scores, CLASSES)), priors};
}

static int ssd_mobilenet(ac_layers *net, ac_tensor *x, candidates *found)
{
    ac_tensor *stages[MOBILENET_STAGES], *features[MAPS];
    mobilenet_body(net, x, stages);
    features[0] = stages[3];
    features[1] = x = stages[4];
    for (int i = 2; i < MAPS; i++) {
        ac_layers_scope(net, "extras.%d.", i - 2);
        x = convolve_relu6(net, x, "conv1", "bn1", kernel(maps[i].filters / 2, 1, 1));
        features[i] = x = convolve_relu6(net, x, "conv2", "bn2", kernel(maps[i].filters, 3, 2));
    }
    for (int i = 0; i < MAPS; i++) {
        ac_layers_scope(net, "heads.%d.", i);
        found[i] = predict(net, features[i], &maps[i]);
    }
    return MAPS;
}

int main(int argc, char **argv)
{
    static const detector network = {
        .summary = "Finds objects in a photo with SSD on MobileNet.",
        .input = {.size = SIZE, FROM_MINUS_1_TO_1},
        .build = ssd_mobilenet,
        .decoding = {.iou_threshold = 0.45f, .score_threshold = 0.25f, .max_detections = 100},
    };
    return detector_main(argc, argv, &network);
}
