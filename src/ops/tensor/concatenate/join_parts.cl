/* Up to four parts of a concatenation in one launch. T is a value or an aligned run of them.
 * Neighbouring work-items store neighbouring Ts, each in `planes` planes of the `depth` along z. */

#define PART(name) BUFFER(name), int4 name##_strides
#define OF_PART(field)                                                                             \
    (position < starts.z   ? position < starts.y ? a_##field : b_##field                           \
     : position < starts.w ? c_##field                                                             \
                           : d_##field)

INLINE int dot_xyz(int4 a, int4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* `along` is 1 on the joined axis, where the parts begin at `starts`. A part's strides end with the
 * place of its table, which is negative if it has none. */
kernel void join_parts(GRID, PART(dst), PART(a), PART(b), PART(c), PART(d), BUFFER(tables),
                       int4 along, int4 starts, int planes, int depth)
{
    GUARD_GRID();
    int4 at = (int4)(get_global_id(0), get_global_id(1), (int)get_global_id(2) * planes, 0);
    int position = dot_xyz(at, along);
    int start = position < starts.z   ? position < starts.y ? 0 : starts.y
                : position < starts.w ? starts.z
                                      : starts.w;
    int4 strides = OF_PART(strides);
    const global uchar *src =
        OF_PART(buffer) + OF_PART(offset) + dot_xyz(at - start * along, strides);
    global uchar *dst = dst_buffer + dst_offset + dot_xyz(at, dst_strides);
    for (int left = min(planes, depth - at.z); left > 0; left--) {
        T value = *(const global T *)src;
#ifdef HAS_TABLES
        if (strides.w >= 0)
            value = tables_buffer[tables_offset + (strides.w + value)];
#endif
        *(global T *)dst = value;
        src += strides.z;
        dst += dst_strides.z;
    }
}
