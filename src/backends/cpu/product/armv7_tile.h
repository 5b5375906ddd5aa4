/* The loop of the F32 tile for Armv7, four rows by two vectors. It takes all sixteen registers,
 * and compilers spill some of its sums. */
#pragma once

#include "backends/cpu/product/prefetch.h"

/* clang-format off */
#define ARMV7_STEP(b0, b1, a0, a1, a2, a3) \
    "vmla.f32 %q0, " b0 ", " a0 "\nvmla.f32 %q2, " b0 ", " a1 "\n" \
    "vmla.f32 %q4, " b0 ", " a2 "\nvmla.f32 %q6, " b0 ", " a3 "\n" \
    "vmla.f32 %q1, " b1 ", " a0 "\nvmla.f32 %q3, " b1 ", " a1 "\n" \
    "vmla.f32 %q5, " b1 ", " a2 "\nvmla.f32 %q7, " b1 ", " a3 "\n"

/* Adds the steps from `k` on, four at a time. Returns how many of `length` it took. */
SIMD_INLINE size_t add_on_armv7(vf32 sums[][2], const float *const *a, size_t k, size_t length,
                                const float *b, prefetcher *ahead)
{
    const float *rows[] = {a[0] + k, a[1] + k, a[2] + k, a[3] + k};
    const size_t steps = length - length % 4;
    if (steps == 0)
        return 0;
    __asm__ volatile("1: vld1.32 {d8-d11}, [%[b]]!\n"
                     "vld1.32 {d0, d1}, [%[a0]]!\nvld1.32 {d2, d3}, [%[a1]]!\n"
                     "vld1.32 {d4, d5}, [%[a2]]!\nvld1.32 {d6, d7}, [%[a3]]!\n"
                     "vld1.32 {d12-d15}, [%[b]]!\n"
                     ARMV7_STEP("q4", "q5", "d0[0]", "d2[0]", "d4[0]", "d6[0]")
                     "vld1.32 {d8-d11}, [%[b]]!\npld [%[ahead]]\n"
                     ARMV7_STEP("q6", "q7", "d0[1]", "d2[1]", "d4[1]", "d6[1]")
                     "vld1.32 {d12-d15}, [%[b]]!\nadd %[ahead], %[ahead], %[step]\n"
                     ARMV7_STEP("q4", "q5", "d1[0]", "d3[0]", "d5[0]", "d7[0]")
                     "cmp %[a0], %[end]\n"
                     ARMV7_STEP("q6", "q7", "d1[1]", "d3[1]", "d5[1]", "d7[1]")
                     "bne 1b"
                     : "+w"(sums[0][0]), "+w"(sums[0][1]), "+w"(sums[1][0]), "+w"(sums[1][1]),
                       "+w"(sums[2][0]), "+w"(sums[2][1]), "+w"(sums[3][0]), "+w"(sums[3][1]),
                       [a0] "+&r"(rows[0]), [a1] "+&r"(rows[1]), [a2] "+&r"(rows[2]),
                       [a3] "+&r"(rows[3]), [b] "+&r"(b), [ahead] "+&r"(ahead->address)
                     : [step] "r"(ahead->step), [end] "r"(a[0] + k + steps)
                     : "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "cc", "memory");
    return steps;
}
/* clang-format on */
