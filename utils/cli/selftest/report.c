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

/* Each kind of core once, as /proc/cpuinfo tells of them. */
static void name_processor(char *names, size_t capacity)
{
    static const char *const keys[] = {"model name", "Hardware", "Model", "CPU implementer",
                                       "CPU part"};
    FILE *file = fopen("/proc/cpuinfo", "re");
    for (char line[256]; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        const char *colon = strchr(line, ':');
        for (size_t i = 0; colon && i < sizeof keys / sizeof *keys; i++) {
            char entry[sizeof line + 32];
            snprintf(entry, sizeof entry, "%s%s", keys[i], colon + 1);
            size_t length = strlen(names);
            if (strncmp(line, keys[i], strlen(keys[i])) == 0 && !strstr(names, entry))
                snprintf(names + length, capacity - length, "%s%s", length ? ", " : "", entry);
        }
    }
    if (file)
        fclose(file);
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
    char processor[FACT_BYTES] = "";
    name_processor(processor, sizeof processor);
    print_fact(json, "processor", "%s", processor);
    char extensions[64];
    ac_registry_print_extensions(ac_to_buffer(extensions, sizeof extensions), context);
    print_fact(json, "features", "%s%s; hwcap %#lx %#lx", ac_isa_name(ac_context_isa(context)),
               extensions, getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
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

static void print_unused(const selftest_target *target, const ac_options *options, bool json)
{
    const char *before = json ? "" : "\n           not used here: ";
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
    int implementations = 0;
    for (int o = 0; o < SELFTEST_MAX_OPERATORS; o++)
        implementations += __builtin_popcountll(target->ran[o]);
    printf(
        json ? "{\"target\":\"%s\",\"implementations\":%d,\"passed\":%d,\"failed\":%d,\"unused\":["
             : "%-11s%d implementations: %d cases passed, %d failed",
        target->name, implementations, target->passed, target->failed);
    print_unused(target, options, json);
    fputs(json ? "]}" : "\n", stdout);
}
