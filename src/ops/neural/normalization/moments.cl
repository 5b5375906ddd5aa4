/* The mean of some values, and the sum of their squared distances from it. */
#include "group.cl"

#ifndef MEASURED /* the values' type */
#define MEASURED float
#endif

/* ac_spread */
enum { VARIANCE, MEAN_SQUARE, SUM_OF_SQUARES };

/* Adds to a sum in x, and keeps in y what rounding lost, so that long sums do not drift. */
INLINE float2 add_carefully(float2 sum, float value)
{
    float term = value + sum.y, next = sum.x + term;
    return (float2)(next, isfinite(next) ? term - (next - sum.x) : 0);
}

INLINE float sum_distances(const global MEASURED *src, int first, int end, int step, float centre,
                           bool squared)
{
    float2 sum = 0;
    for (uint i = first; i < end; i += step) {
        float distance = LOAD(MEASURED, src + i) - centre;
        sum = add_carefully(sum, squared ? distance * distance : distance);
    }
    return sum.x;
}

INLINE float factor_of(float squares, float count, int spread, float epsilon)
{
    if (spread == SUM_OF_SQUARES)
        return rsqrt(squares < epsilon ? epsilon : squares);
    return rsqrt(squares / count + epsilon);
}

/* The mean and the factor of a row, by a whole work-group. Summing from the first value keeps the
 * sums small, and makes a constant row's mean exact. */
INLINE float2 measure_row(local float *parts, const global MEASURED *src, int length, int spread,
                          float epsilon)
{
    int item = get_local_id(0), centred = spread == VARIANCE ? length : 0;
    float mean = centred ? LOAD(MEASURED, src) : 0;
    mean += group_sum(parts, sum_distances(src, item, centred, GROUP_SIZE, mean, false)) /
            max(length, 1);
    float squares = group_sum(parts, sum_distances(src, item, length, GROUP_SIZE, mean, true));
    return (float2)(mean, factor_of(squares, length, spread, epsilon));
}
