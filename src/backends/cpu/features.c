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

bool ac_isa_has_byte_dot(ac_isa isa)
{
#if defined(__x86_64__)
    return isa == AC_ISA_AVX512 && __builtin_cpu_supports("avx512vnni");
#elif defined(__aarch64__)
    return isa == AC_ISA_NEON && getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#else
    (void)isa;
    return false;
#endif
}
