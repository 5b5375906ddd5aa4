/* The rest of a graph example that classifies a photo: the top five, accuracy and calibration. */
#pragma once

#include "utils/harness/graph_example.h"

typedef struct classifier {
    const char *summary;
    graph_input input;
    ac_tensor *(*build)(ac_layers *net, ac_tensor *x); /* from the input to the logits */
    const embedded_file *embedded;                     /* optional */
} classifier;

int classifier_main(int argc, char **argv, const classifier *network);
