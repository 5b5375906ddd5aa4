/* The rest of a graph example that classifies an image: flags, weights, the photo and the top five.
 */
#pragma once

#include "utils/harness/example.h"

/* A file that is linked into the program. A NULL name ends a list. */
typedef struct embedded_file {
    const char *name;
    const unsigned char *start, *end;
} embedded_file;

typedef struct classifier {
    const char *summary;
    int size, channels;          /* of the input */
    float crop;                  /* the share of the photo's shorter side that the input shows */
    float mean[3], deviation[3]; /* of values from 0 to 1 */

    /* From the input to the logits. */
    ac_tensor *(*build)(ac_layers *net, ac_tensor *x);

    /* What serves without --data, --image and --labels: NAME.npy, "image" and "labels". */
    const embedded_file *embedded;
} classifier;

#define IMAGENET_STATISTICS .mean = {0.485f, 0.456f, 0.406f}, .deviation = {0.229f, 0.224f, 0.225f}

int classifier_main(int argc, char **argv, const classifier *network);
