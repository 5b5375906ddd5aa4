/* The rest of a graph example that finds objects: it decodes, suppresses, prints and draws. */
#pragma once

#include "utils/harness/graph_example.h"

/* Boxes from one feature map, as ac_detection_output_configure() takes them. */
typedef struct candidates {
    ac_tensor *locations, *scores, *priors;
} candidates;

enum { MAX_FEATURE_MAPS = 8 };

typedef struct detector {
    const char *summary;
    graph_input input;
    int (*build)(ac_layers *net, ac_tensor *x, candidates *maps); /* returns how many there are */
    ac_detection_output_params decoding;
} detector;

/* A feature map's channels in rows of `values`, pixel after pixel: [1,n,values]. */
ac_tensor *detector_rows(ac_layers *net, ac_tensor *x, int values);

int detector_main(int argc, char **argv, const detector *network);
