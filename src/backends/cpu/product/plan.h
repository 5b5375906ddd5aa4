/* What running a product needs of its plan. */
#pragma once

#include "backends/cpu/product/product.h"

/* At the start of a thread's scratch memory: the block whose rows it has got ready, which its next
 * range of work may well go on with. */
typedef struct ac_held_block {
    int64_t number; /* through all batches, or -1 */
    ac_product_block block;
} ac_held_block;

static inline void *ac_panel_at(const ac_call *call, const ac_product *product, int64_t b_number,
                                int64_t index)
{
    return ac_advance(call->packed.data, product->packed_offset + b_number * product->b_bytes +
                                             index * product->panel_bytes);
}

void ac_pack_panel(void *panel, const ac_product *product, const ac_product_weights *weights,
                   int64_t batch, int64_t index);
