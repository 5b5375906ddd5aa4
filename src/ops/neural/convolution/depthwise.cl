/* Depthwise convolution in F32 or F16, with LANES channels to a work-item: 1, 2, 4 or for halves 8.
 * There is one where an input channel has several of the output's. */
#include "convolution_output.cl"
#include "depthwise_walk.cl"
#include "real.cl"

#define VALUES(address) ((const global T *)(address))
#define LOAD_WEIGHTS(address) LOAD_ALIGNED_REALS(LANES, VALUES(address))
#define LOAD_PIXEL(address)                                                                        \
    (IS_SRC_ALIGNED ? LOAD_ALIGNED_REALS(LANES, VALUES(address))                                   \
                    : LOAD_REALS(LANES, VALUES(address)))
#define STORE_PIXEL(i)                                                                             \
    if (i == 0 || pixel.x + i < dst.shape.y)                                                       \
    store_quad(out, pixel + (int3)(i, 0, 0), first, count, QUAD_OF(LANES, sums##i, part) + biases)

kernel void depthwise(GRID, DEPTHWISE, DESTINATION, CONSTANT(IS_SRC_ALIGNED))
{
    GUARD_GRID();
    uint channel = LANES * get_global_id(0);
    uint source = LANES == 1 ? channel / (dst_shape.x / sizes.x) : channel;
    int3 pixel = own_pixel(sizes.w, IS_BATCH);
    SUM_TAPS(REALS(LANES), pixel, source * SIZE_OF(T), channel * SIZE_OF(T));

    OPEN_DESTINATION(out);
    UNROLL
    for (int part = 0; part < (LANES + 3) / 4; part++) {
        int first = channel + 4 * part, count = min(LANES, 4);
        float4 biases = load_channels(bias + (uint)first, count, LANES >= 4);
        STORE_PIXEL(0);
        STORE_PIXEL(1);
        STORE_PIXEL(2);
        STORE_PIXEL(3);
    }
}
