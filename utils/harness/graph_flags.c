#include "utils/harness/graph_flags.h"

#include <strings.h>

static ac_status turn_off(void *flag, const char *value)
{
    *(bool *)flag = false;
    return value ? ac_fail(AC_ERROR_INVALID, "it takes no value") : AC_OK;
}

const ac_option *graph_flags_table(graph_flags *flags, const ac_option *own)
{
    *flags = (graph_flags){.runs = 1,
                           .fast_math = true,
                           .layout_name = "NHWC",
                           .type_name = "F32",
                           .tuner_mode = "Normal",
                           .uses_cache = true};
    const ac_option shared[] = {
        {"data", "DIR", "the folder of NPY weights; random ones, for timing, by default",
         .text = &flags->data},
        {"layout", "NHWC|NCHW", "of the network; NHWC by default", .text = &flags->layout_name},
        {"type", "F32|F16|QASYMM8", "of the network; F32 by default", .text = &flags->type_name},
        {"runs", "N", "how often to run; 1 by default", .integer = &flags->runs, .minimum = 1},
        {"dump", "DIR", "save the network's input and outputs there, as NPY", .text = &flags->dump},
        {"fast-math", NULL, "convolutions may use Winograd or FFT; the default",
         .flag = &flags->fast_math},
        {"no-fast-math", NULL, "they may not", .take = turn_off, .user = &flags->fast_math},
        {"enable-cl-cache", NULL, "keep OpenCL programs in cache.bin; the default",
         .flag = &flags->uses_cache},
        {"no-enable-cl-cache", NULL, "do not", .take = turn_off, .user = &flags->uses_cache},
        {"enable-tuner", NULL, "time shapes of OpenCL work-groups in the first run",
         .flag = &flags->tunes},
        {"no-enable-tuner", NULL, "the default", .take = turn_off, .user = &flags->tunes},
        {"tuner-mode", "MODE", "Rapid, Normal (the default) or Exhaustive",
         .text = &flags->tuner_mode},
        {"tuner-file", "FILE", "take tuned shapes from this file, and add new ones",
         .text = &flags->tuner_file},
        {0},
    };
    example_append_options(flags->table, own);
    example_append_options(flags->table, shared);
    return flags->table;
}

static ac_status apply_opencl_flags(const graph_flags *flags, ac_opencl_options *options)
{
    static const char *const modes[] = {NULL, "Rapid", "Normal", "Exhaustive"};
    options->cache_path = flags->uses_cache ? "cache.bin" : NULL;
    options->tuner_path = flags->tuner_file;
    for (ac_tuner_mode mode = AC_TUNER_RAPID; mode <= AC_TUNER_EXHAUSTIVE; mode++) {
        if (strcasecmp(flags->tuner_mode, modes[mode]) == 0) {
            options->tuner = flags->tunes ? mode : AC_TUNER_OFF;
            return AC_OK;
        }
    }
    return ac_fail(AC_ERROR_INVALID, "--tuner-mode is Rapid, Normal or Exhaustive, not '%s'",
                   flags->tuner_mode);
}

ac_status graph_flags_apply(graph_flags *flags, ac_options *options)
{
    AC_TRY(apply_opencl_flags(flags, &options->opencl_options));
    flags->layout = strcasecmp(flags->layout_name, "NCHW") == 0 ? AC_LAYOUT_NCHW : AC_LAYOUT_NHWC;
    if (strcasecmp(flags->layout_name, ac_layout_name(flags->layout)) != 0)
        return ac_fail(AC_ERROR_INVALID, "--layout is NHWC or NCHW, not '%s'", flags->layout_name);
    static const ac_data_type types[] = {AC_TYPE_F32, AC_TYPE_F16, AC_TYPE_QASYMM8};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        flags->type = types[i];
        if (strcasecmp(flags->type_name, ac_data_type_name(types[i])) == 0)
            return AC_OK;
    }
    return ac_fail(AC_ERROR_INVALID, "--type is F32, F16 or QASYMM8, not '%s'", flags->type_name);
}
