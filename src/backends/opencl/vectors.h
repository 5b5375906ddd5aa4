/* When a program may be built with WHOLE_VECTORS, under which GATHER and SCATTER in common.cl are
 * one access each. Never on a CPU, which so keeps one program for all shapes. */
#pragma once

#include "backends/opencl/launch.h"

/* Whether the last axis of an operand, with its channels, is a whole number of aligned vectors of
 * `lanes` values. An absent operand is no obstacle. */
bool ac_cl_has_whole_vectors(const ac_call *call, const ac_operand *operand, int lanes);
