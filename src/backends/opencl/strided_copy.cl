/* Sixteen bytes, in the widest accesses that their addresses allow. */
INLINE void copy_sixteen(global uchar *dst, const global uchar *src, int size)
{
    uint places = (size_t)dst | (size_t)src;
    if (places % 16 == 0) {
        STORE_ALIGNED(uint, 4, LOAD_ALIGNED(uint, 4, src), dst);
    } else if (size >= 4 || places % 4 == 0) {
        STORE_N(uint, 4, LOAD_N(uint, 4, src), dst);
    } else if (size == 2) {
        STORE_N(ushort, 8, LOAD_N(ushort, 8, src), dst);
    } else {
        STORE_N(uchar, 16, LOAD_N(uchar, 16, src), dst);
    }
}

/* A work-item copies `width` values of SIZE bytes, which in a dense row make 16 bytes. */
kernel void strided_copy(GRID, LOOP(loop), BUFFER(dst), BUFFER(src), CONSTANT(SIZE), int width)
{
    GUARD_WANTED(strided_copy);
    GUARD_GRID();
    OPEN_BUFFER(uchar, dst);
    OPEN_BUFFER(uchar, src);
    int x = get_global_id(0) * width, count = min(width, loop.shape[0] - x);
    int4 offsets = loop_offsets(&loop, x, get_global_id(1)), steps = loop.strides[0];
    if (count * SIZE == 16 && steps.s0 == SIZE && steps.s1 == SIZE) {
        copy_sixteen(dst + offsets.s0, src + offsets.s1, SIZE);
        return;
    }
    for (int i = 0; i < count; i++, offsets += steps) {
        if (SIZE == 1)
            dst[offsets.s0] = src[offsets.s1];
        else if (SIZE == 2)
            STORE(ushort, LOAD(ushort, src + offsets.s1), dst + offsets.s0);
        else if (SIZE == 4)
            STORE(uint, LOAD(uint, src + offsets.s1), dst + offsets.s0);
        else
            STORE_N(uint, 2, LOAD_N(uint, 2, src + offsets.s1), dst + offsets.s0);
    }
}

#define DEFINE_CONVERSION(name, to, from)                                                          \
    kernel void name(GRID, LOOP(loop), BUFFER(dst), BUFFER(src), CONSTANT(SIZE))                   \
    {                                                                                              \
        GUARD_WANTED(name);                                                                        \
        GUARD_GRID();                                                                              \
        OPEN_BUFFER(uchar, dst);                                                                   \
        OPEN_BUFFER(uchar, src);                                                                   \
        int x = get_global_id(0) * 4, count = loop.shape[0] - x;                                   \
        int4 offsets = loop_offsets(&loop, x, get_global_id(1)), steps = loop.strides[0];          \
        float4 values;                                                                             \
        GATHER(from, 4, values, src + offsets.s1, steps.s1, count);                                \
        SCATTER(to, 4, values, dst + offsets.s0, steps.s0, count);                                 \
    }

DEFINE_CONVERSION(widen, float, half)
DEFINE_CONVERSION(narrow, half, float)
