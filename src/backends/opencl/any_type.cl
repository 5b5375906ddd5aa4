/* Values whose type is an argument, so that rare types need no programs of their own. Integers are
 * computed as long, in which U64 keeps its bits, and F16 as float. */
#include "activation.cl"

/* ac_data_type */
enum {
    TYPE_U8 = 1,
    TYPE_S8 = 2,
    TYPE_U16 = 7,
    TYPE_S16 = 8,
    TYPE_U32 = 11,
    TYPE_S32 = 12,
    TYPE_U64 = 13,
    TYPE_S64 = 14,
    TYPE_F16 = 15,
    TYPE_F32 = 16,
    TYPE_BOOL = 19,
};

INLINE bool is_float(int type)
{
    return type == TYPE_F16 || type == TYPE_F32;
}

static long load_integer(global uchar *address, int type)
{
    switch (type) {
    case TYPE_BOOL:
    case TYPE_U8: return LOAD(uchar, address);
    case TYPE_S8: return LOAD(char, address);
    case TYPE_U16: return LOAD(ushort, address);
    case TYPE_S16: return LOAD(short, address);
    case TYPE_U32: return LOAD(uint, address);
    case TYPE_S32: return LOAD(int, address);
    default: return LOAD(long, address);
    }
}

/* Wraps. */
static void store_integer(global uchar *address, int type, long value)
{
    if (type == TYPE_BOOL)
        *address = value != 0;
    else if (type <= TYPE_S8)
        *address = value;
    else if (type <= TYPE_S16)
        STORE(ushort, value, address);
    else if (type <= TYPE_S32)
        STORE(uint, value, address);
    else
        STORE(long, value, address);
}

static ulong highest_integer(int type)
{
    int bits = type == TYPE_BOOL  ? 1
               : type <= TYPE_S8  ? 8
               : type <= TYPE_S16 ? 16
               : type <= TYPE_S32 ? 32
                                  : 64;
    return ULONG_MAX >> (64 - bits + (type % 2 == 0)); /* the signed types have even numbers */
}

static long lowest_integer(int type)
{
    return type % 2 == 0 ? ~highest_integer(type) : 0;
}

/* The value of this type that is nearest to a signed or an unsigned one. */
static long saturated(long value, bool is_unsigned, int type)
{
    return value < 0 && !is_unsigned ? max(value, lowest_integer(type))
                                     : (long)min((ulong)value, highest_integer(type));
}

INLINE float load_float(global uchar *address, int type)
{
    return type == TYPE_F32 ? LOAD(float, address) : LOAD(half, address);
}

INLINE void store_float(global uchar *address, int type, float value)
{
    if (type == TYPE_F32)
        STORE(float, value, address);
    else
        STORE(half, value, address);
}

/* An integer or a float, as a float. */
static float load_as_float(global uchar *address, int type)
{
    if (is_float(type))
        return load_float(address, type);
    long value = load_integer(address, type);
    return type == TYPE_U64 ? convert_float_rte((ulong)value) : convert_float_rte(value);
}

/* What the body of an EACH_VALUE kernel gets. */
typedef struct {
    global uchar *dst, *x, *y, *z; /* one value of each; an absent source must not be read */
    int dst_type, x_type, y_type, z_type;
    int4 ints;
    activation_params activation;
} each_value;

/* Begins a kernel for ac_cl_elementwise_run() with `any_types`, whose body sees each_value `at`. */
#define EACH_VALUE(name)                                                                           \
    INLINE void name##_body(const each_value *at);                                                 \
    kernel void name(GRID, LOOP(loop), BUFFER(dst), BUFFER(x), BUFFER(y), BUFFER(z),               \
                     float4 floats, int4 ints, ACTIVATION, int4 types)                             \
    {                                                                                              \
        GUARD_WANTED(name);                                                                        \
        GUARD_GRID();                                                                              \
        int4 offsets = loop_offsets(&loop, get_global_id(0), get_global_id(1));                    \
        each_value at = {dst_buffer + (dst_offset + offsets.s0),                                   \
                         x_buffer + (x_offset + offsets.s1),                                       \
                         y_buffer + (y_offset + offsets.s2),                                       \
                         z_buffer + (z_offset + offsets.s3),                                       \
                         types.s0,                                                                 \
                         types.s1,                                                                 \
                         types.s2,                                                                 \
                         types.s3,                                                                 \
                         ints,                                                                     \
                         activation};                                                              \
        name##_body(&at);                                                                          \
    }                                                                                              \
    INLINE void name##_body(const each_value *at)
