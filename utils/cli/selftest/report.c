/* The head and the foot of the self-test's report. */
#include "selftest.h"

#include <stdarg.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { FACT_BYTES = 1024, MAX_DEVICES = 64 };

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

#ifdef __ANDROID__
#define SYSTEM "Android"
#else
#define SYSTEM "Linux"
#endif

AC_PRINTF(3, 4) static void print_fact(bool json, const char *name, const char *format, ...)
{
    char text[FACT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printf(json ? "\"%s\":" : "%-11s", name);
    (json ? ac_print_json_string : ac_print_text)(ac_to_stream(stdout), text);
    putchar(json ? ',' : '\n');
}

static void print_device(const char *name, bool json)
{
    static ac_opencl_device devices[MAX_DEVICES];
    int count = 0, i = 0;
    ac_opencl_devices(NULL, devices, MAX_DEVICES, &count);
    while (i < count && i < MAX_DEVICES - 1 && strcmp(devices[i].name, name) != 0)
        i++;
    print_fact(json, "device", "%s; %s, %s, driver %s", name, devices[i].platform,
               devices[i].version, devices[i].driver);
}

void selftest_print_system(ac_context *context, bool json)
{
    print_fact(json, "version", "%s for %d-bit %s, by %s", AC_VERSION, (int)sizeof(void *) * 8,
               SYSTEM, COMPILER);
    struct utsname system = {0};
    uname(&system);
    print_fact(json, "kernel", "%s %s, pages of %ld KiB", system.release, system.machine,
               sysconf(_SC_PAGESIZE) >> 10);
    char processor[FACT_BYTES];
    cli_name_processor(context, processor, sizeof processor);
    print_fact(json, "processor", "%s", processor);
    if (json) {
        fputs("\"cpu\":", stdout);
        cli_print_processor_json(ac_context_host(context));
        putchar(',');
    } else {
        cli_print_processor(context, "           ");
    }
    char extensions[CLI_NAME_BYTES];
    cli_name_features(ac_registry_context_facts(context).features & AC_EXTENSIONS, "+", extensions);
    print_fact(json, "features", "%s%s%s; hwcap %#lx %#lx", ac_isa_name(ac_context_isa(context)),
               *extensions ? "+" : "", extensions, getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
    print_fact(json, "threads", "%d on cores %s", ac_context_threads(context),
               ac_context_cores(context));
    if (ac_context_target(context) == AC_TARGET_OPENCL)
        print_device(ac_context_device_name(context), json);
}

bool selftest_is_wanted(const ac_options *options, const char *function)
{
    for (int i = 0; i < options->argument_count; i++)
        if (strcmp(options->arguments[i], function) == 0)
            return true;
    return options->argument_count == 0;
}

/* A family of operators has one list of implementations, which some of its members never reach. */
static bool ran_for_any(const selftest_target *target, const void *identity)
{
    const struct ac_operator *op;
    for (int o = 0; (op = ac_registry_at(o)); o++)
        for (int i = 0; target->ran[o] >> i; i++)
            if ((target->ran[o] >> i & 1) && ac_registry_implementation(op, i).identity == identity)
                return true;
    return false;
}

void selftest_print_unused(const selftest_target *target, const ac_options *options, bool json,
                           const char *label)
{
    const char *before = json ? "" : label;
    const struct ac_operator *op;
    for (int o = 0; (op = ac_registry_at(o)); o++) {
        ac_implementation_id id;
        for (int i = 0; (id = ac_registry_implementation(op, i)).name; i++) {
            if (id.target != ac_context_target(target->context) ||
                !selftest_is_wanted(options, ac_registry_signature(op).name) ||
                (target->ran[o] && ran_for_any(target, id.identity)))
                continue;
            printf(json ? "%s\"%s/%s\"" : "%s%s/%s", before, ac_registry_signature(op).name,
                   id.name);
            before = json ? "," : " ";
        }
    }
}

void selftest_print_target(const selftest_target *target, const ac_options *options, bool json)
{
    if (target->is_lesser && !json) {
        printf("  as %s: %d more cases passed, %d failed\n", target->features, target->passed,
               target->failed);
        return;
    }
    int implementations = 0;
    for (int o = 0; o < SELFTEST_MAX_OPERATORS; o++)
        implementations += __builtin_popcountll(target->ran[o]);
    if (json)
        printf("{\"target\":\"%s\",\"features\":\"%s\",", target->name, target->features);
    else
        printf("%-11s", target->name);
    printf(json ? "\"implementations\":%d,\"passed\":%d,\"failed\":%d,\"unused\":["
                : "%d implementations: %d cases passed, %d failed",
           implementations, target->passed, target->failed);
    selftest_print_unused(target, options, json, "\n           not used here: ");
    fputs(json ? "]}" : "\n", stdout);
}
