#include "any_type.cl"

/* ints.s0 is an integer type of the values' size. */
EACH_VALUE(choose)
{
    store_integer(at->dst, at->ints.s0, load_integer(*at->x ? at->y : at->z, at->ints.s0));
}
