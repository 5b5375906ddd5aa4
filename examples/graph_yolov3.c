/* YOLOv3-416, from "YOLOv3: An Incremental Improvement" (Redmon and Farhadi, 2018), for the 80
 * classes of COCO. */
#include "blocks/basic.h"
#include "utils/harness/detector.h"

#include <stdlib.h>

enum { SIZE = 416, CLASSES = 80, SCALES = 3, ANCHORS = 3, VALUES = 5 + CLASSES };

/* Width and height in pixels, from the coarsest scale to the finest. */
static const float anchors[SCALES][ANCHORS][2] = {
    {{116, 90}, {156, 198}, {373, 326}},
    {{30, 61}, {62, 45}, {59, 119}},
    {{10, 13}, {16, 30}, {33, 23}},
};

static ac_tensor *unit(ac_layers *net, ac_tensor *x, const char *name, ac_convolution_layer layer)
{
    layer.activation = (ac_activation){.kind = AC_ACTIVATION_LEAKY_RELU, .a = 0.1f};
    return convolve_normalize(net, x, NAMED("%s.conv", name), NAMED("%s.bn", name), layer);
}

/* Gives what each stage ends with. */
static void darknet53(ac_layers *net, ac_tensor *x, ac_tensor *ends[5])
{
    static const int blocks[] = {1, 2, 8, 8, 4};
    x = unit(net, x, "stem", kernel(32, 3, 1));
    for (int stage = 0; stage < 5; stage++) {
        int filters = 64 << stage;
        ac_layers_scope(net, "stages.%d.", stage);
        x = unit(net, x, "down", kernel(filters, 3, 2));
        for (int block = 0; block < blocks[stage]; block++) {
            ac_tensor *y = unit(net, x, NAMED("blocks.%d.0", block), kernel(filters / 2, 1, 1));
            y = unit(net, y, NAMED("blocks.%d.1", block), kernel(filters, 3, 1));
            x = ac_layer_add(net, x, y);
        }
        ends[stage] = x;
    }
}

/* YOLO's boxes are SSD's, if each anchor sits on its cell's corner, and has variances that make a
 * step of 1 as long as a cell. */
static ac_tensor *priors_of(ac_layers *net, int grid, const float (*sizes)[2])
{
    int count = grid * grid * ANCHORS;
    float(*priors)[4] = calloc(2 * (size_t)count + 1, sizeof *priors), cell = 1 / (float)grid;
    if (!priors) {
        AC_LAYER(net, ac_fail(AC_ERROR_OUT_OF_MEMORY, "no memory for %d priors", count));
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        int place[2] = {i / ANCHORS % grid, i / ANCHORS / grid};
        for (int axis = 0; axis < 2; axis++) {
            float corner = (float)place[axis] * cell, size = sizes[i % ANCHORS][axis] / SIZE;
            priors[i][axis] = corner - size / 2;
            priors[i][axis + 2] = corner + size / 2;
            priors[count + i][axis] = cell / size;
            priors[count + i][axis + 2] = 1;
        }
    }
    ac_tensor *constant = ac_layer_constant(net, AC_LIST(2, count, 4), priors[0]);
    free(priors);
    return constant;
}

static ac_tensor *columns(ac_layers *net, ac_tensor *rows, int first, int end)
{
    ac_slice_params range = {AC_LIST(first), AC_LIST(end), .axes = AC_LIST(-1)};
    ac_tensor *part = ac_layer_output(net, "slice");
    AC_LAYER(net, ac_slice_configure(rows, part, &range, ac_graph_node(net->graph)));
    return part;
}

static candidates predict(ac_layers *net, ac_tensor *x, int scale)
{
    x = unit(net, x, "widen", kernel(2 * channels(x), 3, 1));
    x = convolve(net, x, "predict", ANCHORS * VALUES, 1);
    ac_tensor *activated = ac_layer_output(net, "yolo");
    AC_LAYER(net, ac_yolo_configure(x, activated, &(ac_yolo_params){.classes = CLASSES},
                                    ac_graph_node(net->graph)));
    ac_tensor *rows = detector_rows(net, activated, VALUES), *objectness = columns(net, rows, 4, 5);
    return (candidates){
        .locations = columns(net, rows, 0, 4),
        .scores = ac_layer_multiply(net, columns(net, rows, 5, VALUES), objectness),
        .priors = priors_of(net, ac_feature_map_of(x).width, anchors[scale]),
    };
}

static ac_tensor *upsample(ac_layers *net, ac_tensor *x)
{
    ac_tensor *y = ac_layer_output(net, "upsample");
    ac_resize_params twice = {.scale = {2, 2}, .mode = AC_RESIZE_NEAREST};
    AC_LAYER(net, ac_resize_configure(x, y, &twice, ac_graph_node(net->graph)));
    return y;
}

static int yolov3(ac_layers *net, ac_tensor *x, candidates *found)
{
    ac_tensor *stages[5];
    darknet53(net, x, stages);
    x = stages[4];
    for (int scale = 0; scale < SCALES; scale++) {
        int filters = 512 >> scale;
        ac_layers_scope(net, "heads.%d.", scale);
        if (scale > 0) {
            x = upsample(net, unit(net, x, "narrow", kernel(filters, 1, 1)));
            x = AC_CONCATENATE(net, x, stages[4 - scale]);
        }
        for (int i = 0; i < 5; i++)
            x = unit(net, x, NAMED("mix.%d", i),
                     i % 2 ? kernel(2 * filters, 3, 1) : kernel(filters, 1, 1));
        found[scale] = predict(net, x, scale);
    }
    return SCALES;
}

int main(int argc, char **argv)
{
    static const detector network = {
        .summary = "Finds objects in a photo with YOLOv3.",
        .input = {.size = SIZE},
        .build = yolov3,
        .decoding = {.iou_threshold = 0.45f,
                     .score_threshold = 0.5f,
                     .background = -1,
                     .max_detections = 100},
    };
    return detector_main(argc, argv, &network);
}
