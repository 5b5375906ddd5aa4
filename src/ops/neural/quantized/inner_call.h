/* Lets an implementation hand a part of its work to a quantised product, on its own target. */
#pragma once

#include "ops/rules.h"

enum { AC_INNER_STATE_BYTES = 1024 };

/* A part of the outer implementation's state. */
typedef struct ac_inner_call {
    const ac_implementation *implementation;
    size_t packed_offset, packed_bytes, scratch_offset, scratch_bytes;
    _Alignas(16) char state[AC_INNER_STATE_BYTES];
} ac_inner_call;

/* `request` has only an operator, its parameters and its operands. They are valid, and dense unless
 * they are packed. This takes the first implementation that accepts, and reserves its memory. */
const char *ac_inner_plan(ac_call *outer, ac_inner_call *inner, ac_call request);
void ac_inner_pack(const ac_call *outer, const ac_inner_call *inner, ac_call request);
ac_status ac_inner_run(const ac_call *outer, const ac_inner_call *inner, ac_call request);

/* While packing, an address may be both on the host and on a device. */
static inline ac_address ac_address_plus(ac_address address, size_t bytes)
{
    if (address.data)
        address.data = ac_advance(address.data, (ptrdiff_t)bytes);
    address.offset += bytes;
    return address;
}
