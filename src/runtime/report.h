/* Tells the verbose log and the profile callback what functions do. */
#pragma once

#include "runtime/function.h"

/* Whether runs are to be timed and reported. */
static inline bool ac_report_wanted(const ac_context *context)
{
    return context->options.profile || (AC_WITH_VERBOSE && context->options.verbose > 0);
}

/* `declined` says why better implementations were passed over; it may be empty. */
void ac_report_configure(const ac_function *function, const char *declined);
void ac_report_run(const ac_function *function, double start_ms, double duration_ms);

/* A line of the log that belongs to no function, such as a miss of the program cache. */
void ac_report_note(ac_context *context, const char *format, ...) AC_PRINTF(2, 3);
