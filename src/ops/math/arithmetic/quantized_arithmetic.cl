#include "combination.cl"
#include "elementwise.cl"

ELEMENTWISE(combine, combine_floats(ints.s3, convert_int4(x), convert_int4(y), floats, ints))
ELEMENTWISE(fixed_sum, add_fixed(convert_int4(x), convert_int4(y), floats, ints))
