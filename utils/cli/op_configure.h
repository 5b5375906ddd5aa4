/* Finds the reading of the input files that a function accepts, and configures it. */
#pragma once

#include "op_inputs.h"
#include "src/ops/registry.h"

typedef struct cli_call {
    ac_named_call named; /* its operator, text and implementation are given; the rest is set */
    cli_inputs inputs;   /* those beyond the function's own are the first values of its outputs */
    int wanted_outputs;  /* 0 for all */

    ac_tensor *input_tensors[CLI_MAX_OPERANDS], *output_tensors[CLI_MAX_OPERANDS];
    ac_function *function;
} cli_call;

/* Also loads the files. Release the call afterwards, even after a failure. */
ac_status cli_call_configure(cli_call *call, ac_context *context);

void cli_call_release(cli_call *call);
