/* The flags that the Arm Compute Library's graph examples take. */
#pragma once

#include "utils/harness/example.h"

typedef struct graph_flags {
    const char *data, *image, *labels, *dump;
    ac_layout layout;
    int runs;

    /* As typed. */
    const char *layout_name, *type_name, *tuner_mode, *tuner_file;
    bool uses_cache, tunes;
    ac_option table[AC_MAX_OPTIONS + 1];
} graph_flags;

/* Sets the defaults, and returns the table that fills in the rest. */
const ac_option *graph_flags_table(graph_flags *flags);

/* After parsing. */
ac_status graph_flags_apply(graph_flags *flags, ac_options *options);
