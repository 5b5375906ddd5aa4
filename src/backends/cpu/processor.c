#include "backends/cpu/processor.h"

#include "backends/cpu/topology.h"

#include <sys/auxv.h>

unsigned ac_read_features(void)
{
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return 0;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return AC_AVX2;
    return AC_AVX2 | AC_AVX512 | (__builtin_cpu_supports("avx512vnni") ? AC_VNNI : 0);
#elif defined(__aarch64__)
    enum { I8MM_BIT = 13, SME2_BIT = 37 }; /* older C libraries have no names for them */
    unsigned long first = getauxval(AT_HWCAP), second = getauxval(AT_HWCAP2);
    return AC_NEON | (first & HWCAP_ASIMDDP ? AC_DOTPROD : 0) |
           (first & HWCAP_ASIMDHP ? AC_FP16 : 0) | (second >> I8MM_BIT & 1 ? AC_I8MM : 0) |
           (second >> SME2_BIT & 1 && ac_has_sme2_vectors() ? AC_SME2 : 0);
#else
    enum { NEON_BIT = 12 }; /* each C library has its own name for it */
    return getauxval(AT_HWCAP) >> NEON_BIT & 1 ? AC_NEON : 0;
#endif
}

bool ac_isa_available(ac_isa isa)
{
    return isa == AC_ISA_BEST || isa == AC_ISA_PORTABLE ||
           (ac_read_features() & ac_features_of(isa));
}
