#include "runtime/report.h"

void ac_report_configure(const ac_function *function, const char *declined)
{
    (void)function, (void)declined;
}

void ac_report_run(const ac_function *function, double start_ms, double duration_ms)
{
    const ac_context_options *options = &function->context->options;
    ac_profile_event event = {
        .layer = function->layer,
        .function = function->op->name,
        .implementation = function->implementation_name,
        .target = ac_context_target(function->call.context),
        .start_ms = start_ms,
        .duration_ms = duration_ms,
        .operations = function->call.operations,
    };
    if (options->profile)
        options->profile(options->profile_user, &event);
}
