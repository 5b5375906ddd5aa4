/* Extensions of an instruction set, which only a few kernels use. */
#pragma once

#include <arm_compute/runtime/context.h>

/* Whether this processor adds four products of bytes in one step: NEON's dot product, or VNNI. */
bool ac_isa_has_byte_dot(ac_isa isa);
