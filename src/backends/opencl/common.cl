/* Comes before every program. launch.h has the host's half of each kind of argument.
 *
 *     #include "border.cl" // any .cl file under src/, by its name; includes come first
 *
 *     kernel void negate(GRID, IMAGE(src), IMAGE(dst))
 *     {
 *         GUARD_GRID();
 *         OPEN_IMAGE(src);
 *         OPEN_IMAGE(dst);
 *         int x = get_global_id(0), y = get_global_id(1);
 *         STORE(T, -LOAD(T, pixel_at(src, x, y)), pixel_at(dst, x, y));
 *     }
 *
 * A tensor is aligned only to its type, so vectors go through LOAD_N or vloadN, never a cast.
 *
 * Mesa's compilers decide what is fast on Mali and Adreno. An array or a struct whose address is
 * passed, cast or indexed by a variable lies in memory there, so values go by name and by value. */

/* As on the CPU, fusing is explicit: mad() where speed counts, and under HAS_FMA fma() where every
 * bit does. */
#pragma OPENCL FP_CONTRACT OFF

/* Mesa does not optimise with clang, but for a GPU inlines everything itself. Where clang had done
 * that, the structs that a function takes would stay in memory. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#if defined(IS_MESA_GPU) && !defined(__OPTIMIZE__)
#define INLINE static inline
#else
#define INLINE ALWAYS_INLINE
#endif
#define UNROLL _Pragma("unroll")
#define KEEP_ROLLED _Pragma("unroll 1")

/* The grid is rounded up to whole work-groups, and `grid` is what the host asked for. */
#define GRID int4 grid
#define GUARD_GRID()                                                                               \
    if (((uint)get_global_id(0) >= grid.x) | ((uint)get_global_id(1) >= grid.y) |                  \
        ((uint)get_global_id(2) >= grid.z))                                                        \
    return

/* A long launch runs in parts with global offsets, which the built-in get_group_id() leaves out. */
INLINE size_t group_id_in_launch(uint axis)
{
    return get_group_id(axis) + (uint)get_global_offset(axis) / (uint)get_local_size(axis);
}
#undef get_group_id
#define get_group_id group_id_in_launch

/* For ac_cl_run_groups(). group.cl has sums and scans over a work-group. */
#ifndef GROUP_SIZE /* see ac_cl_group_size() */
#define GROUP_SIZE 64
#endif
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

/* From ac_cl_constant(). In the kernel's own body, `name` is then its value. */
#define CONSTANT(name) int name##_argument

/* Leaves a kernel empty in a program that ac_cl_build_alone() made for another. The text of
 * WANTS_name is longer than "1" where the host has not defined it. */
#ifdef ALONE
#define GUARD_WANTED(name)                                                                         \
    if (sizeof TEXT_OF(WANTS_##name) > sizeof "1")                                                 \
    return
#else
#define GUARD_WANTED(name)
#endif

/* OPEN_BUFFER(float, bias) declares `global float *bias`, which is null if it is absent. */
#define BUFFER(name) global uchar *name##_buffer, ulong name##_offset
#define OPEN_BUFFER(type, name) global type *name = (global type *)(name##_buffer + name##_offset)

/* ints[index], or `absent` if ints is null, where all the work-items of a group have that index.
 * llvmpipe does such a load even in a branch that none takes, so this one then reads `spare`, which
 * is any four bytes that the kernel does not write. */
INLINE int load_uniform(const global void *ints, int index, const global void *spare, int absent)
{
    int value = *(ints ? (const global int *)ints + index : (const global int *)spare);
    return ints ? value : absent;
}

/* x, y, z and w are the last four axes, from the last. In NHWC: channel, column, row and batch. */
typedef struct {
    global uchar *data; /* null if absent */
    int4 shape;
    int4 strides; /* in bytes */
} tensor;

#define TENSOR(name) BUFFER(name), int4 name##_shape, int4 name##_strides
#define OPEN_TENSOR(name)                                                                          \
    const tensor name = {name##_buffer + name##_offset, name##_shape, name##_strides}

/* The indices are in the order of the axes: tensor_at(src, n, row, column, channel). */
INLINE global uchar *tensor_at(tensor t, int w, int z, int y, int x)
{
    return t.data + (w * t.strides.w + z * t.strides.z + y * t.strides.y + x * t.strides.x);
}

typedef struct {
    global uchar *data; /* null if absent */
    int width, height;
    int pixel_stride, row_stride; /* in bytes */
} image;

#define IMAGE(name) BUFFER(name), int4 name##_layout
#define OPEN_IMAGE(name)                                                                           \
    const image name = {name##_buffer + name##_offset, name##_layout.x, name##_layout.y,           \
                        name##_layout.z, name##_layout.w}

#define ROW(type, name, y) ((global type *)((name).data + (y) * (name).row_stride))

INLINE global uchar *pixel_at(image picture, int x, int y)
{
    return picture.data + (y * picture.row_stride + x * picture.pixel_stride);
}

/* a / b. GPUs have no integer division, and this is less than half of what Mesa makes of one. The
 * reciprocal is a little low, so that the first estimate leaves a quotient below 2^14, and the
 * second at most 1. */
INLINE uint quotient(uint a, uint b)
{
    float reciprocal = (1 - 0x1p-20f) / b;
    uint estimate = (uint)(a * reciprocal);
    estimate += (uint)((a - estimate * b) * reciprocal);
    return estimate + (a - estimate * b >= b);
}

/* An ac_loop, with the innermost axis first. Component i of a stride is operand i's, in bytes. */
#define LOOP_RANK 9
typedef struct {
    int4 strides[LOOP_RANK];
    int shape[LOOP_RANK];
    int rank;
} loop_nest;

#define LOOP(name) loop_nest name

#ifndef MOST_AXES /* see ac_cl_limit_axes() */
#define MOST_AXES LOOP_RANK
#endif

/* The offset in bytes, for each operand, of value x of a row. Unrolling keeps the nest in
 * registers. */
INLINE int4 loop_offsets(const loop_nest *loop, int x, uint row)
{
    int4 offsets = x * loop->strides[0];
    UNROLL
    for (int axis = 1; axis < MOST_AXES - 1; axis++) {
        if (axis >= loop->rank)
            break;
        uint outer = axis + 1 < loop->rank ? quotient(row, loop->shape[axis]) : 0;
        offsets += (int)(row - outer * loop->shape[axis]) * loop->strides[axis];
        row = outer;
    }
    return offsets + (int)row * loop->strides[MOST_AXES - 1];
}

/* The same for a value's place in the whole nest. */
INLINE int4 offsets_of(const loop_nest *loop, uint index)
{
    if (loop->rank == 1)
        return (int)index * loop->strides[0];
    uint row = quotient(index, loop->shape[0]);
    return loop_offsets(loop, index - row * loop->shape[0], row);
}

/* Code for any type. `type` is a stored type, or a macro from ac_cl_define_type(), and `n` is 1, 2,
 * 3, 4, 8 or 16. Half is only stored: it loads as float, which needs no extension. */
#define VALUE(type) TRAIT(VALUE_, type)       /* what a load gives */
#define IS_FLOAT(type) TRAIT(IS_FLOAT_, type) /* 0 or 1, also for #if */
#define SIZE_OF(type) TRAIT(SIZE_, type)      /* in bytes, as stored */
#define LOWEST(type) TRAIT(LOWEST_, type)
#define HIGHEST(type) TRAIT(HIGHEST_, type)
#define VECTOR(type, n) PASTE(VALUE(type), SUFFIX_(n), , )

/* The address is a global pointer of any type. */
#define LOAD(type, address) LOAD_N(type, 1, address)
#define STORE(type, value, address) STORE_N(type, 1, value, address)
#define LOAD_N(type, n, address)                                                                   \
    PASTE(v, TRAIT(LOAD_, type), n, )(0, (const global type *)(address))
#define STORE_N(type, n, value, address)                                                           \
    PASTE(v, TRAIT(STORE_, type), n, )(value, 0, (global type *)(address))

/* As those, where the whole vector is aligned: see ac_cl_is_aligned(). Mesa makes one access of
 * these, and of the others one for each lane. n is not 3. */
#define LOAD_ALIGNED(type, n, address)                                                             \
    PASTE(LOAD_ALIGNED_, TRAIT(LOAD_, type), , )(type, n, address)
#define STORE_ALIGNED(type, n, value, address)                                                     \
    PASTE(STORE_ALIGNED_, TRAIT(STORE_, type), , )(type, n, value, address)

/* As those, for `count` values that lie `step` bytes apart: tails, strides and broadcasts. count is
 * at least 1, and lanes beyond it repeat the last value or are not stored.
 *
 * The host defines WHOLE_VECTORS where a program has no tails, and each of these is of an aligned
 * vector or gathers with a step of 0. */
#ifdef WHOLE_VECTORS
#define GATHER(type, n, result, address, step, count)                                              \
    (result = (step) ? LOAD_ALIGNED(type, n, address) : (VECTOR(type, n))LOAD(type, address))
#define SCATTER(type, n, value, address, step, count) STORE_ALIGNED(type, n, value, address)
#else
#define GATHER(type, n, result, address, step, count)                                              \
    do {                                                                                           \
        const global uchar *from_ = (const global uchar *)(address);                               \
        if ((count) >= n && (step) == SIZE_OF(type)) {                                             \
            result = LOAD_N(type, n, from_);                                                       \
            break;                                                                                 \
        }                                                                                          \
        int last_ = (count) - 1, step_ = (step);                                                   \
        VECTOR(type, n) value_ = 0;                                                                \
        EACH_LANE(n, GATHER_LANE_, type);                                                          \
        result = value_;                                                                           \
    } while (0)
#define SCATTER(type, n, value, address, step, count)                                              \
    do {                                                                                           \
        global uchar *to_ = (global uchar *)(address);                                             \
        VECTOR(type, n) value_ = (value);                                                          \
        if ((count) >= n && (step) == SIZE_OF(type)) {                                             \
            STORE_N(type, n, value_, to_);                                                         \
            break;                                                                                 \
        }                                                                                          \
        int last_ = (count) - 1, step_ = (step);                                                   \
        EACH_LANE(n, SCATTER_LANE_, type);                                                         \
    } while (0)
#endif

/* Repeats `statement(argument, index, component)` for each of 2, 4, 8 or 16 lanes, so that they are
 * reached by name. */
#define EACH_LANE(n, statement, argument) PASTE(EACH_LANE_, n, , )(statement, argument)

/* The 32 bits of high:low from a constant bit on, for n uints. Compilers make a funnel shift of the
 * plain expression, which Oclgrind cannot run. */
#define WORD_FROM(n, high, low, bit) CONVERT(uint, n, upsample(high, low) >> (bit))

/* CONVERT is C's cast. For an integer type, SATURATE clamps an integer, and ROUND a float after
 * rounding it to nearest even. */
#define CONVERT(type, n, value) PASTE(convert_, VALUE(type), SUFFIX_(n), )(value)
#define SATURATE(type, n, value)                                                                   \
    PASTE(convert_, VALUE(type), SUFFIX_(n), PASTE(SATURATING_, IS_FLOAT(type), , ))(value)
#define ROUND(type, n, value)                                                                      \
    PASTE(convert_, VALUE(type), SUFFIX_(n), TRAIT(ROUNDING_, type))(value)

/* How the macros above work. */
#define TRAITS_uchar uchar, 0, 0, UCHAR_MAX, _sat_rte, load, store, 1
#define TRAITS_char char, 0, CHAR_MIN, CHAR_MAX, _sat_rte, load, store, 1
#define TRAITS_ushort ushort, 0, 0, USHRT_MAX, _sat_rte, load, store, 2
#define TRAITS_short short, 0, SHRT_MIN, SHRT_MAX, _sat_rte, load, store, 2
#define TRAITS_uint uint, 0, 0, UINT_MAX, _sat_rte, load, store, 4
#define TRAITS_int int, 0, INT_MIN, INT_MAX, _sat_rte, load, store, 4
#define TRAITS_ulong ulong, 0, 0, ULONG_MAX, _sat_rte, load, store, 8
#define TRAITS_long long, 0, LONG_MIN, LONG_MAX, _sat_rte, load, store, 8
#define TRAITS_half float, 1, -INFINITY, INFINITY, , load_half, store_half, 2
#define TRAITS_float float, 1, -INFINITY, INFINITY, , load, store, 4

#define VALUE_(a, b, c, d, e, f, g, h) a
#define IS_FLOAT_(a, b, c, d, e, f, g, h) b
#define LOWEST_(a, b, c, d, e, f, g, h) (c)
#define HIGHEST_(a, b, c, d, e, f, g, h) (d)
#define ROUNDING_(a, b, c, d, e, f, g, h) e
#define LOAD_(a, b, c, d, e, f, g, h) f
#define STORE_(a, b, c, d, e, f, g, h) g
#define SIZE_(a, b, c, d, e, f, g, h) h
#define TRAIT(column, type) SELECT_(column, TRAITS_##type)
#define SELECT_(column, row) column(row)

#define EACH_LANE_2(f, a)                                                                          \
    f(a, 0, s0);                                                                                   \
    f(a, 1, s1)
#define EACH_LANE_4(f, a)                                                                          \
    EACH_LANE_2(f, a);                                                                             \
    f(a, 2, s2);                                                                                   \
    f(a, 3, s3)
#define EACH_LANE_8(f, a)                                                                          \
    EACH_LANE_4(f, a);                                                                             \
    f(a, 4, s4);                                                                                   \
    f(a, 5, s5);                                                                                   \
    f(a, 6, s6);                                                                                   \
    f(a, 7, s7)
#define EACH_LANE_16(f, a)                                                                         \
    EACH_LANE_8(f, a);                                                                             \
    f(a, 8, s8);                                                                                   \
    f(a, 9, s9);                                                                                   \
    f(a, 10, sa);                                                                                  \
    f(a, 11, sb);                                                                                  \
    f(a, 12, sc);                                                                                  \
    f(a, 13, sd);                                                                                  \
    f(a, 14, se);                                                                                  \
    f(a, 15, sf)
#define GATHER_LANE_(type, i, lane)                                                                \
    value_.lane = LOAD(type, from_ + (i ? min(i, last_) * step_ : 0))
#define SCATTER_LANE_(type, i, lane)                                                               \
    if (i == 0 || i <= last_)                                                                      \
    STORE(type, value_.lane, to_ + i * step_)

#define SATURATING_0 _sat
#define SATURATING_1

#define WHOLE_(type, n, address) (*(global PASTE(type, SUFFIX_(n), , ) *)(address))
#define LOAD_ALIGNED_load WHOLE_
#define STORE_ALIGNED_store(type, n, value, address) (WHOLE_(type, n, address) = (value))
#ifdef HAS_FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define LOAD_ALIGNED_load_half(type, n, address) CONVERT(float, n, WHOLE_(half, n, address))
#define STORE_ALIGNED_store_half(type, n, value, address)                                          \
    (WHOLE_(half, n, address) = PASTE(convert_half, SUFFIX_(n), , )(value))
#else
#define LOAD_ALIGNED_load_half LOAD_N
#define STORE_ALIGNED_store_half STORE_N
#endif

#define TEXT_OF(macro) TEXT_OF_(macro)
#define TEXT_OF_(text) #text
#define PASTE(a, b, c, d) PASTE_(a, b, c, d)
#define PASTE_(a, b, c, d) a##b##c##d
#define SUFFIX_(n) SUFFIX_##n
#define SUFFIX_1
#define SUFFIX_2 2
#define SUFFIX_3 3
#define SUFFIX_4 4
#define SUFFIX_8 8
#define SUFFIX_16 16
#define vload1(index, address) ((address)[index])
#define vstore1(value, index, address) ((address)[index] = (value))
#define vload_half1 vload_half
#define vstore_half1 vstore_half
