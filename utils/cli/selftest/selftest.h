/* `arm-compute selftest`: each implementation of the registry against portable C. */
#pragma once

#include "../processor.h"
#include "utils/timing.h"

/* A row stands for a case of each function, with each choice of parameters, for each type. */
typedef struct selftest_row {
    const char *functions; /* separated by spaces; `name/implementation` is for that one alone */
    const char *params;    /* `key=value` text, in which one value may be `this|that` */
    const char *types;     /* separated by spaces, for each T among the operands */

    /* The inputs, and optionally `>` and the outputs, which are otherwise all inferred. An operand
     * is
     * `-` if absent, `?` if inferred, or TYPE[shape] or FORMAT[height,width] with any of:
     *     :range=LOW,HIGH   of its random values; the default is that of ac_tensor_fill_random()
     *     :values=A,B,...   which repeat, in place of random ones
     *     :scale=S          of a quantised type; the default is 1/32
     *     :seed=N  :channels=N  :nchw  :padded
     *     :variable         inputs after the first are otherwise constant */
    const char *operands;

    double slack; /* how far a value may always be off, where docs/functions.md allows that */
} selftest_row;

/* Each ends with an empty row. */
extern const selftest_row selftest_vision[], selftest_neural[], selftest_others[], selftest_timed[];

enum { SELFTEST_MAX_OPERANDS = 16, SELFTEST_MAX_OPERATORS = 512, SELFTEST_TEXT_BYTES = 512 };

typedef struct selftest_case {
    const struct ac_operator *op;
    char params[SELFTEST_TEXT_BYTES], type[32], only[32];
    const selftest_row *row;
    size_t most_filled_bytes; /* unless it is 0, larger operands get no values */
} selftest_case;

/* These call `visit` for each case of a function, until it fails: those that are only checked, or
 * those of one table. */
typedef ac_status selftest_visitor(void *user, const selftest_case *each);
ac_status selftest_each_case(const struct ac_operator *op, selftest_visitor *visit, void *user);
ac_status selftest_each_case_of(const selftest_row *table, const struct ac_operator *op,
                                selftest_visitor *visit, void *user);

typedef struct selftest_run {
    ac_tensor *inputs[SELFTEST_MAX_OPERANDS], *outputs[SELFTEST_MAX_OPERANDS];
    int input_count, output_count;
    ac_function *function;
} selftest_run;

/* With an `implementation`, the outputs that would be inferred are as those of `reference`, and so
 * never views. One that declines the case gives AC_ERROR_UNSUPPORTED. Release the run in any case.
 */
ac_status selftest_configure(const selftest_case *each, ac_context *context,
                             const char *implementation, const selftest_run *reference,
                             selftest_run *run);

/* Fails with the worst element in its message. */
ac_status selftest_compare(const selftest_case *each, const selftest_run *run,
                           const selftest_run *reference);

void selftest_release(selftest_run *run);

/* The cases of a function that only graphs make. The name is NULL after the last. */
#define SELFTEST_CHAIN "convolution_chain"
const char *selftest_chain_name(int index);
ac_status selftest_chain(int index, const char *without, ac_context *portable);

/* A set of the processor's features, or an OpenCL device. */
typedef struct selftest_target {
    ac_context *context;
    const char *name;              /* "opencl", or the instruction set's */
    char features[CLI_NAME_BYTES]; /* that, and the extensions: "neon+dotprod" */
    char without[CLI_NAME_BYTES];  /* the mask that gives them */
    bool is_lesser; /* an earlier target has the same instruction set, and more extensions */
    int passed, failed;
    uint64_t ran[SELFTEST_MAX_OPERATORS]; /* a bit for each implementation */
} selftest_target;

enum { SELFTEST_MAX_TARGETS = 32 };

typedef struct selftest {
    bool json, thorough, dry_run, bench;
    ac_timings clock;
    cpu_set_t allowed; /* before the tool kept itself to the context's cores */
    ac_context *portable;
    selftest_target targets[SELFTEST_MAX_TARGETS], timed;
    int target_count, operator_index, failures;
} selftest;

/* The names of the implementations that have had one case. */
typedef struct selftest_names {
    char names[SELFTEST_MAX_TARGETS][CLI_NAME_BYTES];
    int count;
} selftest_names;

/* False if it was there already. */
bool selftest_add_name(selftest_names *seen, const char *name);

/* Names the case for the report of a failure or a crash. */
void selftest_start_case(const selftest_case *each, const char *implementation, const char *target);
void selftest_count_case(selftest *test, selftest_target *target, ac_status status);

/* Reports a failure itself. Release the run in any case. */
bool selftest_run_reference(selftest *test, const selftest_case *each, selftest_run *reference);

/* Prints a table or a JSON object for each kind of core, and leaves the caller on the last one. */
ac_status selftest_bench(selftest *test, const ac_options *options, FILE *out);

/* Whether the command line names it, or names no function. */
bool selftest_is_wanted(const ac_options *options, const char *function);

/* A line or a JSON object with its counts, and the implementations that took no case. */
void selftest_print_target(const selftest_target *target, const ac_options *options, bool json);

/* The end of that line, or the elements of a JSON array. */
void selftest_print_unused(const selftest_target *target, const ac_options *options, bool json,
                           const char *label);

/* What a bug report needs to know, as lines of text or as the members of a JSON object. */
void selftest_print_system(ac_context *context, bool json);
