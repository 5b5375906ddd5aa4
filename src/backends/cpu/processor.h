/* What kernels need to know of the processor. topology.h has the whole description. */
#pragma once

#include "runtime/context.h"

#include <sched.h>

/* Cores that want their instructions in different orders. A kernel may have code for each kind. */
typedef enum ac_core_kind {
    AC_CORE_OUT_OF_ORDER, /* and any that is not known */
    AC_CORE_A53,          /* in order; a 128-bit load cannot issue beside a vector instruction */
    AC_CORE_A55,          /* in order, with Armv8.2 */
    AC_CORE_KINDS,
} ac_core_kind;

typedef struct ac_processor {
    bool has_in_order_cores;
    bool works_in_order;        /* some of those are among the context's cores */
    uint8_t kinds[CPU_SETSIZE]; /* of ac_core_kind */
} ac_processor;

/* Of the core that the calling thread is on. It may move at any time, so this is only a hint. */
static inline ac_core_kind ac_core_kind_here(const ac_processor *processor)
{
    int core = processor->has_in_order_cores ? sched_getcpu() : -1;
    return core >= 0 && core < CPU_SETSIZE ? processor->kinds[core] : AC_CORE_OUT_OF_ORDER;
}

#ifdef __aarch64__
/* These two need a processor with SME. Each thread has its own length of vectors. */
static inline bool ac_has_sme2_vectors(void)
{
    register long bytes __asm__("x0");
    __asm__ volatile(".inst 0x04bf5820" : "=r"(bytes)); /* rdsvl x0, #1 */
    return bytes == 64;
}

/* An application that holds values in ZA while it calls us has left a note in TPIDR2_EL0. */
static inline bool ac_sme2_is_free(void)
{
    long note;
    __asm__ volatile("mrs %0, s3_3_c13_c0_5" : "=r"(note));
    return !note && ac_has_sme2_vectors();
}
#endif

/* The features that an instruction set stands for. */
static inline unsigned ac_features_of(ac_isa isa)
{
    return isa == AC_ISA_NEON     ? AC_NEON
           : isa == AC_ISA_AVX2   ? AC_AVX2
           : isa == AC_ISA_AVX512 ? AC_AVX512
                                  : 0;
}
