/* A work-group takes a row. centred_sums.h has the arithmetic, and what is packed. */
#include "group.cl"

GROUP_KERNEL void centred_sums(IMAGE(sums), IMAGE(a), BUFFER(zero_point), BUFFER(packed),
                               IMAGE(dst))
{
    OPEN_IMAGE(sums);
    OPEN_IMAGE(a);
    OPEN_BUFFER(const T, zero_point);
    OPEN_BUFFER(const uint, packed);
    OPEN_IMAGE(dst);
    local int parts[GROUP_SIZE];
    int row = get_group_id(1), part = 0;
    for (int k = get_local_id(0); k < a.width; k += GROUP_SIZE)
        part += ROW(T, a, row)[k];
    uint row_sum = group_sum_int(parts, part), own = (int)*zero_point;
    global uint *result = ROW(uint, dst, row);
    for (int n = get_local_id(0); n < dst.width; n += GROUP_SIZE)
        result[n] = ROW(uint, sums, row)[n] - packed[n] * own - packed[dst.width + n] * row_sum;
}
