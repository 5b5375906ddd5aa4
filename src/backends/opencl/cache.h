/* The program cache. Every call needs the context's lock. */
#pragma once

#include "backends/opencl/programs.h"

typedef struct ac_cl_label {
    char text[AC_CL_MAX_DEFINES + 512];
} ac_cl_label;

/* Which program on which device; and the driver, source and options that build it today. */
ac_cl_label ac_cl_program_key(const ac_cl_context *cl, const ac_cl_program *program);
ac_cl_label ac_cl_program_stamp(const ac_cl_context *cl, const ac_cl_program *program);

/* Sets the program's handle if the cache has a binary that is whole, current and accepted. */
void ac_cl_cache_fetch(ac_cl_context *cl, ac_cl_program *program);

/* Restores the automatic files, which are saved again whenever there is news. */
ac_status ac_cl_stores_open(ac_cl_context *cl, const ac_opencl_options *options);
void ac_cl_stores_update(ac_cl_context *cl);
void ac_cl_stores_close(ac_cl_context *cl);
