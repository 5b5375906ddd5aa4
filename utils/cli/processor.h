/* The description of the processor, as `devices` and `selftest` print it. */
#pragma once

#include "cli.h"
#include "src/ops/registry.h"

enum { CLI_NAME_BYTES = 64 };

/* Such as "Cortex-A55 r1p0". */
void cli_name_core(const ac_core *core, char name[CLI_NAME_BYTES]);

/* Their names, with `separator` between them. */
void cli_name_features(unsigned features, const char *separator, char names[CLI_NAME_BYTES]);

/* Such as "4 x Cortex-A55 r1p0, 4 x Cortex-A76 r3p0", and the board's name if it has one. */
void cli_name_processor(const ac_context *context, char *name, size_t capacity);

/* Lines that each start with `indent`. */
void cli_print_processor(const ac_context *context, const char *indent);

/* The same, as a JSON object that also has the context's instruction set, threads and cores. */
void cli_print_processor_json(const ac_context *context);

/* Those that the processor can run, between quotes. */
void cli_print_instruction_sets(const char *separator, const char *quote);
