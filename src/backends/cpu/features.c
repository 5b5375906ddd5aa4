#include "backends/cpu/features.h"

#if !defined(__x86_64__)
#include <sys/auxv.h>
#endif

bool ac_isa_available(ac_isa isa)
{
#if defined(__x86_64__)
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == AC_ISA_AVX2)
        return avx2;
    if (isa == AC_ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#elif defined(__aarch64__)
    if (isa == AC_ISA_NEON)
        return true;
#elif defined(__arm__)
    enum { NEON_BIT = 12 }; /* each C library has its own name for it */
    if (isa == AC_ISA_NEON)
        return getauxval(AT_HWCAP) >> NEON_BIT & 1;
#endif
    return isa == AC_ISA_BEST || isa == AC_ISA_PORTABLE;
}

ac_int8_extension ac_int8_extension_of(ac_isa isa)
{
#if defined(__x86_64__)
    if (isa == AC_ISA_AVX512 && __builtin_cpu_supports("avx512vnni"))
        return AC_INT8_VNNI;
#elif defined(__aarch64__)
    enum { I8MM_BIT = 13 }; /* older C libraries have no name for it */
    if (isa == AC_ISA_NEON && getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        return getauxval(AT_HWCAP2) >> I8MM_BIT & 1 ? AC_INT8_I8MM : AC_INT8_DOT;
#else
    (void)isa;
#endif
    return AC_INT8_PLAIN;
}
