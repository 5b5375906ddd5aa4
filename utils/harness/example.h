/* What every example shares: options, a context, the three steps and the verdict. */
#pragma once

#include <arm_compute/arm_compute.h>
#include <arm_compute/utils/utils.h>

typedef enum example_target { PREFERS_CPU, PREFERS_OPENCL, NEEDS_OPENCL } example_target;

typedef struct example {
    const char *summary;
    const ac_option *options; /* its own, or NULL */
    void *state;

    /* Checks and applies the options before there is a context. Optional. */
    ac_status (*configure)(void *state, ac_options *options);
    ac_status (*setup)(void *state, ac_context *context);
    ac_status (*run)(void *state);
    void (*teardown)(void *state); /* also after a failure */
    example_target target;
} example;

/* Ends with "Test passed" and 0, or with the error, "Test FAILED" and 1, or 2 for wrong usage. */
int example_main(int argc, char **argv, const example *program);

/* Adds rows, or NULL, to a zeroed table of AC_MAX_OPTIONS + 1. */
void example_append_options(ac_option *table, const ac_option *more);

/* Saves a picture as --output, or says that there is no such path. */
ac_status example_save(const char *path, ac_tensor *picture);
