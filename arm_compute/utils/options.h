/** @file
 * The command line that the tool and the examples share, and the context that it asks for:
 * `--target`, `--threads`, `--cores`, `--isa`, `--cl-cache`, `--cl-low-priority`, `--verbose`,
 * `--profile` and `--help`.
 *
 *     int runs = 1;
 *     const ac_option own[] = {{"runs", "N", "how often to run", .integer = &runs, .minimum = 1},
 *                              {0}};
 *     ac_options options;
 *     AC_TRY(ac_options_parse(argc, argv, own, &options));
 *     AC_TRY(ac_options_start(&options));
 *     return ac_options_finish(&options, work(options.context, runs), stdout);
 */
#pragma once

#include <arm_compute/runtime/opencl.h>
#include <arm_compute/utils/profile.h>

AC_BEGIN_DECLARATIONS

#define AC_MAX_OPTIONS 32

/** One of a program's own options. Set exactly one of flag, integer, text and take. */
typedef struct ac_option {
    const char *name;  /**< Without the dashes. NULL ends a table. */
    const char *value; /**< What the help calls the value; NULL for a flag. */
    const char *help;
    bool *flag;
    int *integer;
    int minimum; /**< Of the integer. */
    const char **text;
    ac_status (*take)(void *user, const char *value); /**< Called for each use, in order. */
    void *user;
} ac_option;

typedef struct ac_options {
    ac_target target;
    bool has_target; /**< `--target` was given. */
    ac_context_options context_options;
    ac_opencl_options opencl_options;
    const char *cache_path; /**< From `--cl-cache`. Failing to save it is an error. */
    const char *trace_path;
    bool help;

    char **arguments; /**< The words that are not options, in order. */
    int argument_count;

    ac_context *context; /**< From ac_options_start(). */
    ac_profile *profile; /**< Likewise; NULL without `--profile`. */
} ac_options;

/** Reads `--name=value` and `--name value`, from argv[1] on. A failure is wrong usage. @p own has
 * up to AC_MAX_OPTIONS rows, or is NULL. This uses getopt_long, and overwrites @p argv's pointers.
 */
AC_API ac_status ac_options_parse(int argc, char **argv, const ac_option *own, ac_options *options);

/** A line for each of the program's own options, and then for the shared ones. */
AC_API void ac_options_print_help(const ac_option *own, FILE *stream);

/** Creates the context, and the profile if one was asked for. Pins the caller to its cores. */
AC_API ac_status ac_options_start(ac_options *options);

/** Destroys both. Before that, if the work's @p status is AC_OK, it waits for the device, saves the
 * trace and prints the profile's table to @p stream. Returns the first failure. */
AC_API ac_status ac_options_finish(ac_options *options, ac_status status, FILE *stream);

AC_END_DECLARATIONS
