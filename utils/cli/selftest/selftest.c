#include "selftest.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

void selftest_start_case(const selftest_case *each, const char *implementation, const char *target)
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

void selftest_count_case(selftest *test, selftest_target *target, ac_status status)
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

bool selftest_add_name(selftest_names *seen, const char *name)
{
    for (int i = 0; i < seen->count; i++)
        if (strcmp(seen->names[i], name) == 0)
            return false;
    snprintf(seen->names[seen->count++], sizeof *seen->names, "%s", name);
    return true;
}

/* An implementation's name has the extensions that it uses, so one in `seen` is the same code.
 * Returns the bit of the implementation that accepted the case, if any. */
static uint64_t check_implementation(selftest *test, selftest_target *target,
                                     const selftest_case *each, const char *name,
                                     const selftest_run *reference, selftest_names *seen)
{
    selftest_start_case(each, name, target->features);
    selftest_run run;
    ac_status status = selftest_configure(each, target->context, name, reference, &run);
    int chosen = status == AC_OK ? ac_registry_chosen(run.function) : -1;
    uint64_t bit = chosen < 0 ? 0 : (uint64_t)1 << chosen;
    bool is_repeat =
        status == AC_OK && !selftest_add_name(seen, ac_function_implementation(run.function));
    /* Most OpenCL cases need a program of their own, and compiling them all takes minutes. */
    is_repeat |= ac_context_target(target->context) == AC_TARGET_OPENCL &&
                 (target->ran[test->operator_index] & bit);
    if (status != AC_ERROR_UNSUPPORTED && (test->thorough || !is_repeat) && !test->dry_run) {
        if (status == AC_OK)
            status = ac_function_run(run.function);
        if (status == AC_OK)
            status = selftest_compare(each, &run, reference);
        selftest_count_case(test, target, status);
    }
    selftest_release(&run);
    return bit;
}

bool selftest_run_reference(selftest *test, const selftest_case *each, selftest_run *reference)
{
    selftest_start_case(each, "the reference", "portable");
    ac_status status = selftest_configure(each, test->portable, NULL, NULL, reference);
    if (status == AC_OK && !test->dry_run)
        status = ac_function_run(reference->function);
    if (status != AC_OK)
        report_failure(test);
    return status == AC_OK;
}

/* Configuring costs more than running these small cases, so a lesser set of extensions is not even
 * tried where it cannot matter: the best set used none, or it declined, and this is not the least.
 */
static void check_on_each_target(selftest *test, const selftest_case *each, const char *name,
                                 const selftest_run *reference)
{
    selftest_names seen = {0};
    uint64_t bit = 0;
    for (selftest_target *target = test->targets; target < test->targets + test->target_count;
         target++) {
        seen.count = target->is_lesser ? seen.count : 0;
        bool may_differ =
            seen.count ? strchr(seen.names[0], '+') != NULL : !strchr(target->features, '+');
        if (!target->is_lesser || may_differ || test->thorough)
            bit = check_implementation(test, target, each, name, reference, &seen);
        target->ran[test->operator_index] |= bit;
    }
}

static ac_status check_case(void *user, const selftest_case *each)
{
    selftest *test = user;
    selftest_run reference;
    bool has_reference = selftest_run_reference(test, each, &reference);
    ac_implementation_id id;
    for (int i = 0; has_reference && (id = ac_registry_implementation(each->op, i)).name; i++) {
        if (id.target != ac_context_target(test->targets[0].context) ||
            !is_first_of_its_name(each->op, i) || (*each->only && strcmp(each->only, id.name) != 0))
            continue;
        check_on_each_target(test, each, id.name, &reference);
    }
    selftest_release(&reference);
    return AC_OK;
}

/* The chains are F32, which no extension serves. */
static void check_chains(selftest *test)
{
    for (int i = 0; selftest_chain_name(i); i++) {
        for (selftest_target *target = test->targets; target < test->targets + test->target_count;
             target++) {
            snprintf(running, sizeof running, SELFTEST_CHAIN " by bands:%s, %s", target->features,
                     selftest_chain_name(i));
            if (!target->is_lesser)
                selftest_count_case(test, target,
                                    selftest_chain(i, target->without, test->portable));
        }
    }
}

static ac_status add_target(selftest *test, const ac_options *options, unsigned features)
{
    if (test->target_count == SELFTEST_MAX_TARGETS)
        return ac_fail(AC_ERROR_UNSUPPORTED, "there are too many sets of features");
    selftest_target *target = &test->targets[test->target_count++];
    cli_name_features(~features, ",", target->without);
    ac_context_options wanted = options->context_options;
    wanted.without = target->without;
    target->context = options->context;
    if (target != test->targets) {
        target->context = NULL;
        AC_TRY(ac_context_create_cpu(&wanted, &target->context));
    }
    bool is_opencl = options->target == AC_TARGET_OPENCL;
    target->name = is_opencl ? "opencl" : ac_isa_name(ac_context_isa(target->context));
    target->is_lesser = target != test->targets && strcmp(target[-1].name, target->name) == 0;
    char extensions[CLI_NAME_BYTES];
    cli_name_features(is_opencl ? 0 : features & AC_EXTENSIONS, "+", extensions);
    snprintf(target->features, sizeof target->features, "%s%s%.48s", target->name,
             *extensions ? "+" : "", extensions);
    return AC_OK;
}

/* The context that was asked for, and on the CPU each lesser set of features that a mask can leave,
 * but for the empty one: that is the reference. */
static ac_status create_contexts(selftest *test, const ac_options *options)
{
    ac_context_options wanted = {
        .isa = AC_ISA_PORTABLE, .threads = 1, .verbose = -1, .cores = "all", .without = ""};
    AC_TRY(ac_context_create_cpu(&wanted, &test->portable));
    unsigned best = ac_registry_context_facts(options->context).features;
    AC_TRY(add_target(test, options, best));
    for (unsigned set = best; options->target == AC_TARGET_CPU && (set = (set - 1) & best);) {
        unsigned possible = set;
        AC_TRY(ac_features_remove("", &possible));
        if (possible == set)
            AC_TRY(add_target(test, options, set));
    }
    return AC_OK;
}

static ac_status check_all(selftest *test, const ac_options *options)
{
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
    return AC_OK;
}

static ac_status finish_text(selftest *test, const ac_options *options)
{
    for (int i = 0; i < test->target_count; i++)
        selftest_print_target(&test->targets[i], options, false);
    fflush(stdout);
    if (test->bench) {
        AC_TRY(selftest_bench(test, options, stdout));
        selftest_print_unused(&test->timed, options, false, "not timed: ");
        putchar('\n');
    }
    printf("%s in %.1f s%s\n",
           test->failures  ? "FAILED"
           : test->dry_run ? "Checked nothing"
                           : "Passed",
           ac_timings_elapsed_ms(&test->clock) / 1000,
           options->target == AC_TARGET_OPENCL ? "" : "; --target=CL checks OpenCL");
    return AC_OK;
}

/* Timed cases may add to the array of failures, which is still open, so their rows wait. */
static ac_status finish_json(selftest *test, const ac_options *options)
{
    char *rows = NULL;
    size_t size;
    FILE *waiting = open_memstream(&rows, &size);
    ac_status status = waiting && test->bench ? selftest_bench(test, options, waiting) : AC_OK;
    if (!waiting || fclose(waiting) != 0)
        status = ac_fail(AC_ERROR_OUT_OF_MEMORY, "there is no memory for the report");
    fputs("],\"results\":[", stdout);
    for (int i = 0; i < test->target_count; i++) {
        fputs(i ? "," : "", stdout);
        selftest_print_target(&test->targets[i], options, true);
    }
    if (test->bench && status == AC_OK) {
        printf("],\"bench\":[%s],\"not_timed\":[", rows);
        selftest_print_unused(&test->timed, options, true, "");
    }
    printf("],\"seconds\":%.1f}\n", ac_timings_elapsed_ms(&test->clock) / 1000);
    free(rows);
    return status;
}

static ac_status execute(selftest *test, const ac_options *options)
{
    AC_TRY(ac_timings_start(&test->clock, 1));
    AC_TRY(create_contexts(test, options));
    fputs(test->json ? "{" : "", stdout);
    selftest_print_system(options->context, test->json);
    fputs(test->json ? "\"failures\":[" : "", stdout);
    fflush(stdout);
    AC_TRY(check_all(test, options));
    AC_TRY((test->json ? finish_json : finish_text)(test, options));
    fflush(stdout);
    return test->failures ? ac_fail(AC_ERROR_INVALID, "selftest: %d cases failed", test->failures)
                          : AC_OK;
}

static cli_exit run(int argc, char **argv)
{
    static selftest test;
    const ac_option own[] = {
        {"bench", NULL, "also time each kernel on each kind of core, against that core's peak",
         .flag = &test.bench},
        {"thorough", NULL, "run every case under OpenCL, and with every set of features",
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
    if (test.bench && options.target == AC_TARGET_OPENCL)
        return cli_wrong_usage(
            ac_fail(AC_ERROR_INVALID, "--bench times the CPU's kernels; leave out --target=CL"));
    sched_getaffinity(0, sizeof test.allowed, &test.allowed);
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
