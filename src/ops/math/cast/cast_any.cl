/* `ints` is as in cast.cl. */
#include "any_type.cl"

/* Drivers differ on the saturating conversions of 64 bits, so this does without them. */
INLINE long to_integer(float x, int type)
{
    if (type == TYPE_BOOL)
        return x != 0;
    if (x < 0)
        return saturated(x > -0x1p63f ? (long)x : LONG_MIN, false, type);
    return saturated(x < 0x1p64f ? (ulong)x : isnan(x) ? 0 : ULONG_MAX, true, type);
}

EACH_VALUE(cast)
{
    int from = at->x_type, to = at->dst_type;
    if (is_float(to)) {
        store_float(at->dst, to, load_as_float(at->x, from));
    } else if (is_float(from)) {
        float x = load_float(at->x, from);
        store_integer(at->dst, to, to_integer(at->ints.s1 && to != TYPE_BOOL ? rint(x) : x, to));
    } else {
        long x = (ulong)load_integer(at->x, from) << at->ints.s2;
        x = from == TYPE_U64 ? (long)((ulong)x >> at->ints.s3) : x >> at->ints.s3;
        store_integer(at->dst, to,
                      at->ints.s0 && to != TYPE_BOOL ? saturated(x, from == TYPE_U64, to) : x);
    }
}
