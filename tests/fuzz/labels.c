#include "fuzz/fuzz.h"

bool fuzz_labels(ac_context *context, ac_span input)
{
    (void)context;
    ac_labels *labels;
    if (ac_labels_load(NULL, &(ac_labels_params){{input.data, input.size}}, &labels) != AC_OK)
        return false;
    FUZZ_EXPECT(*ac_labels_name(labels, ac_labels_count(labels) - 1));
    for (int64_t id = 0; id < ac_labels_count(labels); id++)
        for (const char *at = ac_labels_name(labels, id); *at; at++)
            FUZZ_EXPECT((uint8_t)*at >= ' ');
    ac_labels_destroy(labels);
    return true;
}
