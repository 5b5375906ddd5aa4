#include "utils/harness/example.h"

#include <string.h>

enum { PASSED, FAILED, WRONG_USAGE };

static int verdict(const char *name, int exit_status)
{
    fflush(stdout);
    if (exit_status != PASSED)
        fprintf(stderr, "%s: %s\n", name, ac_error_message());
    printf("\nTest %s\n", exit_status == PASSED ? "passed" : "FAILED");
    return exit_status;
}

void example_append_options(ac_option *table, const ac_option *more)
{
    int count = 0;
    while (table[count].name)
        count++;
    for (; more && more->name && count < AC_MAX_OPTIONS; more++)
        table[count++] = *more;
}

ac_status example_save(const char *path, ac_tensor *picture)
{
    if (!path) {
        puts("The picture is not saved; give --output.");
        return AC_OK;
    }
    AC_TRY(ac_image_save(path, NULL, picture));
    printf("Saved %s.\n", path);
    return AC_OK;
}

static ac_status choose_target(const example *program, ac_options *options)
{
    if (!options->has_target && program->target != PREFERS_CPU)
        options->target = AC_TARGET_OPENCL;
    if (options->target == AC_TARGET_OPENCL)
        return AC_OK;
    if (program->target == NEEDS_OPENCL)
        return ac_fail(AC_ERROR_INVALID, "this example is about OpenCL; it needs --target=CL");

    const char *unused = options->cache_path                    ? "--cl-cache"
                         : options->opencl_options.low_priority ? "--cl-low-priority"
                         : options->opencl_options.tuner        ? "--enable-tuner"
                         : options->opencl_options.tuner_path   ? "--tuner-file"
                                                                : NULL;
    return unused ? ac_fail(AC_ERROR_INVALID, "%s needs --target=CL", unused) : AC_OK;
}

static ac_status run_steps(const example *program, ac_context *context)
{
    printf("Target : %s\n", ac_context_target(context) == AC_TARGET_CPU ? "NEON" : "CL");
    printf("Device : %s\n", ac_context_target(context) == AC_TARGET_CPU
                                ? ac_isa_name(ac_context_isa(context))
                                : ac_context_device_name(context));
    printf("Threads : %d\n", ac_context_threads(context));
    ac_status status = program->setup(program->state, context);
    if (status == AC_OK)
        status = program->run(program->state);
    program->teardown(program->state);
    return status;
}

int example_main(int argc, char **argv, const example *program)
{
    const char *slash = strrchr(argv[0], '/'), *name = slash ? slash + 1 : argv[0];
    ac_options options;
    ac_status status = ac_options_parse(argc, argv, program->options, &options);
    if (status == AC_OK && options.help) {
        printf("Usage: %s [OPTION...]\n%s\nThe default target is %s.\n\n", name, program->summary,
               program->target == PREFERS_CPU ? "NEON" : "CL");
        ac_options_print_help(program->options, stdout);
        return PASSED;
    }
    if (status == AC_OK && options.argument_count > 0)
        status =
            ac_fail(AC_ERROR_INVALID, "'%s' is not an option; see --help", options.arguments[0]);
    if (status == AC_OK && program->configure)
        status = program->configure(program->state, &options);
    if (status == AC_OK)
        status = choose_target(program, &options);
    if (status != AC_OK)
        return verdict(name, WRONG_USAGE);

    printf("%s\n\n", name);
    status = ac_options_start(&options);
    if (status == AC_OK)
        status = ac_options_finish(&options, run_steps(program, options.context), stdout);
    return verdict(name, status == AC_OK ? PASSED : FAILED);
}
