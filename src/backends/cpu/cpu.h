/* What CPU implementations build on: threads, and kernels chosen at run time. */
#pragma once

#include "runtime/context.h"

typedef struct ac_cpu_context {
    ac_context base;
    struct ac_thread_pool *pool; /* NULL with one thread */
    int64_t grain;               /* the least cost that is worth handing to another thread */
} ac_cpu_context;

/* Does the items from `begin` up to `end`. `scratch` is call->thread_scratch_bytes for this thread
 * alone, or NULL while packing. */
typedef void ac_task(const void *argument, int64_t begin, int64_t end, void *scratch);

/* Runs a task over `count` items, in ranges of any size and order. `cost` is roughly the scalar
 * operations in one item. */
void ac_parallel_for(const ac_call *call, int64_t count, int64_t cost, ac_task *task,
                     const void *argument);

/* A *_simd.c file is compiled once for each instruction set, and defines AC_SIMD(name) for each of
 * its kernels, or tables of kernels. A header declares them all with AC_DECLARE_KERNEL(type, name),
 * and AC_KERNEL(call, name) points to the one that the call's context may use. */
#if defined(__x86_64__)
#define AC_DECLARE_KERNEL(type, name) extern type name##_portable, name##_avx2, name##_avx512
#define AC_KERNEL(call, name)                                                                      \
    (ac_call_isa(call) == AC_ISA_AVX512 ? &name##_avx512                                           \
     : ac_call_isa(call) == AC_ISA_AVX2 ? &name##_avx2                                             \
                                        : &name##_portable)
#else
#define AC_DECLARE_KERNEL(type, name) extern type name##_portable, name##_neon
#define AC_KERNEL(call, name) (ac_call_isa(call) == AC_ISA_NEON ? &name##_neon : &name##_portable)
#endif

static inline ac_isa ac_call_isa(const ac_call *call)
{
    return call->context->host->options.isa;
}

/* Bytes in the widest vector of any instruction set. */
enum { AC_MAX_VECTOR_BYTES = 64 };
