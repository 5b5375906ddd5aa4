/* What lies beyond the edge of an image: core/border.h for the device. */

enum { BORDER_REPLICATE, BORDER_CONSTANT, BORDER_REFLECT, BORDER_UNDEFINED }; /* ac_border */
enum { OUTSIDE = -1 };

/* The index within `size` that stands for any index, or OUTSIDE for the constant. */
INLINE int border_index(int border, int index, int size)
{
    if ((uint)index < (uint)size)
        return index;
    if (border == BORDER_CONSTANT)
        return OUTSIDE;
    if (border != BORDER_REFLECT || size == 1)
        return index < 0 ? 0 : size - 1;
    uint period = 2 * (uint)(size - 1), folded = abs(index) % period;
    return min(folded, period - folded);
}

/* The same for an index that is not far outside, with no division. */
INLINE int nearby_index(int border, int index, int size)
{
    while ((uint)index >= (uint)size) {
        if (border == BORDER_CONSTANT)
            return OUTSIDE;
        int edge = index < 0 ? 0 : size - 1;
        index = border == BORDER_REFLECT && size > 1 ? edge + (edge - index) : edge;
    }
    return index;
}
