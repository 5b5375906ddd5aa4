/* Reductions and scans over the work-items of a GROUP_KERNEL. Every item must make the call, and
 * every item gets the result. `shared` is a local array of GROUP_SIZE, free again afterwards. */

/* From here on a function may hold a barrier, and a Mesa driver that keeps calls crashes on that.
 */
#undef INLINE
#define INLINE ALWAYS_INLINE

#define DEFINE_GROUP_REDUCTION(name, type, combine)                                                \
    INLINE type name(local type *shared, type value)                                               \
    {                                                                                              \
        int item = get_local_id(0);                                                                \
        shared[item] = value;                                                                      \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (item < 8) {                                                                            \
            for (int i = item + 8; i < GROUP_SIZE; i += 8)                                         \
                value = combine(value, shared[i]);                                                 \
            shared[item] = value;                                                                  \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        value = shared[0];                                                                         \
        for (int i = 1; i < 8; i++)                                                                \
            value = combine(value, shared[i]);                                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return value;                                                                              \
    }

#define PLUS(a, b) ((a) + (b))

DEFINE_GROUP_REDUCTION(group_sum, float, PLUS)
DEFINE_GROUP_REDUCTION(group_max, float, fmax)
DEFINE_GROUP_REDUCTION(group_sum_int, int, PLUS)

/* The sum of the values of the items before this one. `total` gets the sum of them all. */
INLINE int group_scan(local int *shared, int value, int *total)
{
    int item = get_local_id(0), first = item & ~7;
    shared[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    int before = 0;
    for (int i = first; i < item; i++)
        before += shared[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == first + 7)
        shared[item / 8] = before + value;
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = 0;
    for (int i = 0; i < GROUP_SIZE / 8; i++) {
        before += i < item / 8 ? shared[i] : 0;
        *total += shared[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return before;
}
