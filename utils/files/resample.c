/* Each new sample is the old ones near its time, weighted by a low-pass filter: a sinc under a
 * Blackman window, which cuts just below half of the lower rate. The filter is tabulated finely and
 * interpolated, so any pair of rates costs the same. */
#include "resample.h"

#include <math.h>

enum { ZERO_CROSSINGS = 32, STEPS_PER_CROSSING = 128, STEPS = ZERO_CROSSINGS * STEPS_PER_CROSSING };

/* Leaves the window's transition room to end before half of the rate. */
static const double passed_fraction = 0.92;

static void tabulate(float filter[STEPS + 2])
{
    filter[0] = 1;
    for (int i = 1; i < STEPS; i++) {
        double x = M_PI * i / STEPS_PER_CROSSING, across = M_PI * i / STEPS;
        filter[i] = (float)(sin(x) / x * (0.42 + 0.5 * cos(across) + 0.08 * cos(2 * across)));
    }
    filter[STEPS] = filter[STEPS + 1] = 0;
}

void ac_resample(const ac_sound *from, const ac_sound *to)
{
    float filter[STEPS + 2];
    tabulate(filter);
    double spacing = (double)from->rate / (double)to->rate;
    double cutoff = passed_fraction / fmax(spacing, 1), reach = ZERO_CROSSINGS / cutoff;
    for (int64_t i = 0; i < to->count; i++) {
        double time = (double)i * spacing, sum = 0;
        int64_t first = (int64_t)fmax(ceil(time - reach), 0);
        int64_t last = (int64_t)fmin(floor(time + reach), (double)(from->count - 1));
        for (int64_t j = first; j <= last; j++) {
            double place = fabs((double)j - time) * (cutoff * STEPS_PER_CROSSING);
            int step = (int)place;
            sum += from->samples[j] *
                   (filter[step] + (place - step) * (filter[step + 1] - filter[step]));
        }
        to->samples[i] = (float)(sum * cutoff);
    }
}
