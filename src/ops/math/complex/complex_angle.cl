#include "elementwise.cl"

/* See angle.h. */
INLINE float angle_of(float rise, float run)
{
    return rise != 0 || isnan(run) ? atan2(rise, run) : run < 0 ? M_PI_F : 0;
}

ELEMENTWISE(angle, (float4)(angle_of(x.s0, y.s0), angle_of(x.s1, y.s1), angle_of(x.s2, y.s2),
                            angle_of(x.s3, y.s3)))
