/* indexing.h describes the walk. Values travel as the low bytes of a long. */
#include "index_check.cl"

enum { GATHER = -1, REPLACE, ADD, MULTIPLY, MAXIMUM, MINIMUM };
enum { FROM_EITHER_END, FROM_START, ANY_INDEX };

INLINE long load_value(global const uchar *address, int size)
{
    if (size == 4)
        return LOAD(int, address);
    return size == 1 ? *address : size == 2 ? LOAD(ushort, address) : LOAD(long, address);
}

INLINE void store_value(long value, global uchar *address, int size)
{
    if (size == 4)
        STORE(int, (int)value, address);
    else if (size == 1)
        *address = (uchar)value;
    else if (size == 2)
        STORE(ushort, (ushort)value, address);
    else
        STORE(long, value, address);
}

INLINE long reduce(int action, long old, long update, bool is_float)
{
    if (is_float) {
        float a = as_float((int)old), b = as_float((int)update);
        if (action == ADD || action == MULTIPLY)
            return as_int(action == ADD ? a + b : a * b);
        return isnan(b) || (action == MAXIMUM ? b > a : b < a) ? update : old;
    }
    if (action == ADD || action == MULTIPLY)
        return action == ADD ? (ulong)old + (ulong)update : (ulong)old * (ulong)update;
    return action == MAXIMUM ? max(old, update) : min(old, update);
}

/* A work-item takes one step of `spread`, and all of `ordered`. */
kernel void gather_or_scatter(GRID, LOOP(spread), LOOP(ordered), LOOP(places), BUFFER(compact),
                              BUFFER(indexed), BUFFER(indices), int steps, int depth,
                              int index_stride, int long_indices, int action, int size,
                              int is_float, int first_axis, int variant, INDEX_CHECK)
{
    GUARD_GRID();
    OPEN_BUFFER(uchar, compact);
    OPEN_BUFFER(uchar, indexed);
    OPEN_BUFFER(uchar, indices);
    int4 start = loop_offsets(&spread, get_global_id(0), get_global_id(1));
    for (int step = 0; step < steps; step++) {
        int4 offsets = start;
        if (step > 0)
            offsets += loop_offsets(&ordered, step % ordered.shape[0], step / ordered.shape[0]);
        bool inside = true;
        for (int i = 0; i < depth && inside; i++) {
            long given = load_value(indices + offsets.s2 + i * index_stride, long_indices ? 8 : 4);
            long index = given + (given < 0 && variant != FROM_START ? places.shape[i] : 0);
            inside = index >= 0 && index < places.shape[i];
            if (!inside && variant != ANY_INDEX)
                REPORT_INDEX(given, first_axis + i, places.shape[i]);
            offsets.s1 += inside ? (int)index * places.strides[i].s0 : 0;
        }
        global uchar *own = compact + offsets.s0, *place = indexed + offsets.s1;
        if (action == GATHER) {
            store_value(inside ? load_value(place, size) : 0, own, size);
        } else if (inside) {
            long value = load_value(own, size);
            if (action != REPLACE)
                value = reduce(action, load_value(place, size), value, is_float);
            store_value(value, place, size);
        }
    }
}

kernel void triangle(GRID, IMAGE(src), IMAGE(dst), int height, int upper, int diagonal, int size,
                     int channels)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(dst);
    int x = get_global_id(0), row = get_global_id(1), distance = x - row % height;
    bool kept = upper ? distance >= diagonal : distance <= diagonal;
    for (int i = 0; i < channels * size; i += size)
        store_value(kept ? load_value(pixel_at(src, x, row) + i, size) : 0,
                    pixel_at(dst, x, row) + i, size);
}
