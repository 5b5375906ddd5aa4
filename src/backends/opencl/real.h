/* The host's side of real.cl. */
#pragma once

#include "backends/opencl/launch.h"

enum { AC_CL_HALF_RUN = 256 }; /* RUN */

/* Whether the call's device computes on this type in half. */
bool ac_cl_computes_halves(const ac_call *call, ac_data_type type);

/* Defines T, and with it the type of the arithmetic. */
static inline void ac_cl_define_real(ac_cl_launch *launch, ac_data_type type)
{
    ac_cl_define_type(launch, "T", type);
    if (ac_cl_computes_halves(launch->call, type))
        ac_cl_define(launch, "HALF_ARITHMETIC");
}
