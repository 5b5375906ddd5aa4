#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double ac_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

ac_status ac_timings_start(ac_timings *timings, int most_runs)
{
    *timings = (ac_timings){.opened_ms = ac_now_ms(), .run_ms = calloc(most_runs, sizeof(double))};
    return timings->run_ms
               ? AC_OK
               : ac_fail(AC_ERROR_OUT_OF_MEMORY, "there is no memory to time %d runs", most_runs);
}

double ac_timings_elapsed_ms(const ac_timings *timings)
{
    return ac_now_ms() - timings->opened_ms;
}

ac_status ac_time_run(ac_timings *timings, ac_context *context, ac_status (*run)(void *),
                      void *argument)
{
    double start = ac_now_ms();
    AC_TRY(run(argument));
    AC_TRY(ac_context_wait(context));
    double end = ac_now_ms();
    if (timings->runs == 0)
        timings->first_result_ms = end - timings->opened_ms;
    timings->run_ms[timings->runs++] = end - start;
    return AC_OK;
}

/* getrusage would count the memory of the program that started this one. */
static long peak_rss_kib(void)
{
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "re");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    if (status)
        fclose(status);
    return peak;
}

static int by_duration(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

void ac_timings_print(ac_timings *timings, bool json)
{
    int runs = timings->runs;
    double *ms = timings->run_ms;
    qsort(ms, (size_t)runs, sizeof *ms, by_duration);
    printf(json ? "\"runs\":%d,\"min_ms\":%.6f,\"median_ms\":%.6f,\"first_result_ms\":%.6f,"
                  "\"peak_rss_kib\":%ld"
                : "runs %d, min %.4f ms, median %.4f ms, first result %.2f ms, peak RSS %ld KiB\n",
           runs, ms[0], (ms[(runs - 1) / 2] + ms[runs / 2]) / 2, timings->first_result_ms,
           peak_rss_kib());
}
