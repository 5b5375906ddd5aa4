/* The times of repeated runs, for the tool and the examples. */
#pragma once

#include <arm_compute/runtime/context.h>

typedef struct ac_timings {
    double opened_ms, first_result_ms;
    double *run_ms;
    int runs;
} ac_timings;

/* Of a clock that never goes back. */
double ac_now_ms(void);

/* Starts the clock of the first result. Free `run_ms` afterwards. */
ac_status ac_timings_start(ac_timings *timings, int most_runs);

double ac_timings_elapsed_ms(const ac_timings *timings);

/* Times `run`, and the wait for the context's device. */
ac_status ac_time_run(ac_timings *timings, ac_context *context, ac_status (*run)(void *),
                      void *argument);

/* A line of text, or members of a JSON object. There was at least one run. */
void ac_timings_print(ac_timings *timings, bool json);
