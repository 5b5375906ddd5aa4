/* The times of repeated runs. */
#pragma once

#include "cli.h"

typedef struct cli_timings {
    double opened_ms, first_result_ms;
    double *run_ms;
    int runs;
} cli_timings;

/* Starts the clock of the first result. Free `run_ms` afterwards. */
ac_status cli_timings_start(cli_timings *timings, int most_runs);

/* Times `run`, and the wait for the context's device. */
ac_status cli_time_run(cli_timings *timings, ac_context *context, ac_status (*run)(void *),
                       void *argument);

/* A line of text, or members of a JSON object. There was at least one run. */
void cli_timings_print(cli_timings *timings, bool json);
