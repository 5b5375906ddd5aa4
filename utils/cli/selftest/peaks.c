/* A step is one instruction for each of SUMS registers, which are enough to hide its latency. The
 * loops are assembly so that they are the same under every compiler and flag. Registers start at
 * zero, since subnormal numbers are slow on some cores. */
#include "peaks.h"

#include "src/ops/registry.h"

/* clang-format off */
#if defined(__x86_64__)
enum { SUMS = 12 };
#define LOOP(name, first, instruction, last) \
    static void name(long steps) \
    { \
        __asm__ volatile(first "\n" \
                         "1: .irp r,4,5,6,7,8,9,10,11,12,13,14,15\n" instruction "\n.endr\n" \
                         "dec %0\njnz 1b\n" last \
                         : "+r"(steps) : \
                         : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", \
                           "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"); \
    }
#define AVX_LOOP(name, mnemonic, width) \
    LOOP(name, "vzeroall", mnemonic " %%" width "0, %%" width "1, %%" width "\\r", "vzeroupper")
#define SSE_LOOP(name, mnemonic) \
    LOOP(name, ".irp r,0,4,5,6,7,8,9,10,11,12,13,14,15\npxor %%xmm\\r, %%xmm\\r\n.endr", \
         mnemonic " %%xmm0, %%xmm\\r", "")

AVX_LOOP(floats_512, "vfmadd231ps", "zmm")
AVX_LOOP(floats_256, "vfmadd231ps", "ymm")
SSE_LOOP(floats_128, "mulps")
AVX_LOOP(bytes_512, "vpdpbusd", "zmm")
AVX_LOOP(words_512, "vpmaddwd", "zmm")
AVX_LOOP(words_256, "vpmaddwd", "ymm")
SSE_LOOP(words_128, "pmaddwd")

const selftest_peak selftest_peaks[] = {
    {"vfmadd.512", AC_TYPE_F32, AC_AVX512, SUMS * 32, floats_512},
    {"vfmadd.256", AC_TYPE_F32, AC_AVX2, SUMS * 16, floats_256},
    {"mulps", AC_TYPE_F32, 0, SUMS * 8, floats_128},
    {"vpdpbusd.512", AC_TYPE_S8, AC_VNNI, SUMS * 128, bytes_512},
    {"vpmaddwd.512", AC_TYPE_S8, AC_AVX512, SUMS * 64, words_512},
    {"vpmaddwd.256", AC_TYPE_S8, AC_AVX2, SUMS * 32, words_256},
    {"pmaddwd", AC_TYPE_S8, 0, SUMS * 16, words_128},
    {0},
};

#elif defined(__aarch64__)
enum { SUMS = 24 };
#define REGISTERS "8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define LOOP(name, instruction) \
    static void name(long steps) \
    { \
        __asm__ volatile(".irp r,0," REGISTERS "\nmovi v\\r\\().16b, #0\n.endr\n" \
                         "1: .irp r," REGISTERS "\n" instruction "\n.endr\n" \
                         "subs %0, %0, #1\nb.ne 1b" \
                         : "+r"(steps) : \
                         : "cc", "v0", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", \
                           "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", \
                           "v26", "v27", "v28", "v29", "v30", "v31"); \
    }

LOOP(floats, "fmla v\\r\\().4s, v0.4s, v0.4s")
LOOP(words, "smlal v\\r\\().4s, v0.4h, v0.4h")
/* The file is Armv8.0, so later instructions are given by their encodings. */
LOOP(halves, ".inst 0x4e400c00 + \\r")   /* fmla  vR.8h, v0.8h, v0.8h */
LOOP(dots, ".inst 0x4e809400 + \\r")     /* sdot  vR.4s, v0.16b, v0.16b */
LOOP(matrices, ".inst 0x4e80a400 + \\r") /* smmla vR.4s, v0.16b, v0.16b */

/* Each of the four tiles gets an outer product of z0 with itself. */
#define SME_LOOP(name, encoding) \
    static void name(long steps) \
    { \
        __asm__ volatile(".inst 0xd503477f\n" /* smstart */ \
                         ".inst 0x2518e3e0\n" /* ptrue p0.b */ \
                         "1: .irp tile,0,1,2,3\n.inst " #encoding " + \\tile\n.endr\n" \
                         "subs %0, %0, #1\nb.ne 1b\n" \
                         ".inst 0xd503467f" /* smstop */ \
                         : "+r"(steps) : \
                         : "cc", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15"); \
    }

SME_LOOP(outer_floats, 0x80800000)
SME_LOOP(outer_halves, 0x81a00000)
SME_LOOP(outer_bytes, 0xa0800000)

const selftest_peak selftest_peaks[] = {
    {"fmopa.s", AC_TYPE_F32, AC_SME2, 4 * 512, outer_floats},
    {"fmopa.h", AC_TYPE_F16, AC_SME2, 4 * 1024, outer_halves},
    {"smopa", AC_TYPE_S8, AC_SME2, 4 * 2048, outer_bytes},
    {"fmla.4s", AC_TYPE_F32, 0, SUMS * 8, floats},
    {"fmla.8h", AC_TYPE_F16, AC_FP16, SUMS * 16, halves},
    {"smmla", AC_TYPE_S8, AC_I8MM, SUMS * 64, matrices},
    {"sdot", AC_TYPE_S8, AC_DOTPROD, SUMS * 32, dots},
    {"smlal", AC_TYPE_S8, 0, SUMS * 8, words},
    {0},
};

#else
enum { SUMS = 12 };
#define REGISTERS "4,5,6,7,8,9,10,11,12,13,14,15"
#define LOOP(name, clear, instruction, ...) \
    static void name(long steps) \
    { \
        __asm__ volatile(".irp r,0," REGISTERS "\n" clear "\n.endr\n" \
                         "1: .irp r," REGISTERS "\n" instruction "\n.endr\n" \
                         "subs %0, %0, #1\nbne 1b" \
                         : "+&r"(steps) : "r"(0) : "cc", __VA_ARGS__); \
    }
#define NEON_LOOP(name, instruction) \
    LOOP(name, "vmov.i32 q\\r, #0", instruction, "q0", "q4", "q5", "q6", "q7", "q8", "q9", "q10", \
         "q11", "q12", "q13", "q14", "q15")

NEON_LOOP(floats, "vmla.f32 q\\r, q0, q0")
NEON_LOOP(words, "vmlal.s16 q\\r, d0, d0")
LOOP(one_float, "vmov s\\r, %1", "vmla.f32 s\\r, s0, s0", "q0", "q1", "q2", "q3")
LOOP(one_word, "", "mla ip, %1, %1, %1", "ip")

const selftest_peak selftest_peaks[] = {
    {"vmla.f32.q", AC_TYPE_F32, AC_NEON, SUMS * 8, floats},
    {"vmla.f32.s", AC_TYPE_F32, 0, SUMS * 2, one_float},
    {"vmlal.s16", AC_TYPE_S8, AC_NEON, SUMS * 8, words},
    {"mla", AC_TYPE_S8, 0, SUMS * 2, one_word},
    {0},
};
#endif
/* clang-format on */
