#include "ops/vision/non_linear/non_linear.h"
#include "simd/simd.h"

/* Several vectors at a time share the walk over the mask. */
enum { VECTORS = AC_MAX_VECTOR_BYTES / U8_LANES };

static int find_taps(const uint8_t **taps, const ac_stencil_rows *rows)
{
    const ac_filter_mask *mask = rows->params;
    for (int i = 0; i < mask->count; i++)
        taps[i] =
            (const uint8_t *)rows->src[mask->places[i].y] + mask->places[i].x * rows->channels;
    return mask->count;
}

SIMD_INLINE void store_block(const ac_stencil_rows *rows, size_t x, const vu8 *block)
{
    EACH (i, VECTORS)
        u8_store((uint8_t *)rows->dst[0] + x + i * U8_LANES, block[i]);
}

SIMD_INLINE void extreme(const ac_stencil_rows *rows, vu8 (*choose)(vu8, vu8), uint8_t neutral)
{
    const uint8_t *taps[AC_MAX_FILTER_TAPS];
    int count = find_taps(taps, rows);
    AC_EACH_VECTOR (x, rows->count, AC_MAX_VECTOR_BYTES) {
        vu8 best[VECTORS];
        EACH (i, VECTORS)
            best[i] = u8_splat(neutral);
        for (int tap = 0; tap < count; tap++) {
            EACH (i, VECTORS)
                best[i] = choose(best[i], u8_load(taps[tap] + x + i * U8_LANES));
        }
        store_block(rows, x, best);
    }
}

static void minimum(const ac_stencil_rows *restrict rows)
{
    extreme(rows, u8_min, UINT8_MAX);
}

static void maximum(const ac_stencil_rows *restrict rows)
{
    extreme(rows, u8_max, 0);
}

/* The median is the largest value that half of the pixels reach. It is found a bit at a time. */
static void median(const ac_stencil_rows *restrict rows)
{
    const uint8_t *taps[AC_MAX_FILTER_TAPS];
    int count = find_taps(taps, rows);
    uint8_t half = (uint8_t)(count - count / 2);
    AC_EACH_VECTOR (x, rows->count, AC_MAX_VECTOR_BYTES) {
        vu8 found[VECTORS] = {0};
        for (uint8_t bit = 128; bit; bit >>= 1) {
            vu8 reaching[VECTORS] = {0};
            for (int tap = 0; tap < count; tap++) {
                EACH (i, VECTORS)
                    reaching[i] -= (vu8)(u8_load(taps[tap] + x + i * U8_LANES) >= (found[i] | bit));
            }
            EACH (i, VECTORS)
                found[i] |= (vu8)(reaching[i] >= half) & bit;
        }
        store_block(rows, x, found);
    }
}

const ac_non_linear_kernels AC_SIMD(ac_non_linear_table) = {{median, minimum, maximum}};
