/* The contexts that tests run on. AC_TEST_TARGETS lists `cpu` and `opencl`; the default is cpu.
 * They live as long as the program, so that OpenCL compiles each program once. */
#pragma once

#include <arm_compute/arm_compute.h>

/* One for each instruction set of the host, and the OpenCL one. With `threaded`, the CPU ones have
 * three threads and share out even the smallest job. NULL after the last. */
ac_context *test_context_at(int index, bool threaded);

#define FOR_EACH_CONTEXT(context)                                                                  \
    for (int context##_index = 0, context##_once = 1; context##_once; context##_once = 0)          \
        for (ac_context * (context); ((context) = test_context_at(context##_index++, true));)

/* The last of them: OpenCL's, or else the best instruction set's. */
ac_context *test_context(void);

/* A CPU context that cuts small work into the pieces that only large work usually gets. */
ac_context *test_shrunk_context(ac_isa isa, int threads);

/* Leaves the test out unless OpenCL is among the targets. */
ac_context *test_opencl_context(void);

/* A new one, which the test may change. */
ac_context *test_own_opencl_context(void);

/* Makes a CPU context take every core to be of one ac_core_kind, since qemu-user shows the host's
 * cores. AC_TEST_CORE=a53 or a55 does that for the contexts above. */
void test_pretend_core(ac_context *context, int kind);

/* AC_TEST_SCALE=small asks for fewer and smaller cases, under emulators and sanitizers. */
bool test_is_small(void);

/* These last until the test ends. Without values, a tensor is not allocated yet. */
ac_tensor *test_keep(ac_tensor *tensor);
ac_tensor *test_tensor(ac_context *context, ac_tensor_info info, const void *values);
ac_tensor *test_empty_tensor(ac_context *context);
void *test_values(ac_tensor *tensor);

/* A place for a configure call's result, which is destroyed when the test ends. */
ac_function **test_function(void);

/* For test_defer(). */
void test_destroy_context(void *context);
void test_destroy_graph(void *graph);
