/* Four channels of a pixel at a time. An anchor's second pair, its size, stays as it is. */
#include "activation.cl"

kernel void activate_anchors(GRID, IMAGE(src), IMAGE(dst), int channels, ACTIVATION)
{
    GUARD_GRID();
    OPEN_IMAGE(src);
    OPEN_IMAGE(dst);
    int x = 4 * get_global_id(0), y = get_global_id(1);
    float4 values;
    GATHER(float, 4, values, pixel_at(src, x, y), 4, src.width - x);
    int4 pair = (x + (int4)(0, 1, 2, 3)) % channels / 2;
    SCATTER(float, 4, select(activate(values, activation), values, pair == 1), pixel_at(dst, x, y),
            4, dst.width - x);
}
