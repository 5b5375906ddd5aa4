/* Defines that give a GPU shorter kernels. A CPU gets none of them, and so keeps one program for
 * all shapes. */
#pragma once

#include "backends/opencl/launch.h"

/* Whether the last axis of an operand, with its channels, is a whole number of aligned vectors of
 * `lanes` values. An absent operand is no obstacle. */
bool ac_cl_has_whole_vectors(const ac_call *call, const ac_operand *operand, int lanes);

/* If so, each GATHER and SCATTER of the program is one access: see WHOLE_VECTORS in common.cl. */
void ac_cl_use_whole_vectors(ac_cl_launch *launch, bool are_whole);

/* The same question for one operand of a loop, with values of `size` bytes. A source may also be
 * broadcast along the last axis. */
bool ac_cl_loop_has_whole_vectors(const ac_call *call, const ac_loop *loop, int operand,
                                  ac_address address, size_t size, int lanes);

/* Tells a mobile GPU that no loop of the program has more axes than this. */
void ac_cl_limit_axes(ac_cl_launch *launch, int rank);

/* Rusticl compiles every kernel of a program, and for a mobile GPU that takes seconds. There, this
 * leaves out the others that begin with GUARD_WANTED. */
void ac_cl_build_alone(ac_cl_launch *launch);
