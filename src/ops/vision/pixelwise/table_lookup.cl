/* Four values to a work-item. `zero` is the entry for the value 0. */
#define LOOK_UP(name, type, zero)                                                                  \
    kernel void name(GRID, LOOP(loop), BUFFER(dst), BUFFER(src), BUFFER(table), int entries,       \
                     int stride)                                                                   \
    {                                                                                              \
        GUARD_WANTED(name);                                                                        \
        GUARD_GRID();                                                                              \
        OPEN_BUFFER(uchar, table);                                                                 \
        int first = get_global_id(0) * 4, count = loop.shape[0] - first;                           \
        int4 at = loop_offsets(&loop, first, get_global_id(1)), steps = loop.strides[0];           \
        type##4 values;                                                                            \
        GATHER(type, 4, values, src_buffer + (src_offset + at.s1), steps.s1, count);               \
        uint4 places =                                                                             \
            as_uint4(clamp(convert_int4(values) + (zero), (int4)0, (int4)(entries - 1)) * stride); \
        values = (type##4)(LOAD(type, table + places.x), LOAD(type, table + places.y),             \
                           LOAD(type, table + places.z), LOAD(type, table + places.w));            \
        SCATTER(type, 4, values, dst_buffer + (dst_offset + at.s0), steps.s0, count);              \
    }

LOOK_UP(look_up_u8, uchar, 0)
LOOK_UP(look_up_s16, short, entries / 2)
