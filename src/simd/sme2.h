/* SME2 with vectors of 512 bits, for *_for_sme2_simd.c files.
 *
 * In streaming mode NEON instructions trap, so these files are compiled for the integer registers
 * alone, and may call nothing. Loops are C, and each vector instruction is a volatile statement
 * that names its own registers. Those of SME are given by their encodings, so that the compiler and
 * the assembler need not know SME. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SME_INLINE static inline __attribute__((always_inline))
#define SME_FUNCTION __attribute__((no_instrument_function))

enum { SME_LANES = 16, SME_BYTES = 64 };

/* clang-format off */
#define SVE(instruction, ...) \
    __asm__ volatile(".arch_extension sve\n.arch_extension sve2\n" instruction : : __VA_ARGS__ : "memory", "cc")
#define SME(encoding) __asm__ volatile(".inst " #encoding : : : "memory")

/* For the instructions that take their slice of ZA from w8 or w12, or their address from x9. */
#define SME_WITH(name, value, encoding) \
    do { \
        register uintptr_t held __asm__(#name) = (uintptr_t)(value); \
        __asm__ volatile(".inst " #encoding : : "r"(held) : "memory"); \
    } while (0)

/* Changing the mode clears the vector registers, of which a caller keeps eight. */
typedef struct sme_saved {
    uint64_t vectors[8], status;
} sme_saved;

SME_INLINE void sme_start(sme_saved *saved)
{
    __asm__ volatile(".arch_extension fp\n"
                     "stp d8, d9, [%1]\nstp d10, d11, [%1, #16]\n"
                     "stp d12, d13, [%1, #32]\nstp d14, d15, [%1, #48]\n"
                     "mrs %0, fpsr\n"
                     ".inst 0xd503477f" /* smstart */
                     : "=r"(saved->status) : "r"(saved->vectors) : "memory");
    SVE("ptrue p0.b", "i"(0));
}

SME_INLINE void sme_stop(const sme_saved *saved)
{
    __asm__ volatile(".arch_extension fp\n"
                     ".inst 0xd503467f\n" /* smstop */
                     "msr fpsr, %0\n"
                     "ldp d8, d9, [%1]\nldp d10, d11, [%1, #16]\n"
                     "ldp d12, d13, [%1, #32]\nldp d14, d15, [%1, #48]"
                     : : "r"(saved->status), "r"(saved->vectors) : "memory");
}

/* Arguments are the numbers of tiles and of vector registers. p0 is all true. */
#define SME_ZERO() SME(0xc00800ff)

/* tile += a x b, as an outer product of F32, of pairs of F16, or of four signed bytes */
#define SME_FMOPA(tile, a, b) SME(0x80800000 | (b << 16) | (a << 5) | tile)
#define SME_FMOPA_PAIRS(tile, a, b) SME(0x81a00000 | (b << 16) | (a << 5) | tile)
#define SME_SMOPA(tile, a, b) SME(0xa0800000 | (b << 16) | (a << 5) | tile)

#define SME_READ_ROW(z, tile, row) SME_WITH(x12, row, 0xc0820000 | (tile << 7) | z)
#define SME_WRITE_ROW(tile, row, z) SME_WITH(x12, row, 0xc0800000 | (z << 5) | (tile << 2))
#define SME_READ_COLUMN(z, tile, column) SME_WITH(x12, column, 0xc0828000 | (tile << 7) | z)

/* These take four registers from z on. A group is four vectors of ZA. */
#define SME_PREPARE_LOAD_FOUR() SME(0x25207810) /* ptrue pn8.b */
#define SME_LOAD_FOUR(z, address) SME_WITH(x9, address, 0xa040c000 | (9 << 5) | z)
#define SME_READ_FOUR_ROWS(z, tile, row) SME_WITH(x12, row, 0xc0860400 | (tile << 5) | z)
#define SME_READ_FOUR_COLUMNS(z, tile, column) SME_WITH(x12, column, 0xc0868400 | (tile << 5) | z)
#define SME_WRITE_FOUR_ROWS(tile, row, z) SME_WITH(x12, row, 0xc0840400 | (z << 5) | tile)
#define SME_WRITE_GROUP(group, z) SME_WITH(x8, group, 0xc0040c00 | (z << 5))
#define SME_READ_GROUP(z, group) SME_WITH(x8, group, 0xc0060c00 | z)
#define SME_FMLA_GROUP(group, z, factor) SME_WITH(x8, group, 0xc1301800 | (factor << 16) | (z << 5))
#define SME_FMAX_FOUR(z, bound) SME(0xc1a0a900 | (bound << 16) | z)
#define SME_FMIN_FOUR(z, bound) SME(0xc1a0a901 | (bound << 16) | z)
/* clang-format on */
