/* y is the first entry of a table that has one for each bit pattern of x. */
#include "elementwise.cl"

INLINE VECTOR(DST_TYPE, 4) entries_at(const global DST_TYPE *table, int4 values)
{
    int4 at = values & ((1 << 8 * SIZE_OF(X_TYPE)) - 1);
    return (VECTOR(DST_TYPE, 4))(table[at.x], table[at.y], table[at.z], table[at.w]);
}

ELEMENTWISE(look_up, entries_at((const global DST_TYPE *)(y_buffer + y_offset), convert_int4(x)))
