#include "utils/harness/graph_flags.h"

#include <string.h>
#include <strings.h>

static ac_status refuse(void *name, const char *value)
{
    (void)value;
    return ac_fail(AC_ERROR_UNSUPPORTED, "--%s is not supported yet", (const char *)name);
}

static ac_status accept_default(void *name, const char *value)
{
    (void)name, (void)value;
    return AC_OK;
}

#define REFUSED(name, value) {name, value, "not supported yet", .take = refuse, .user = (name)}

const ac_option *graph_flags_table(graph_flags *flags)
{
    *flags = (graph_flags){.runs = 1, .layout_name = "NHWC", .type_name = "F32"};
    const ac_option table[] = {
        {"data", "DIR", "the folder of NPY weights", .text = &flags->data},
        {"image", "FILE", "a JPEG, PNG or PPM of any size", .text = &flags->image},
        {"labels", "FILE", "one class name a line", .text = &flags->labels},
        {"layout", "NHWC|NCHW", "of the network; NHWC by default", .text = &flags->layout_name},
        {"type", "F32", "of the network; F32 by default", .text = &flags->type_name},
        {"runs", "N", "how often to run; 1 by default", .integer = &flags->runs, .minimum = 1},
        {"dump", "DIR", "save input.npy and logits.npy in this folder", .text = &flags->dump},
        REFUSED("fast-math", NULL),
        {"no-fast-math", NULL, "the default", .take = accept_default},
        REFUSED("enable-cl-cache", NULL),
        {"no-enable-cl-cache", NULL, "the default", .take = accept_default},
        REFUSED("enable-tuner", NULL),
        {"no-enable-tuner", NULL, "the default", .take = accept_default},
        REFUSED("tuner-mode", "MODE"),
        REFUSED("tuner-file", "FILE"),
        REFUSED("validation-file", "FILE"),
        REFUSED("validation-path", "DIR"),
        REFUSED("validation-range", "START,END"),
    };
    return memcpy(flags->table, table, sizeof table);
}

ac_status graph_flags_apply(graph_flags *flags, ac_options *options)
{
    (void)options;
    flags->layout = strcasecmp(flags->layout_name, "NCHW") == 0 ? AC_LAYOUT_NCHW : AC_LAYOUT_NHWC;
    if (strcasecmp(flags->layout_name, ac_layout_name(flags->layout)) != 0)
        return ac_fail(AC_ERROR_INVALID, "--layout is NHWC or NCHW, not '%s'", flags->layout_name);
    if (strcasecmp(flags->type_name, "F32") != 0)
        return ac_fail(AC_ERROR_UNSUPPORTED, "--type=%s is not supported yet", flags->type_name);
    return AC_OK;
}
