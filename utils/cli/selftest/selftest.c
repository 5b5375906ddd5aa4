#include "selftest.h"

#include "utils/timing.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TESTED = 4 };

typedef struct selftest {
    bool json, thorough, dry_run;
    ac_timings clock;
    ac_context *portable;
    selftest_target targets[MAX_TESTED];
    int target_count, operator_index, failures;
} selftest;

/* A trap or a driver's crash ends the report with the case that it came in. */
static char running[3 * SELFTEST_TEXT_BYTES];

static void report_crash(int number)
{
    static const char label[] = "\narm-compute: CRASHED in ";
    if (write(STDERR_FILENO, label, sizeof label - 1) > 0 &&
        write(STDERR_FILENO, running, strlen(running)) > 0)
        (void)!write(STDERR_FILENO, "\n", 1);
    signal(number, SIG_DFL);
    raise(number);
}

static void start_case(const selftest_case *each, const char *implementation, const char *target)
{
    snprintf(running, sizeof running, "%s by %s:%s, \"%s\", %s with T=%s",
             ac_registry_signature(each->op).name, implementation, target, each->params,
             each->row->operands, each->type);
}

static void report_failure(selftest *test)
{
    if (test->json) {
        cli_print_json(test->failures ? ",{\"case\":" : "{\"case\":", running);
        cli_print_json(",\"error\":", ac_error_message());
        putchar('}');
    } else {
        printf("FAILED     %s\n           ", running);
        cli_print_lines(stdout, ac_error_message());
    }
    test->failures++;
    fflush(stdout);
}

static void count_case(selftest *test, selftest_target *target, ac_status status)
{
    *(status == AC_OK ? &target->passed : &target->failed) += 1;
    if (status != AC_OK)
        report_failure(test);
}

/* Implementations may share a name; forcing it takes the first of them that accepts the case. */
static bool is_first_of_its_name(const struct ac_operator *op, int index)
{
    ac_implementation_id wanted = ac_registry_implementation(op, index);
    for (int i = 0; i < index; i++) {
        ac_implementation_id earlier = ac_registry_implementation(op, i);
        if (earlier.target == wanted.target && strcmp(earlier.name, wanted.name) == 0)
            return false;
    }
    return true;
}

static void check_implementation(selftest *test, selftest_target *target, const selftest_case *each,
                                 const char *name, const selftest_run *reference)
{
    start_case(each, name, target->name);
    selftest_run run;
    ac_status status = selftest_configure(each, target->context, name, reference, &run);
    uint64_t *ran = &target->ran[test->operator_index];
    int chosen = status == AC_OK ? ac_registry_chosen(run.function) : -1;
    uint64_t bit = chosen < 0 ? 0 : (uint64_t)1 << chosen;
    /* Most OpenCL cases need a program of their own, and compiling them all takes minutes. */
    bool is_repeat = ac_context_target(target->context) == AC_TARGET_OPENCL && (*ran & bit);
    *ran |= bit;
    if (status != AC_ERROR_UNSUPPORTED && (test->thorough || !is_repeat) && !test->dry_run) {
        if (status == AC_OK)
            status = ac_function_run(run.function);
        if (status == AC_OK)
            status = selftest_compare(each, &run, reference);
        count_case(test, target, status);
    }
    selftest_release(&run);
}

static ac_status check_case(void *user, const selftest_case *each)
{
    selftest *test = user;
    start_case(each, "the reference", "portable");
    selftest_run reference;
    ac_status status = selftest_configure(each, test->portable, NULL, NULL, &reference);
    if (status == AC_OK && !test->dry_run)
        status = ac_function_run(reference.function);
    if (status != AC_OK)
        report_failure(test);
    for (int t = 0; status == AC_OK && t < test->target_count; t++) {
        selftest_target *target = &test->targets[t];
        ac_implementation_id id;
        for (int i = 0; (id = ac_registry_implementation(each->op, i)).name; i++) {
            if (id.target == ac_context_target(target->context) &&
                is_first_of_its_name(each->op, i) &&
                (!*each->only || strcmp(each->only, id.name) == 0))
                check_implementation(test, target, each, id.name, &reference);
        }
    }
    selftest_release(&reference);
    return AC_OK;
}

static void check_chains(selftest *test)
{
    for (int i = 0; selftest_chain_name(i); i++) {
        for (selftest_target *target = test->targets; target < test->targets + test->target_count;
             target++) {
            snprintf(running, sizeof running, SELFTEST_CHAIN " by bands:%s, %s", target->name,
                     selftest_chain_name(i));
            count_case(test, target,
                       selftest_chain(i, ac_context_isa(target->context), test->portable));
        }
    }
}

/* The context that was asked for, and on the CPU each vector instruction set below it. */
static ac_status create_contexts(selftest *test, const ac_options *options)
{
    ac_context_options wanted = {
        .isa = AC_ISA_PORTABLE, .threads = 1, .verbose = -1, .cores = "all"};
    AC_TRY(ac_context_create_cpu(&wanted, &test->portable));
    bool is_opencl = options->target == AC_TARGET_OPENCL;
    ac_isa best = ac_context_isa(options->context);
    test->targets[test->target_count++] = (selftest_target){
        .context = options->context, .name = is_opencl ? "opencl" : ac_isa_name(best)};
    wanted = options->context_options;
    for (wanted.isa = best - 1; !is_opencl && wanted.isa > AC_ISA_PORTABLE; wanted.isa--) {
        if (!ac_isa_available(wanted.isa))
            continue;
        selftest_target *lesser = &test->targets[test->target_count++];
        lesser->name = ac_isa_name(wanted.isa);
        AC_TRY(ac_context_create_cpu(&wanted, &lesser->context));
    }
    return AC_OK;
}

static ac_status execute(selftest *test, const ac_options *options)
{
    AC_TRY(ac_timings_start(&test->clock, 1));
    AC_TRY(create_contexts(test, options));
    fputs(test->json ? "{" : "", stdout);
    selftest_print_system(options->context, test->json);
    fputs(test->json ? "\"failures\":[" : "", stdout);
    fflush(stdout);

    const int fatal[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        signal(fatal[i], report_crash);
    const struct ac_operator *op;
    for (; (op = ac_registry_at(test->operator_index)); test->operator_index++)
        if (selftest_is_wanted(options, ac_registry_signature(op).name))
            AC_TRY(selftest_each_case(op, check_case, test));
    if (selftest_is_wanted(options, SELFTEST_CHAIN) && options->target == AC_TARGET_CPU &&
        !test->dry_run)
        check_chains(test);
    fputs(test->json ? "],\"results\":[" : "", stdout);
    for (int i = 0; i < test->target_count; i++) {
        fputs(test->json && i ? "," : "", stdout);
        selftest_print_target(&test->targets[i], options, test->json);
    }
    double seconds = ac_timings_elapsed_ms(&test->clock) / 1000;
    if (test->json)
        printf("],\"seconds\":%.1f}\n", seconds);
    else
        printf("%s in %.1f s%s\n",
               test->failures  ? "FAILED"
               : test->dry_run ? "Checked nothing"
                               : "Passed",
               seconds, options->target == AC_TARGET_OPENCL ? "" : "; --target=CL checks OpenCL");
    fflush(stdout);
    return test->failures ? ac_fail(AC_ERROR_INVALID, "selftest: %d cases failed", test->failures)
                          : AC_OK;
}

static cli_exit run(int argc, char **argv)
{
    static selftest test;
    const ac_option own[] = {
        {"thorough", NULL, "under OpenCL, run every case, and not one for each implementation",
         .flag = &test.thorough},
        {"dry-run", NULL, "only find the implementations that have cases", .flag = &test.dry_run},
        CLI_JSON_OPTION(&test.json),
        {0},
    };
    ac_options options;
    cli_exit early = cli_parse(&cli_selftest, argc, argv, own, &options);
    if (early != CLI_CONTINUE)
        return early;
    for (int i = 0; i < options.argument_count; i++) {
        const struct ac_operator *op;
        bool is_chain = strcmp(options.arguments[i], SELFTEST_CHAIN) == 0;
        ac_status status = is_chain ? AC_OK : ac_registry_find(options.arguments[i], &op);
        if (status != AC_OK)
            return cli_wrong_usage(status);
    }
    ac_status status = ac_options_start(&options);
    if (status == AC_OK)
        status = execute(&test, &options);
    free(test.clock.run_ms);
    ac_context_destroy(test.portable);
    for (int i = 1; i < test.target_count; i++)
        ac_context_destroy(test.targets[i].context);
    return cli_conclude(ac_options_finish(&options, status, test.json ? stderr : stdout));
}

const cli_command cli_selftest = {
    .name = "selftest",
    .arguments = "[FUNCTION...]",
    .summary = "Checks each implementation that this device would use against portable C.",
    .most_arguments = SELFTEST_MAX_OPERATORS,
    .run = run,
};
