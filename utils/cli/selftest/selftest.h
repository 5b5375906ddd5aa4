/* `arm-compute selftest`: each implementation of the registry against portable C. */
#pragma once

#include "../cli.h"
#include "src/ops/registry.h"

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
extern const selftest_row selftest_vision[], selftest_neural[], selftest_others[];

enum { SELFTEST_MAX_OPERANDS = 16, SELFTEST_MAX_OPERATORS = 512, SELFTEST_TEXT_BYTES = 512 };

typedef struct selftest_case {
    const struct ac_operator *op;
    char params[SELFTEST_TEXT_BYTES], type[32], only[32];
    const selftest_row *row;
    size_t most_filled_bytes; /* unless it is 0, larger operands get no values */
} selftest_case;

/* Calls `visit` for each case of a function, until it fails. */
ac_status selftest_each_case(const struct ac_operator *op,
                             ac_status (*visit)(void *user, const selftest_case *each), void *user);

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
ac_status selftest_chain(int index, ac_isa isa, ac_context *portable);

/* An instruction set, or an OpenCL device. */
typedef struct selftest_target {
    ac_context *context;
    const char *name;
    int passed, failed;
    uint64_t ran[SELFTEST_MAX_OPERATORS]; /* a bit for each implementation */
} selftest_target;

/* Whether the command line names it, or names no function. */
bool selftest_is_wanted(const ac_options *options, const char *function);

/* A line or a JSON object with its counts, and the implementations that took no case. */
void selftest_print_target(const selftest_target *target, const ac_options *options, bool json);

/* What a bug report needs to know, as lines of text or as the members of a JSON object. */
void selftest_print_system(ac_context *context, bool json);
