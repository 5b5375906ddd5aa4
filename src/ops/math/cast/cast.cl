/* The usual pairs of types. `ints` is saturate, round, the left shift and the right shift. */
#include "elementwise.cl"

#if IS_FLOAT(DST_TYPE)
ELEMENTWISE(cast, x)
#elif IS_FLOAT(X_TYPE)
ELEMENTWISE(cast, fmin(fmax(ints.s1 ? rint(x) : x, 0), UCHAR_MAX)) /* to U8; fmax() makes NaN 0 */
#else
ELEMENTWISE(cast, narrowed(convert_int4(x) << ints.s2 >> ints.s3, ints.s0))
#endif
