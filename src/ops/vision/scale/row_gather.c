#include "ops/vision/scale/row_gather.h"

#include <string.h>

enum { NOWHERE = 0xff };

/* The sources of 16 bytes of the result; -1 once a window has supplied one. */
typedef struct part {
    int64_t sources[AC_GATHER_WINDOW];
    int missing;
} part;

static part part_at(const ac_row_gather *gather, size_t first, ac_byte_source *source,
                    const void *argument)
{
    part wanted = {.missing = 0};
    for (size_t i = 0; i < AC_GATHER_WINDOW; i++) {
        bool exists = first + i < gather->dst_bytes;
        wanted.sources[i] = exists ? source(argument, (int64_t)(first + i)) : -1;
        wanted.missing += exists;
    }
    return wanted;
}

/* Places a window at the lowest source that is still missing, and returns its start. */
static int32_t cover(const ac_row_gather *gather, part *wanted, uint8_t *indices)
{
    int64_t start = ac_max((int64_t)gather->src_bytes - AC_GATHER_WINDOW, 0);
    for (int i = 0; i < AC_GATHER_WINDOW; i++)
        if (wanted->sources[i] >= 0)
            start = ac_min(start, wanted->sources[i]);
    memset(indices, NOWHERE, AC_GATHER_WINDOW);
    for (int i = 0; i < AC_GATHER_WINDOW; i++) {
        if (wanted->sources[i] < 0 || wanted->sources[i] >= start + AC_GATHER_WINDOW)
            continue;
        indices[i] = (uint8_t)(wanted->sources[i] - start);
        wanted->sources[i] = -1;
        wanted->missing--;
    }
    return (int32_t)start;
}

ac_row_gather ac_row_gather_plan(ac_call *call, size_t src_bytes, size_t dst_bytes,
                                 ac_byte_source *source, const void *argument)
{
    ac_row_gather gather = {
        .src_bytes = src_bytes,
        .dst_bytes = dst_bytes,
        .padded_bytes = (size_t)ac_round_up((int64_t)dst_bytes, AC_MAX_VECTOR_BYTES),
    };
    for (size_t first = 0; first < dst_bytes; first += AC_GATHER_WINDOW) {
        part wanted = part_at(&gather, first, source, argument);
        uint8_t unused[AC_GATHER_WINDOW];
        int windows = 0;
        for (; wanted.missing > 0; windows++)
            cover(&gather, &wanted, unused);
        gather.windows = (int)ac_max(gather.windows, windows);
    }
    size_t bytes = ac_size_multiply(gather.padded_bytes, gather.windows);
    gather.indices = ac_reserve(&call->packed_bytes, bytes);
    gather.starts = ac_reserve(&call->packed_bytes, bytes / AC_GATHER_WINDOW * sizeof(int32_t));
    return gather;
}

void ac_row_gather_pack(const ac_call *call, const ac_row_gather *gather, ac_byte_source *source,
                        const void *argument)
{
    uint8_t *indices = ac_advance(call->packed.data, gather->indices);
    int32_t *starts = ac_advance(call->packed.data, gather->starts);
    for (size_t first = 0; first < gather->padded_bytes; first += AC_GATHER_WINDOW) {
        part wanted = part_at(gather, first, source, argument);
        for (int window = 0; window < gather->windows; window++) {
            size_t place = window * gather->padded_bytes + first;
            starts[place / AC_GATHER_WINDOW] = cover(gather, &wanted, indices + place);
        }
    }
}
