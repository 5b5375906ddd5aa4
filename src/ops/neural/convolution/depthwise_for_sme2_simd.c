/* One instruction adds a tap to 16 channels of four pixels, in a group of ZA's vectors. It takes
 * any four registers in a row, so neighbouring taps share their loads.
 *
 *     z0-z3   the bias       z13, z14  the bounds              z28-z31  the results
 *     z4-z12  the weights    z16-z24   a row of the input */
#include "ops/neural/convolution/depthwise_sme2.h"
#include "simd/sme2.h"

enum { PIXELS = 4 };

/* p1 has the channels. Away from the edges, a load needs no check. */
#define LOAD(z, index)                                                                             \
    if (is_inside || (size_t)(column + (index)) < (size_t)width)                                   \
        SVE("ld1w z" #z ".s, p1/z, [%0, %1, lsl #2]", "r"(row), "r"((index) * step));              \
    else                                                                                           \
        SVE("dup z" #z ".s, #0", "i"(0))

/* With a stride of 2, the even columns come first. */
SME_INLINE void load_row(uintptr_t row, ptrdiff_t step, ptrdiff_t column, ptrdiff_t width,
                         ptrdiff_t stride, bool is_inside)
{
    LOAD(16, 0);
    LOAD(17, stride);
    LOAD(18, 2 * stride);
    LOAD(19, 3 * stride);
    LOAD(20, 4 * stride);
    LOAD(21, stride == 1 ? 5 : 1);
    if (stride == 1)
        return;
    LOAD(22, 3);
    LOAD(23, 5);
    LOAD(24, 7);
}

#define ADD_ROW(y, left, middle, right)                                                            \
    if (rows > (y)) {                                                                              \
        load_row(corner + (y) * row_bytes, step, column, width, stride, is_inside);                \
        SME_FMLA_GROUP(group, 16, left);                                                           \
        if (stride == 1) {                                                                         \
            SME_FMLA_GROUP(group, 17, middle);                                                     \
            SME_FMLA_GROUP(group, 18, right);                                                      \
        } else {                                                                                   \
            SME_FMLA_GROUP(group, 21, middle);                                                     \
            SME_FMLA_GROUP(group, 17, right);                                                      \
        }                                                                                          \
    }

#define LOAD_WEIGHTS(y, left, middle, right)                                                       \
    if (rows > (y))                                                                                \
    SVE("ld1w z" #left ".s, p1/z, [%0]\nld1w z" #middle ".s, p1/z, [%0, %1, lsl #2]\n"             \
        "ld1w z" #right ".s, p1/z, [%0, %2, lsl #2]",                                              \
        "r"(work->weights + c + work->weight_step * 3 * (y)), "r"(work->weight_step),              \
        "r"(2 * work->weight_step))

#define ADD_RESIDUAL(z, i)                                                                         \
    if (left > (i))                                                                                \
    SVE("ld1w z16.s, p1/z, [%0]\nfadd z" #z ".s, z" #z ".s, z16.s",                                \
        "r"(work->residual + c + (x + (i)) * work->residual_step))

#define STORE(z, i)                                                                                \
    if (left > (i))                                                                                \
    SVE("st1w z" #z ".s, p1, [%0, %1, lsl #2]", "r"(dst), "r"((i) * dst_step))

SME_INLINE void add_rows(uintptr_t corner, size_t row_bytes, size_t rows, ptrdiff_t step,
                         ptrdiff_t column, ptrdiff_t width, size_t group, ptrdiff_t stride,
                         bool is_inside)
{
    ADD_ROW(0, 4, 5, 6);
    ADD_ROW(1, 7, 8, 9);
    ADD_ROW(2, 10, 11, 12);
}

SME_INLINE void convolve_channels(const ac_sme2_depthwise *work, size_t c, ptrdiff_t stride)
{
    const size_t rows = work->rows, pixels = work->pixels,
                 row_bytes = work->src_row_step * sizeof(float);
    const ptrdiff_t step = work->src_step, dst_step = work->dst_step, width = work->width;
    const bool has_residual = work->residual;
    SVE("whilelo p1.s, %0, %1", "r"(c), "r"(work->channels));
    SVE("ld1w z0.s, p1/z, [%0]\nmov z1.d, z0.d\nmov z2.d, z0.d\nmov z3.d, z0.d",
        "r"(work->bias + c));
    LOAD_WEIGHTS(0, 4, 5, 6);
    LOAD_WEIGHTS(1, 7, 8, 9);
    LOAD_WEIGHTS(2, 10, 11, 12);
    const uintptr_t src = (uintptr_t)work->src + c * sizeof(float);
    float *const first = work->dst + c;
    ptrdiff_t column = work->origin;
    for (size_t x = 0; x < pixels; x += PIXELS, column += PIXELS * stride) {
        const size_t left = pixels - x, group = x; /* tiles take turns, and so can overlap */
        const uintptr_t corner = src + column * step * sizeof(float);
        float *dst = first + x * dst_step;
        SME_WRITE_GROUP(group, 0);
        if (column >= 0 && column + (PIXELS - 1) * stride + 3 <= width)
            add_rows(corner, row_bytes, rows, step, column, width, group, stride, true);
        else
            add_rows(corner, row_bytes, rows, step, column, width, group, stride, false);
        SME_READ_GROUP(28, group);
        if (has_residual) {
            ADD_RESIDUAL(28, 0);
            ADD_RESIDUAL(29, 1);
            ADD_RESIDUAL(30, 2);
            ADD_RESIDUAL(31, 3);
        }
        SME_FMAX_FOUR(28, 13);
        SME_FMIN_FOUR(28, 14);
        STORE(28, 0);
        STORE(29, 1);
        STORE(30, 2);
        STORE(31, 3);
    }
}

SME_FUNCTION void ac_sme2_depthwise_row(const ac_sme2_depthwise *work)
{
    sme_saved saved;
    sme_start(&saved);
    SVE("ld1rw z13.s, p0/z, [%0]\nld1rw z14.s, p0/z, [%1]", "r"(work->low), "r"(work->high));
    for (size_t c = 0; c < work->channels; c += SME_LANES) {
        if (work->stride == 1)
            convolve_channels(work, c, 1);
        else
            convolve_channels(work, c, 2);
    }
    sme_stop(&saved);
}
