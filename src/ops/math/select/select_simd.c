#include "backends/cpu/elementwise_simd.h"
#include "ops/math/select/select.h"

typedef uint64_t words __attribute__((vector_size(SIMD_BYTES)));

#define SELECT(name, vector)                                                                       \
    AC_ELEMENTWISE_KERNEL(name, vector, 3, y ^ ((y ^ z) & (vector)(x == 0)))

SELECT(select_8, vu8)
SELECT(select_16, vu16)
SELECT(select_32, vu32)
SELECT(select_64, words)

const ac_select_kernels AC_SIMD(ac_select_table) = {
    {[1] = select_8, [2] = select_16, [4] = select_32, [8] = select_64}};
