/* Which kernels a context really gets, whatever its labels say. */
#pragma once

#include <arm_compute/arm_compute.h>

/* The instruction set that the matrix product's kernel behaves like, as ac_isa_name() spells it.
 * test_kernel_builds.py checks that the other kernels of that build have its instructions. */
const char *test_observed_isa(ac_context *context);
