/* The host's side of dot_product.cl. */
#pragma once

#include "backends/opencl/launch.h"

/* Whether B's bytes must be signed, for those of A. Qualcomm's instruction takes one of each, and
 * the others two alike. Without any they are signed, as weights without a zero point are. */
static inline bool ac_cl_dot_takes_signed_b(const ac_call *call, bool is_a_signed)
{
    enum ac_cl_dot_product dot = ac_cl_device_of(call)->dot;
    return dot == AC_CL_NO_DOT || is_a_signed != (dot == AC_CL_QUALCOMM_DOT);
}

static inline void ac_cl_define_dot(ac_cl_launch *launch, bool is_a_signed)
{
    static const char *const names[] = {
        [AC_CL_KHRONOS_DOT] = "KHRONOS_DOT",
        [AC_CL_ARM_DOT] = "ARM_DOT",
        [AC_CL_ARM_DOT_ACCUMULATE] = "ARM_DOT_ACCUMULATE",
        [AC_CL_QUALCOMM_DOT] = "QUALCOMM_DOT",
    };
    const char *name = names[ac_cl_device_of(launch->call)->dot];
    if (name)
        ac_cl_define(launch, "%s", name);
    ac_cl_define(launch, "IS_A_SIGNED=%d", is_a_signed);
}
