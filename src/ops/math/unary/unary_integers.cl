#include "any_type.cl"

enum { ABS, NEG, SIGN }; /* ac_unary_kind, in ints.s0 */

EACH_VALUE(integers)
{
    ulong x = load_integer(at->x, at->x_type);
    bool is_negative = at->x_type != TYPE_U64 && (long)x < 0;
    if (at->ints.s0 == SIGN)
        store_integer(at->dst, at->dst_type, is_negative ? -1 : x != 0);
    else
        store_integer(at->dst, at->dst_type, at->ints.s0 == NEG || is_negative ? -x : x);
}
