/* The program cache and the tuner's file, which have one format. This needs no driver. */
#include "fuzz/fuzz.h"

#if AC_WITH_OPENCL
#include "backends/opencl/store.h"

#include <stdlib.h>
#include <string.h>

/* Reads a file, and returns what that would save. */
static ac_span rewrite(ac_cl_store store, ac_span file, int *entries)
{
    ac_cl_store_read(&store, file, "the input");
    size_t size = ac_cl_store_write(&store, NULL, 0);
    uint8_t *saved = malloc(size);
    ac_cl_store_write(&store, saved, size);
    *entries = store.entries.count;
    ac_cl_store_clear(&store);
    return (ac_span){saved, size};
}

static bool check_kind(ac_cl_store store, ac_span input)
{
    int entries;
    ac_span once = rewrite(store, input, &entries), twice = rewrite(store, once, &entries);
    FUZZ_EXPECT(entries == 0 || once.size <= input.size);
    FUZZ_EXPECT(once.size == twice.size && memcmp(once.data, twice.data, once.size) == 0);
    free((void *)once.data);
    free((void *)twice.data);
    return entries > 0;
}
#endif

bool fuzz_store(ac_context *context, ac_span input)
{
#if AC_WITH_OPENCL
    return check_kind((ac_cl_store){context, "ACCLPROG", .noun = "program cache"}, input) ||
           check_kind((ac_cl_store){context, "ACCLTUNE", .noun = "tuner file"}, input);
#else
    (void)context, (void)input;
    return false;
#endif
}
