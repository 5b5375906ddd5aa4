#include "processor.h"

#include <inttypes.h>

enum { MAX_DEVICES = 64 };

static void print_field(const char *before, const char *text)
{
    fputs(before, stdout);
    ac_print_text(ac_to_stream(stdout), text);
}

static void print_text(const ac_context *cpu, const ac_opencl_device *devices, int count)
{
    printf("%s: %s, %d threads on cores %s, %" PRIu64 " MiB free\n  instruction sets: ",
           ac_context_device_name(cpu), ac_isa_name(ac_context_isa(cpu)), ac_context_threads(cpu),
           ac_context_cores(cpu), ac_available_memory() >> 20);
    cli_print_instruction_sets(" ", "");
    putchar('\n');
    cli_print_processor(cpu, "  ");
    for (int i = 0; i < count; i++) {
        const ac_opencl_device *device = &devices[i];
        printf("opencl %d", i);
        print_field(": ", device->name);
        print_field("\n  platform ", device->platform);
        print_field(", ", device->version);
        print_field(", driver ", device->driver);
        printf("\n  %s, %d compute units, %" PRIu64 " MiB of %s memory\n",
               device->is_gpu ? "GPU" : "not a GPU", device->compute_units,
               device->memory_bytes >> 20, device->has_unified_memory ? "unified" : "separate");
    }
    if (count == 0) {
        fputs("opencl: ", stdout);
        cli_print_lines(stdout, ac_error_message());
    }
}

static void print_json(const ac_context *cpu, const ac_opencl_device *devices, int count)
{
    fputs("{\"cpu\":", stdout);
    cli_print_processor_json(cpu);
    fputs(",\"opencl\":[", stdout);
    for (int i = 0; i < count; i++) {
        const ac_opencl_device *device = &devices[i];
        cli_print_json(i ? ",{\"name\":" : "{\"name\":", device->name);
        cli_print_json(",\"platform\":", device->platform);
        cli_print_json(",\"version\":", device->version);
        cli_print_json(",\"driver\":", device->driver);
        printf(",\"is_gpu\":%s,\"has_unified_memory\":%s,\"compute_units\":%d,"
               "\"memory_bytes\":%" PRIu64 "}",
               device->is_gpu ? "true" : "false", device->has_unified_memory ? "true" : "false",
               device->compute_units, device->memory_bytes);
    }
    putchar(']');
    if (count == 0)
        cli_print_json(",\"opencl_error\":", ac_error_message());
    puts("}");
}

static cli_exit run(int argc, char **argv)
{
    bool json = false;
    ac_options options;
    cli_exit early = cli_parse(&cli_devices, argc, argv,
                               (const ac_option[]){CLI_JSON_OPTION(&json), {0}}, &options);
    if (early != CLI_CONTINUE)
        return early;
    ac_context *cpu;
    ac_status status = ac_context_create_cpu(&options.context_options, &cpu);
    if (status != AC_OK)
        return cli_conclude(status);

    /* Having no OpenCL is an answer, not a failure. */
    static ac_opencl_device devices[MAX_DEVICES];
    int count;
    if (ac_opencl_devices(NULL, devices, MAX_DEVICES, &count) != AC_OK)
        count = 0;
    (json ? print_json : print_text)(cpu, devices, count < MAX_DEVICES ? count : MAX_DEVICES);
    ac_context_destroy(cpu);
    return CLI_SUCCESS;
}

const cli_command cli_devices = {
    .name = "devices",
    .arguments = "",
    .summary =
        "Shows the CPU's features, cores and caches, and the OpenCL devices or why there are none.",
    .run = run,
};
