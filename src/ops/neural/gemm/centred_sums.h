/* Takes the zero points off the sums of a product of plain bytes, where that of `a` is known only
 * in a run. With K for the depth, za for a's one zero point and zb for those of b's columns,
 *
 *     dst[m,n] = sums[m,n] - za x (the sum of column n of b - zb[n]) - zb[n] x (the sum of row m of
 * a)
 *
 * which is the sum of (a - za)(b - zb), and wraps around. `a` is [...,K] and `b` is [K,N], both U8
 * or S8. Each zero point has the type of its factor, and `b` has none, one or N.
 *
 * The columns are summed while packing, so recording this function reads no weight. */
#pragma once

#include "backends/cpu/cpu.h"
#include "ops/rules.h"

enum {
    AC_CENTRED_SUMS,
    AC_CENTRED_A,
    AC_CENTRED_B,
    AC_CENTRED_A_ZERO_POINT,
    AC_CENTRED_B_ZERO_POINTS,
};

extern const ac_operator ac_op_centred_sums;

/* Packed memory has the N centred sums of b's columns, and then their N zero points, in 32 bits. */
const char *ac_centred_sums_plan(ac_call *call);
void ac_centred_sums_pack(const ac_call *call);

#define AC_CENTRED_SUMS_IMPLEMENTATION                                                             \
    .name = "rows", .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},                             \
    .packed_inputs = 1 << AC_CENTRED_B | 1 << AC_CENTRED_B_ZERO_POINTS,                            \
    .packs_only_weights = true, .plan = ac_centred_sums_plan, .pack = ac_centred_sums_pack

typedef struct ac_centred_row {
    uint32_t *dst;
    const uint32_t *sums, *packed;
    const uint8_t *a;
    size_t depth, columns;
    uint8_t sign; /* 0x80 if a is signed, and else 0 */
    uint32_t zero_point;
} ac_centred_row;

typedef void ac_centring_kernel(const ac_centred_row *row);
AC_DECLARE_KERNEL(ac_centring_kernel, ac_centre_row);

extern const ac_implementation ac_centred_sums_cpu, ac_centred_sums_cl;
