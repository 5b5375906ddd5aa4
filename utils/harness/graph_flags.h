/* The flags that the Arm Compute Library's graph examples take. */
#pragma once

#include "utils/harness/example.h"

typedef struct graph_flags {
    const char *data, *image, *labels, *output, *dump;
    ac_layout layout;
    ac_data_type type;
    int runs;
    bool fast_math;

    /* As typed. */
    const char *layout_name, *type_name, *tuner_mode, *tuner_file;
    bool uses_cache, tunes;
    ac_option table[AC_MAX_OPTIONS + 1];
} graph_flags;

/* For the `own` options of those that take them. */
/* clang-format off */
#define IMAGE_OPTION(flags) \
    {"image", "FILE", "a JPEG, PNG or PPM of any size", .text = &(flags)->image}
#define LABELS_OPTION(flags) \
    {"labels", "FILE", "one class name a line; none by default", .text = &(flags)->labels}
#define OUTPUT_OPTION(flags) \
    {"output", "FILE", "where to save the picture: .png, .jpg or .ppm", .text = &(flags)->output}
/* clang-format on */

/* Sets the defaults, and returns the table that fills in the rest: `own`, then what all share. */
const ac_option *graph_flags_table(graph_flags *flags, const ac_option *own);

/* After parsing. */
ac_status graph_flags_apply(graph_flags *flags, ac_options *options);
