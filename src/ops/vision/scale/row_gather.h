/* Fills a row with any bytes of another, in a pattern that is known before the run.
 *
 * Each 16 bytes of the result are picked from a few 16-byte windows of the source. That is several
 * times faster than a gather instruction, and no window reaches beyond the source. */
#pragma once

#include "backends/cpu/cpu.h"

enum { AC_GATHER_WINDOW = 16 };

/* The place in the source of a byte of the result. */
typedef int64_t ac_byte_source(const void *argument, int64_t byte);

typedef struct ac_row_gather {
    size_t src_bytes, dst_bytes;
    size_t padded_bytes;    /* dst_bytes, in whole vectors */
    int windows;            /* for each 16 bytes */
    size_t indices, starts; /* [windows][padded_bytes] and [windows][padded_bytes / 16], packed */
} ac_row_gather;

/* Reserves the tables in the call's packed memory ... */
ac_row_gather ac_row_gather_plan(ac_call *call, size_t src_bytes, size_t dst_bytes,
                                 ac_byte_source *source, const void *argument);

/* ... and fills them. */
void ac_row_gather_pack(const ac_call *call, const ac_row_gather *gather, ac_byte_source *source,
                        const void *argument);

typedef struct ac_row_gather_kernels {
    void (*copy)(uint8_t *dst, const uint8_t *src, const ac_row_gather *gather, const void *packed);
    /* Takes the bytes as pairs, and goes weight / 256 of the way from the first to the second. The
     * results are scaled by 256. They and the weights are padded to whole vectors. */
    void (*blend)(uint16_t *dst, const uint8_t *src, const ac_row_gather *gather,
                  const void *packed, const uint16_t *weights);
} ac_row_gather_kernels;
AC_DECLARE_KERNEL(const ac_row_gather_kernels, ac_row_gather_table);
