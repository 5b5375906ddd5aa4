/* What every graph example shares: flags, weights, the photo, timing and dumps. classifier.h,
 * detector.h and restorer.h build on it. */
#pragma once

#include "utils/harness/embedded.h"
#include "utils/harness/graph_flags.h"
#include "utils/timing.h"

enum { MAX_DUMPS = 4 };

typedef struct graph_example graph_example;

struct graph_example {
    const char *summary;
    ac_status (*build)(graph_example *self);  /* adds inputs, layers and outputs to `net` */
    ac_status (*report)(graph_example *self); /* after the runs */

    /* Optional. */
    ac_status (*check)(graph_example *self);     /* the flags, before there is a context */
    ac_status (*calibrate)(graph_example *self); /* without it, --type=QASYMM8 is refused */
    const embedded_file *embedded;               /* serves without --data, --image and --labels */

    /* For those calls to use. */
    graph_flags flags;
    ac_context *context;
    ac_layers net;
    ac_labels *labels;
    ac_tensor *photo, *input;

    ac_preprocess_params preprocessing;
    const ac_options *options;
    ac_timings timings;
    uint64_t seed;
    struct {
        const char *name;
        ac_tensor *tensor;
    } dumps[MAX_DUMPS];
    int dump_count;
};

/* How a network wants its photo. */
typedef struct graph_input {
    int size;     /* the height and the width */
    bool is_grey; /* or else RGB */
    float crop;   /* the share of the photo's shorter side that it shows; 0 stretches all of it */
    float mean[3], deviation[3]; /* of values from 0 to 1; a deviation of 0 means 1 */
    bool keeps_size;             /* takes the photo's own; `size` is then that of a random one */
} graph_input;

#define IMAGENET_STATISTICS .mean = {0.485f, 0.456f, 0.406f}, .deviation = {0.229f, 0.224f, 0.225f}
#define FROM_MINUS_1_TO_1 .mean = {0.5f, 0.5f, 0.5f}, .deviation = {0.5f, 0.5f, 0.5f}

int graph_example_main(int argc, char **argv, graph_example *self, const ac_option *own);

/* Adds the graph's input, and fills it from --image or a random picture. Failures stick in `net`.
 */
ac_tensor *graph_example_add_photo(graph_example *self, const graph_input *input);

/* Adds an input that reads `self->input`, for a network that takes something else. */
ac_tensor *graph_example_add_input(graph_example *self);

/* Fills the input from another photo. */
ac_status graph_example_feed(graph_example *self, const char *path);

/* With --dump, a tensor is saved as NAME.npy. An output is always readable, and dumped too. */
void graph_example_dump(graph_example *self, const char *name, ac_tensor *tensor);
void graph_example_output(graph_example *self, const char *name, ac_tensor *tensor);

bool graph_example_has_weights(const graph_example *self);
bool graph_example_has_image(const graph_example *self);

/* False, after saying so, if the weights or the input are random. */
bool graph_example_can_predict(const graph_example *self);
