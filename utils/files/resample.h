/* Changes the rate of a sound. */
#pragma once

#include <stdint.h>

typedef struct ac_sound {
    float *samples;
    int64_t count, rate;
} ac_sound;

/* Fills `to`, whose first sample is at the time of that of `from`. Beyond its ends, `from` is 0. */
void ac_resample(const ac_sound *from, const ac_sound *to);
