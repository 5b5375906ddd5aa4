/* The targets' halves of ac_look_up(). */
#pragma once

#include "ops/quantized_common/layer.h"

typedef struct ac_table_lookup {
    const void *entries;
    ac_byte_code src, dst; /* for `clamp` */
    int32_t index_mask;    /* these two are for `words` */
    int entry_shift;
} ac_table_lookup;

/* Their params are an ac_table_lookup. */
typedef struct ac_look_up_kernels {
    ac_elementwise_kernel *bytes;
    ac_elementwise_kernel *clamp; /* of bytes, in place of a table that does no more */
    ac_elementwise_kernel *words; /* from S32 to S32, whose low bits are the entry */
} ac_look_up_kernels;
AC_DECLARE_KERNEL(const ac_look_up_kernels, ac_look_ups);

/* The operands have their stored types. */
ac_status ac_look_up_cl(const ac_call *call, const ac_operand *dst, const ac_operand *src,
                        ac_address table);
