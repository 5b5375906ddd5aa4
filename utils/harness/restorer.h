/* The rest of a graph example that makes a better picture of a photo, at the photo's own size or a
 * multiple of it. */
#pragma once

#include "utils/harness/graph_example.h"

typedef struct restorer {
    const char *summary;
    int size; /* of the random picture that serves without --image */

    /* The network sharpens the luma of a bicubic enlargement. Otherwise it takes the photo's RGB.
     */
    bool is_super_resolution;

    ac_tensor *(*build)(ac_layers *net, ac_tensor *x); /* both run from 0 to 1 */
} restorer;

int restorer_main(int argc, char **argv, const restorer *network);
