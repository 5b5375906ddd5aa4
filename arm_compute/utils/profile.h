/** @file
 * Collects a context's runs, for a table of layers and for a trace that Perfetto shows.
 *
 *     ac_context_options options = {.profile = ac_profile_record, .profile_user = profile};
 *
 * A profile is thread-safe, and must outlive the last run of the contexts that record into it. */
#pragma once

#include <arm_compute/runtime/context.h>

#include <stdio.h>

AC_BEGIN_DECLARATIONS

typedef struct ac_profile ac_profile;

AC_API ac_status ac_profile_create(ac_profile **profile);
AC_API void ac_profile_destroy(ac_profile *profile);

/** A context's profile callback. Each run takes 24 bytes. */
AC_API void ac_profile_record(void *profile, const ac_profile_event *event);

/** Forgets the runs so far, such as those that warmed the caches. @p profile may be NULL. */
AC_API void ac_profile_clear(ac_profile *profile);

/** A row for each layer, in the order of their first runs: the mean time of a run, the share of
 * all time, GFLOP/s and the implementation. Unnamed runs of one implementation share a row. */
AC_API ac_status ac_profile_print(ac_profile *profile, FILE *stream);

/** Writes every run in Chrome's trace event format. */
AC_API ac_status ac_profile_save(ac_profile *profile, const char *path);

AC_END_DECLARATIONS
