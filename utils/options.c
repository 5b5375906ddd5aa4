#include <arm_compute/runtime/opencl.h>
#include <arm_compute/utils/options.h>

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SHARED_OPTIONS = 10, FIRST_CODE = 256, POSITIONAL_CODE = 1, HELP_COLUMN = 26 };

typedef struct option_table {
    ac_option rows[AC_MAX_OPTIONS + SHARED_OPTIONS];
    int count;
} option_table;

static ac_status take_target(void *user, const char *name)
{
    ac_options *options = user;
    bool is_opencl = strcasecmp(name, "cl") == 0 || strcasecmp(name, "opencl") == 0;
    if (!is_opencl && strcasecmp(name, "neon") != 0 && strcasecmp(name, "cpu") != 0)
        return ac_fail(AC_ERROR_INVALID, "'%s' is not NEON, CL, cpu or opencl", name);
    options->target = is_opencl ? AC_TARGET_OPENCL : AC_TARGET_CPU;
    options->has_target = true;
    return AC_OK;
}

static ac_status take_isa(void *isa, const char *name)
{
    return ac_isa_from_name(name, isa);
}

static ac_status take_verbose(void *verbose, const char *level)
{
    if (!AC_WITH_VERBOSE)
        return ac_fail(AC_ERROR_UNSUPPORTED, "this build has no log; it was made with verbose=0");
    if (level && (strlen(level) != 1 || !strchr("012", *level)))
        return ac_fail(AC_ERROR_INVALID, "'%s' is not 0, 1 or 2", level);
    *(int *)verbose = !level ? 1 : *level == '0' ? -1 : *level - '0';
    return AC_OK;
}

static option_table all_options(const ac_option *own, ac_options *options)
{
    ac_context_options *context = &options->context_options;
    const ac_option shared[SHARED_OPTIONS] = {
        {"target", "NEON|CL", "the CPU or OpenCL; also cpu or opencl", .take = take_target,
         .user = options},
        {"threads", "N", "the default is one for each core that is used, within any CPU quota",
         .integer = &context->threads},
        {"cores", "SET", "fast (the default), little, all, or a list such as 0,4-7",
         .text = &context->cores},
        {"without", "FEATURE,...",
         "features of the processor not to use, such as i8mm,dotprod,fp16",
         .text = &context->without},
        {"isa", "NAME", "the best instruction set to use: portable, neon, avx2 or avx512",
         .take = take_isa, .user = &context->isa},
        {"cl-cache", "FILE", "keep compiled OpenCL programs in this file",
         .text = &options->cache_path},
        {"cl-low-priority", NULL, "let other work on the GPU, such as the screen's, go first",
         .flag = &options->opencl_options.low_priority},
        {"verbose", NULL, "log each run; --verbose=2 also logs each configure",
         .take = take_verbose, .user = &context->verbose},
        {"profile", "TRACE.json", "write a Chrome trace, and print a table of layers",
         .text = &options->trace_path},
        {"help", NULL, "show this text", .flag = &options->help},
    };
    option_table table = {0};
    for (; own && own->name && table.count < AC_MAX_OPTIONS; own++)
        table.rows[table.count++] = *own;
    memcpy(&table.rows[table.count], shared, sizeof shared);
    table.count += SHARED_OPTIONS;
    return table;
}

static ac_status take_integer(const ac_option *option, const char *value)
{
    char *end;
    long long number = strtoll(value, &end, 10);
    if (*end || number < option->minimum || number > INT_MAX)
        return ac_fail(AC_ERROR_INVALID, "'%s' is not a whole number of %d or more", value,
                       option->minimum);
    *option->integer = (int)number;
    return AC_OK;
}

static ac_status take(const ac_option *option, const char *value)
{
    ac_status status = AC_OK;
    if (option->value && (!value || !*value))
        return ac_fail(AC_ERROR_INVALID, "--%s needs a value: --%s=%s", option->name, option->name,
                       option->value);
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = value;
    else
        status = option->integer ? take_integer(option, value) : option->take(option->user, value);
    return status == AC_OK ? AC_OK : ac_fail(status, "--%s: %s", option->name, ac_error_message());
}

ac_status ac_options_parse(int argc, char **argv, const ac_option *own, ac_options *options)
{
    if (!argv || !options)
        return ac_fail(AC_ERROR_INVALID, "ac_options_parse: argv or options is NULL");
    *options = (ac_options){.arguments = argv + 1};
    option_table table = all_options(own, options);
    struct option names[AC_MAX_OPTIONS + SHARED_OPTIONS + 1] = {0};
    for (int i = 0; i < table.count; i++) {
        const ac_option *row = &table.rows[i];
        int argument = row->value ? required_argument : row->flag ? no_argument : optional_argument;
        names[i] = (struct option){row->name, argument, NULL, FIRST_CODE + i};
    }

    optind = 0; /* starts afresh */
    for (int code, word = 1; (code = getopt_long(argc, argv, "-:h", names, NULL)) != -1;
         word = optind) {
        if (code == POSITIONAL_CODE)
            options->arguments[options->argument_count++] = optarg;
        else if (code == 'h')
            options->help = true;
        else if (code == ':')
            return take(&table.rows[optopt - FIRST_CODE], NULL);
        else if (code >= FIRST_CODE)
            AC_TRY(take(&table.rows[code - FIRST_CODE], optarg));
        else if (optopt >= FIRST_CODE)
            return ac_fail(AC_ERROR_INVALID, "--%s takes no value",
                           names[optopt - FIRST_CODE].name);
        else
            return ac_fail(AC_ERROR_INVALID, "'%s' is not an option; --help lists them",
                           argv[word]);
    }
    while (optind < argc) /* after "--" */
        options->arguments[options->argument_count++] = argv[optind++];
    return AC_OK;
}

void ac_options_print_help(const ac_option *own, FILE *stream)
{
    if (!stream)
        return;
    ac_options unused;
    option_table table = all_options(own, &unused);
    for (const ac_option *row = table.rows; row < table.rows + table.count; row++) {
        int width = fprintf(stream, "  --%s%s%s", row->name, row->value ? "=" : "",
                            row->value ? row->value : "");
        if (width >= HELP_COLUMN)
            fputc('\n', stream), width = 0;
        fprintf(stream, "%*s%s\n", HELP_COLUMN - width, "", row->help);
    }
}

ac_status ac_options_start(ac_options *options)
{
    if (!options)
        return ac_fail(AC_ERROR_INVALID, "ac_options_start: options is NULL");
    ac_context_options wanted = options->context_options;
    if (options->trace_path) {
        AC_TRY(ac_profile_create(&options->profile));
        wanted.profile = ac_profile_record;
        wanted.profile_user = options->profile;
    }
    if (options->cache_path)
        options->opencl_options.cache_path = options->cache_path;
    ac_status status =
        options->target == AC_TARGET_OPENCL
            ? ac_context_create_opencl(&wanted, &options->opencl_options, &options->context)
            : ac_context_create_cpu(&wanted, &options->context);
    if (status == AC_OK)
        status = ac_context_pin_caller(options->context);
    return status == AC_OK ? AC_OK : ac_options_finish(options, status, NULL);
}

ac_status ac_options_finish(ac_options *options, ac_status status, FILE *stream)
{
    if (!options)
        return ac_fail(AC_ERROR_INVALID, "ac_options_finish: options is NULL");
    if (status == AC_OK && options->context)
        status = ac_context_wait(options->context);
    if (status == AC_OK && options->context && options->cache_path &&
        options->target == AC_TARGET_OPENCL)
        status = ac_opencl_save(options->context, AC_OPENCL_PROGRAMS, options->cache_path);
    if (status == AC_OK && options->profile)
        status = ac_profile_save(options->profile, options->trace_path);
    if (status == AC_OK && options->profile)
        status = ac_profile_print(options->profile, stream);
    ac_context_destroy(options->context);
    ac_profile_destroy(options->profile);
    options->context = NULL;
    options->profile = NULL;
    return status;
}
