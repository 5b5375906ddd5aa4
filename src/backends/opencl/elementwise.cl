/* Makes a kernel for ac_cl_elementwise_run() of one expression:
 *
 *     ELEMENTWISE(add, activate(x + y, activation))
 *
 * It sees four values of each source as x, y and z, of the types VECTOR(X_TYPE, 4) and so on, the
 * work's floats and ints as `floats.s0` to `ints.s3`, its MODE and its activation. The result is
 * cast to DST_TYPE; write SATURATE or ROUND(DST_TYPE, 4, ...) to clamp instead.
 *
 * A file is one program for each set of types, so put kernels that suit only some of them under
 * `#if IS_FLOAT(X_TYPE)` or the like. */
#include "activation.cl"

#define ELEMENTWISE(name, expression)                                                              \
    kernel void name(GRID, LOOP(loop), BUFFER(dst), BUFFER(x), BUFFER(y), BUFFER(z),               \
                     float4 floats, int4 ints, ACTIVATION, CONSTANT(MODE))                         \
    {                                                                                              \
        GUARD_WANTED(name);                                                                        \
        GUARD_GRID();                                                                              \
        int first = get_global_id(0) * 4, count = loop.shape[0] - first;                           \
        int4 at = loop_offsets(&loop, first, get_global_id(1)), steps = loop.strides[0];           \
        VECTOR(X_TYPE, 4) x = load_x(x_buffer, x_offset, at.s1, steps.s1, count);                  \
        VECTOR(Y_TYPE, 4) y = load_y(y_buffer, y_offset, at.s2, steps.s2, count);                  \
        VECTOR(Z_TYPE, 4) z = load_z(z_buffer, z_offset, at.s3, steps.s3, count);                  \
        store_dst(CONVERT(DST_TYPE, 4, expression), dst_buffer + dst_offset + (uint)at.s0,         \
                  steps.s0, count);                                                                \
    }

/* A source that the expression ignores costs nothing. */
#define DEFINE_SOURCE(name, type)                                                                  \
    static VECTOR(type, 4)                                                                         \
        name(const global uchar *buffer, ulong offset, uint at, int step, int count)               \
    {                                                                                              \
        VECTOR(type, 4) values = 0;                                                                \
        if (buffer)                                                                                \
            GATHER(type, 4, values, buffer + offset + at, step, count);                            \
        return values;                                                                             \
    }

DEFINE_SOURCE(load_x, X_TYPE)
DEFINE_SOURCE(load_y, Y_TYPE)
DEFINE_SOURCE(load_z, Z_TYPE)

#if !IS_FLOAT(DST_TYPE)
/* Clamps, and converts once: NVIDIA's driver 580 mixes up the lanes of a choice between
 * convert_short4_sat() and convert_short4(). */
INLINE VECTOR(DST_TYPE, 4) narrowed(int4 x, bool saturates)
{
    int lowest = saturates ? (int)max((long)LOWEST(DST_TYPE), (long)INT_MIN) : INT_MIN;
    int highest = saturates ? (int)min((ulong)HIGHEST(DST_TYPE), (ulong)INT_MAX) : INT_MAX;
    return CONVERT(DST_TYPE, 4, clamp(x, (int4)lowest, (int4)highest));
}
#endif

static void store_dst(VECTOR(DST_TYPE, 4) values, global uchar *address, int step, int count)
{
    SCATTER(DST_TYPE, 4, values, address, step, count);
}
