/* A product's sums are the four tiles of ZA, one above the other: 64 rows of 16 columns. */
#include "backends/cpu/product/sme2.h"
#include "simd/sme2.h"

typedef enum kind { FLOATS, HALVES, BYTES } kind;

enum { UNIT_STEP = AC_SME2_ROWS * AC_SME2_UNIT_BYTES }; /* of the transposed rows */

SME_INLINE size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

SME_INLINE size_t units_in(size_t bytes)
{
    return (bytes + AC_SME2_UNIT_BYTES - 1) / AC_SME2_UNIT_BYTES;
}

/* Up to 16 rows from `first` on, and up to 16 units of them from byte `done` of a segment on. */
SME_INLINE uint8_t *transpose_square(uint8_t *out, const ac_sme2_rows *a, size_t first,
                                     size_t segment, size_t done)
{
    const size_t rows = least(a->rows - first, SME_LANES), stride = a->stride;
    const void *const *pointers = a->pointers;
    SVE("whilelo p1.b, %0, %1", "r"(done), "r"(a->segment_bytes));
    for (size_t r = 0, index = segment * a->rows + first; pointers && r < rows; r++) {
        SVE("ld1b z0.b, p1/z, [%0, %1]", "r"(pointers[index + r]), "r"(done));
        SME_WRITE_ROW(0, r, 0);
    }
    const uint8_t *row = a->first;
    size_t r = 0, offset = first * stride + done;
    for (; !pointers && r < rows - rows % 4; r += 4, offset += 4 * stride) {
        SVE("ld1b z0.b, p1/z, [%0, %4]\nld1b z1.b, p1/z, [%1, %4]\n"
            "ld1b z2.b, p1/z, [%2, %4]\nld1b z3.b, p1/z, [%3, %4]",
            "r"(row), "r"(row + stride), "r"(row + 2 * stride), "r"(row + 3 * stride), "r"(offset));
        SME_WRITE_FOUR_ROWS(0, r, 0);
    }
    for (; !pointers && r < rows; r++, offset += stride) {
        SVE("ld1b z0.b, p1/z, [%0, %1]", "r"(row), "r"(offset));
        SME_WRITE_ROW(0, r, 0);
    }
    const size_t units = least(units_in(a->segment_bytes - done), SME_LANES);
    size_t unit = 0;
    for (; unit < units - units % 4; unit += 4, out += 4 * UNIT_STEP) {
        SME_READ_FOUR_COLUMNS(0, 0, unit);
        SVE("st1w z0.s, p0, [%0]\nst1w z1.s, p0, [%0, #4, mul vl]\n"
            "st1w z2.s, p0, [%1]\nst1w z3.s, p0, [%1, #4, mul vl]",
            "r"(out), "r"(out + 2 * UNIT_STEP));
    }
    for (; unit < units; unit++, out += UNIT_STEP) {
        SME_READ_COLUMN(0, 0, unit);
        SVE("st1w z0.s, p0, [%0]", "r"(out));
    }
    return out;
}

SME_FUNCTION void ac_sme2_transpose(void *transposed, const ac_sme2_rows *a)
{
    const size_t group_bytes = a->segments * units_in(a->segment_bytes) * UNIT_STEP;
    sme_saved saved;
    sme_start(&saved);
    for (size_t first = 0; first < a->rows; first += SME_LANES) {
        uint8_t *out = (uint8_t *)transposed + first / AC_SME2_ROWS * group_bytes +
                       first % AC_SME2_ROWS * AC_SME2_UNIT_BYTES;
        for (size_t segment = 0; segment < a->segments; segment++)
            for (size_t done = 0; done < a->segment_bytes; done += SME_BYTES)
                out = transpose_square(out, a, first, segment, done);
    }
    sme_stop(&saved);
}

/* p1 has the columns as lanes of 32 bits, and p2 as lanes of 16. The registers are:
 *
 *     z0-z3  a unit of A    z8   the bias    z10, z11  the bounds
 *     z4     a unit of B    z9   the scale   z12-z14   to requantise */
SME_INLINE void load_constants(const ac_sme2_product *product, kind type)
{
    SME_PREPARE_LOAD_FOUR();
    SVE("whilelo p1.s, xzr, %0\nwhilelo p2.h, xzr, %0", "r"(product->columns));
    if (type == HALVES)
        SVE("ld1h z8.s, p1/z, [%0]\nfcvt z8.s, p0/m, z8.h", "r"(product->bias));
    else
        SVE("ld1w z8.s, p1/z, [%0]", "r"(product->bias));
    if (type != BYTES) {
        SVE("ld1rw z9.s, p0/z, [%0]", "r"(product->scale));
        SVE("ld1rw z10.s, p0/z, [%0]\nld1rw z11.s, p0/z, [%1]", "r"(product->low),
            "r"(product->high));
    } else if (product->shifts) {
        SVE("dup z10.s, %w0\ndup z11.s, %w1", "r"(product->lowest), "r"(product->highest));
        SVE("ld1w z12.s, p1/z, [%0]\nld1w z13.s, p1/z, [%1]", "r"(product->shifts),
            "r"(product->fractions));
        SVE("dup z14.s, %w0", "r"(product->zero_point));
    }
}

#define ADD_TO_TILE(tile)                                                                          \
    if (type == FLOATS)                                                                            \
        SME_FMOPA(tile, tile, 4);                                                                  \
    else if (type == HALVES)                                                                       \
        SME_FMOPA_PAIRS(tile, tile, 4);                                                            \
    else                                                                                           \
        SME_SMOPA(tile, tile, 4)

/* B's unit is in z4. Up to 16 rows take one tile. */
SME_INLINE void add_unit(const uint8_t *a, kind type, bool is_tall)
{
    if (is_tall)
        SME_LOAD_FOUR(0, a);
    else
        SVE("ld1w z0.s, p0/z, [%0]", "r"(a));
    ADD_TO_TILE(0);
    if (!is_tall)
        return;
    ADD_TO_TILE(1);
    ADD_TO_TILE(2);
    ADD_TO_TILE(3);
}

/* Returns where the next group of rows starts. */
SME_INLINE const uint8_t *add_depth(const ac_sme2_product *product, const uint8_t *a, kind type,
                                    bool is_tall)
{
    const size_t length = product->length, stride = product->b_stride;
    const size_t units = length / (type == FLOATS ? 1 : type == HALVES ? 2 : 4);
    const uint8_t *b = product->b;
    SME_ZERO();
    for (size_t segment = 0; segment < product->segments; segment++) {
#pragma GCC unroll 2
        for (const uint8_t *end = a + units * UNIT_STEP; a < end; a += UNIT_STEP) {
            if (type == HALVES)
                SVE("ld1h z4.h, p2/z, [%0]\nld1h z5.h, p2/z, [%1]\nzip1 z4.h, z4.h, z5.h", "r"(b),
                    "r"(b + stride));
            else
                SVE("ld1w z4.s, p1/z, [%0]", "r"(b));
            b += type == HALVES ? 2 * stride : stride;
            add_unit(a, type, is_tall);
        }
        if (type == HALVES && length % 2) {
            SVE("ld1h z4.s, p1/z, [%0]", "r"(b));
            add_unit(a, type, is_tall);
            a += UNIT_STEP, b += stride;
        }
    }
    return a;
}

/* The sums are in z0. `has_extra` is an addend for floats, and row terms for bytes. */
SME_INLINE void store_row(uint8_t *dst, const uint8_t *extra, kind type, bool has_extra,
                          bool requantizes)
{
    if (type == BYTES) {
        SVE("add z0.s, z0.s, z8.s", "i"(0));
        if (has_extra)
            SVE("ld1rw z1.s, p0/z, [%0]\nadd z0.s, z0.s, z1.s", "r"(extra));
        if (requantizes)
            SVE("sqshl z0.s, p0/m, z0.s, z12.s\nsqdmulh z0.s, z0.s, z13.s\n"
                "srshr z0.s, p0/m, z0.s, #22\nadd z0.s, z0.s, z14.s\n"
                "smax z0.s, p0/m, z0.s, z10.s\nsmin z0.s, p0/m, z0.s, z11.s\n"
                "st1b z0.s, p1, [%0]",
                "r"(dst));
        else
            SVE("st1w z0.s, p1, [%0]", "r"(dst));
        return;
    }
    if (type == HALVES)
        SVE("fmad z0.s, p0/m, z9.s, z8.s", "i"(0));
    else
        SVE("fadd z0.s, z0.s, z8.s", "i"(0));
    if (has_extra && type == HALVES)
        SVE("ld1h z1.s, p1/z, [%0]\nfcvt z1.s, p0/m, z1.h\nfadd z0.s, z0.s, z1.s", "r"(extra));
    else if (has_extra)
        SVE("ld1w z1.s, p1/z, [%0]\nfadd z0.s, z0.s, z1.s", "r"(extra));
    SVE("fmax z0.s, p0/m, z0.s, z10.s\nfmin z0.s, p0/m, z0.s, z11.s", "i"(0));
    if (type == HALVES)
        SVE("fcvt z0.h, p0/m, z0.s\nst1h z0.s, p1, [%0]", "r"(dst));
    else
        SVE("st1w z0.s, p1, [%0]", "r"(dst));
}

/* Four rows of F32 without an addend, in z0 to z3. */
SME_INLINE void store_four_rows(uint8_t *dst, size_t stride)
{
    SVE("fadd z0.s, z0.s, z8.s\nfadd z1.s, z1.s, z8.s\nfadd z2.s, z2.s, z8.s\nfadd z3.s, z3.s, "
        "z8.s",
        "i"(0));
    SME_FMAX_FOUR(0, 10);
    SME_FMIN_FOUR(0, 11);
    const size_t step = stride / sizeof(float);
    SVE("st1w z0.s, p1, [%0]\nst1w z1.s, p1, [%0, %1, lsl #2]\n"
        "st1w z2.s, p1, [%0, %2, lsl #2]\nst1w z3.s, p1, [%0, %3, lsl #2]",
        "r"(dst), "r"(step), "r"(2 * step), "r"(3 * step));
}

#define STORE_TILE(tile)                                                                           \
    end = least(left, SME_LANES), left -= end;                                                     \
    for (r = 0; type == FLOATS && !has_extra && r < end - end % 4;                                 \
         r += 4, dst += 4 * dst_stride) {                                                          \
        SME_READ_FOUR_ROWS(0, tile, r);                                                            \
        store_four_rows(dst, dst_stride);                                                          \
    }                                                                                              \
    for (; r < end; r++, dst += dst_stride, extra += extra_stride) {                               \
        SME_READ_ROW(0, tile, r);                                                                  \
        store_row(dst, extra, type, has_extra, requantizes);                                       \
    }

SME_INLINE void multiply_rows(const ac_sme2_product *product, kind type, bool has_extra,
                              bool requantizes)
{
    const size_t dst_stride = product->dst_stride;
    const size_t extra_stride = !has_extra      ? 0
                                : type == BYTES ? sizeof(int32_t)
                                                : product->addend_stride;
    const uint8_t *a = product->transposed;
    uint8_t *dst = product->dst;
    const uint8_t *extra = !has_extra      ? dst
                           : type == BYTES ? (const void *)product->row_terms
                                           : product->addend;
    for (size_t left = product->rows, r, end; left > 0;) {
        a = left > SME_LANES ? add_depth(product, a, type, true)
                             : add_depth(product, a, type, false);
        STORE_TILE(0)
        STORE_TILE(1)
        STORE_TILE(2)
        STORE_TILE(3)
    }
}

SME_INLINE void multiply(const ac_sme2_product *product, kind type, bool has_extra,
                         bool requantizes)
{
    sme_saved saved;
    sme_start(&saved);
    load_constants(product, type);
    if (has_extra)
        multiply_rows(product, type, true, requantizes);
    else
        multiply_rows(product, type, false, requantizes);
    sme_stop(&saved);
}

SME_FUNCTION void ac_sme2_multiply_f32(const ac_sme2_product *product)
{
    multiply(product, FLOATS, product->addend, false);
}

SME_FUNCTION void ac_sme2_multiply_f16(const ac_sme2_product *product)
{
    multiply(product, HALVES, product->addend, false);
}

SME_FUNCTION void ac_sme2_multiply_bytes(const ac_sme2_product *product)
{
    if (product->shifts)
        multiply(product, BYTES, product->row_terms, true);
    else
        multiply(product, BYTES, product->row_terms, false);
}
