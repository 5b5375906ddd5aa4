/* Square tiles of 16-byte rows. Wider vectors gain little here: x86 shuffles within 16 bytes, and
 * transposing is bound by memory. `size`, the bytes in a value, is a constant 1, 2 or 4. */
#pragma once

#include "simd/simd.h"

enum { TILE_BYTES = 16 };

typedef uint8_t tile_row __attribute__((vector_size(TILE_BYTES)));

/* tile_zip() takes values of a and b in turn, from their first (0) or their second (1) halves. */
/* clang-format off */
#if defined(AC_SIMD_NEON)
SIMD_INLINE tile_row tile_load(const void *memory) { return simd_load(memory); }
SIMD_INLINE void tile_store(void *memory, tile_row row) { simd_store(memory, row); }

SIMD_INLINE tile_row tile_zip(tile_row a, tile_row b, int half, int size)
{
    return size == 1   ? (tile_row)NEON_BINARY(vzipq_u8, uint8x16_t, a, b).val[half]
           : size == 2 ? (tile_row)NEON_BINARY(vzipq_u16, uint16x8_t, a, b).val[half]
                       : (tile_row)NEON_BINARY(vzipq_u32, uint32x4_t, a, b).val[half];
}
#else
SIMD_INLINE tile_row tile_load(const void *memory) { tile_row row; memcpy(&row, memory, sizeof row); return row; }
SIMD_INLINE void tile_store(void *memory, tile_row row) { memcpy(memory, &row, sizeof row); }

#if defined(AC_SIMD_AVX512) || defined(AC_SIMD_AVX2)
#define X86_ZIP(bits) (tile_row)(half ? _mm_unpackhi_epi##bits((__m128i)a, (__m128i)b) : _mm_unpacklo_epi##bits((__m128i)a, (__m128i)b))
SIMD_INLINE tile_row tile_zip(tile_row a, tile_row b, int half, int size) { return size == 1 ? X86_ZIP(8) : size == 2 ? X86_ZIP(16) : X86_ZIP(32); }
#else
SIMD_INLINE tile_row tile_zip(tile_row a, tile_row b, int half, int size) { SIMD_EACH_LANE(tile_row, (i / size % 2 ? b : a)[half * 8 + i / size / 2 * size + i % size]); }
#endif
#endif
/* clang-format on */

/* Each round of zips rotates the bits of a value's index by one, until row and column have changed
 * places. There are TILE_BYTES / size rows. */
SIMD_INLINE void tile_transpose(tile_row *rows, int size)
{
    const int count = TILE_BYTES / size, rounds = size == 1 ? 4 : size == 2 ? 3 : 2;
    EACH (round, rounds) {
        tile_row zipped[TILE_BYTES];
        EACH (i, count)
            zipped[i] = tile_zip(rows[i / 2], rows[i / 2 + count / 2], i % 2, size);
        EACH (i, count)
            rows[i] = zipped[i];
    }
}
