#include "utils/harness/detector.h"

#include "utils/harness/detections.h"

#include <stdlib.h>

typedef struct state {
    graph_example base;
    detector network;
    ac_tensor *detections, *count;
} state;

ac_tensor *detector_rows(ac_layers *net, ac_tensor *x, int values)
{
    if (x && ac_tensor_get_info(x)->layout == AC_LAYOUT_NCHW) {
        ac_tensor *pixels = ac_layer_output(net, "permute");
        ac_permute_params to_nhwc = {AC_LIST(0, 2, 3, 1)};
        AC_LAYER(net, ac_permute_configure(x, pixels, &to_nhwc, ac_graph_node(net->graph)));
        x = pixels;
    }
    return ac_layer_reshape(net, x, AC_LIST(1, -1, values));
}

static ac_status take_threshold(void *threshold, const char *text)
{
    char *end;
    float value = *(float *)threshold = strtof(text, &end);
    if (*end || !(value >= 0 && value <= 1))
        return ac_fail(AC_ERROR_INVALID, "'%s' is not a number from 0 to 1", text);
    return AC_OK;
}

static ac_status check(graph_example *base)
{
    if (base->flags.output && !(graph_example_has_weights(base) && graph_example_has_image(base)))
        return ac_fail(AC_ERROR_INVALID, "--output needs --data and --image");
    return AC_OK;
}

static candidates join(ac_layers *net, const candidates *maps, int count)
{
    ac_tensor *locations[MAX_FEATURE_MAPS], *scores[MAX_FEATURE_MAPS], *priors[MAX_FEATURE_MAPS];
    for (int i = 0; i < count; i++) {
        locations[i] = maps[i].locations;
        scores[i] = maps[i].scores;
        priors[i] = maps[i].priors;
    }
    return (candidates){ac_layer_concatenate(net, locations, count),
                        ac_layer_concatenate(net, scores, count),
                        ac_layer_concatenate(net, priors, count)};
}

static ac_status build(graph_example *base)
{
    state *self = (state *)base;
    ac_layers *net = &base->net;
    candidates maps[MAX_FEATURE_MAPS];
    int count = self->network.build(net, graph_example_add_photo(base, &self->network.input), maps);
    ac_layers_scope(net, NULL);
    candidates all = join(net, maps, count);
    self->detections = ac_layer_output(net, "detections");
    self->count = ac_layer_output(net, "count");
    AC_LAYER(net, ac_detection_output_configure(
                      all.locations, all.scores, all.priors, self->detections, self->count, NULL,
                      &self->network.decoding, ac_graph_node(net->graph)));
    graph_example_output(base, "detections", self->detections);
    graph_example_output(base, "count", self->count);
    graph_example_dump(base, "locations", all.locations);
    graph_example_dump(base, "scores", all.scores);
    AC_TRY(net->status);

    int64_t classes = ac_tensor_get_info(all.scores)->shape[2];
    if (base->labels && ac_labels_count(base->labels) != classes)
        return ac_fail(AC_ERROR_INVALID, "there are %d classes, but %s has %d labels", (int)classes,
                       base->flags.labels, (int)ac_labels_count(base->labels));
    return AC_OK;
}

static ac_status report(graph_example *base)
{
    state *self = (state *)base;
    if (!graph_example_can_predict(base))
        return AC_OK;
    AC_TRY(show_detections(self->detections, self->count, base->labels, base->photo));
    return example_save(base->flags.output, base->photo);
}

int detector_main(int argc, char **argv, const detector *network)
{
    state self = {{network->summary, build, report, .check = check}, .network = *network};
    float *threshold = &self.network.decoding.score_threshold;
    char help[64];
    snprintf(help, sizeof help, "the score that a box must exceed; %g by default", *threshold);
    const ac_option own[] = {
        IMAGE_OPTION(&self.base.flags),
        LABELS_OPTION(&self.base.flags),
        OUTPUT_OPTION(&self.base.flags),
        {"threshold", "X", help, .take = take_threshold, .user = threshold},
        {0},
    };
    return graph_example_main(argc, argv, &self.base, own);
}
