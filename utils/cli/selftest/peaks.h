/* The most that a core can multiply: loops of one instruction, which touch no memory. */
#pragma once

#include <arm_compute/core/types.h>

typedef struct selftest_peak {
    const char *instruction;
    ac_data_type type; /* F32, F16 or S8 */
    unsigned needs;
    int operations; /* in a step; a multiply-add counts as two */
    void (*loop)(long steps);
} selftest_peak;

/* Best first, for each type. The last rows of F32 and S8 need nothing. It ends with an empty row.
 */
extern const selftest_peak selftest_peaks[];
