/* Softmax along the middle axis of a dense [outer, length, inner]. */
#include "group.cl"

#define SOFTMAX BUFFER(src), BUFFER(dst), int length, int inner, float beta, CONSTANT(LOGARITHM)

/* A work-item's share of one line: the values from `first` up to `end`, `step` apart. */
typedef struct {
    const global T *src;
    global T *dst;
    uint first, end, step;
} share;

INLINE float largest_of(share own)
{
    float largest = -INFINITY;
    for (uint i = own.first; i < own.end; i += own.step)
        largest = fmax(largest, LOAD(T, own.src + i));
    return largest;
}

INLINE float sum_of(share own, float largest, float beta)
{
    float sum = 0;
    for (uint i = own.first; i < own.end; i += own.step)
        sum += exp((LOAD(T, own.src + i) - largest) * beta);
    return sum;
}

INLINE void store_results(share own, float largest, float sum, float beta, int logarithm)
{
    float factor = logarithm ? log(sum) : 1 / sum;
    for (uint i = own.first; i < own.end; i += own.step) {
        float exponent = (LOAD(T, own.src + i) - largest) * beta;
        STORE(T, logarithm ? exponent - factor : exp(exponent) * factor, own.dst + i);
    }
}

kernel void softmax(GRID, SOFTMAX)
{
    GUARD_WANTED(softmax);
    GUARD_GRID();
    OPEN_BUFFER(const T, src);
    OPEN_BUFFER(T, dst);
    uint start = get_global_id(1) * length * inner + get_global_id(0);
    share own = {src, dst, start, start + length * inner, inner};
    float largest = largest_of(own);
    store_results(own, largest, sum_of(own, largest, beta), beta, LOGARITHM);
}

GROUP_KERNEL void softmax_in_groups(SOFTMAX)
{
    GUARD_WANTED(softmax_in_groups);
    OPEN_BUFFER(const T, src);
    OPEN_BUFFER(T, dst);
    local float parts[GROUP_SIZE];
    uint start = get_group_id(1) * length * inner + get_group_id(0);
    share own = {src, dst, start + get_local_id(0) * inner, start + length * inner,
                 GROUP_SIZE * inner};
    float largest = group_max(parts, largest_of(own));
    float sum = group_sum(parts, sum_of(own, largest, beta));
    store_results(own, largest, sum, beta, LOGARITHM);
}
