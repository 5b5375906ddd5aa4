/* A work-item copies `width` values of `size` bytes: one, or 16 bytes of a dense row. */
kernel void strided_copy(GRID, LOOP(loop), BUFFER(dst), BUFFER(src), int size, int width)
{
    GUARD_GRID();
    OPEN_BUFFER(uchar, dst);
    OPEN_BUFFER(uchar, src);
    int x = get_global_id(0) * width, count = min(width, loop.shape[0] - x);
    int4 offsets = loop_offsets(&loop, x, get_global_id(1));
    dst += offsets.s0;
    src += offsets.s1;

    if (count * size == 16) {
        if (((size_t)dst | (size_t)src) % 4 == 0)
            STORE_N(uint, 4, LOAD_N(uint, 4, src), dst);
        else
            vstore16(vload16(0, src), 0, dst);
        return;
    }
    for (int i = 0; i < count; i++, dst += size, src += size) {
        if (size == 1)
            *dst = *src;
        else if (size == 2)
            STORE(ushort, LOAD(ushort, src), dst);
        else if (size == 4)
            STORE(uint, LOAD(uint, src), dst);
        else
            STORE_N(uint, 2, LOAD_N(uint, 2, src), dst);
    }
}

#define DEFINE_CONVERSION(name, to, from)                                                          \
    kernel void name(GRID, LOOP(loop), BUFFER(dst), BUFFER(src))                                   \
    {                                                                                              \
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
