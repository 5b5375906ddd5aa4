/* Quantised depthwise convolution. Its few products are summed as floats, which is exact, and which
 * Mali does four times as fast as integers. The weights are floats, less their zero point. */
#include "depthwise_walk.cl"
#include "quantized_output.cl"

INLINE float4 widened(uchar4 bytes, bool is_signed)
{
    return is_signed ? convert_float4(as_char4(bytes)) : convert_float4(bytes);
}

#define LOAD_PIXEL(address)                                                                        \
    widened(load_bytes((const global uchar *)(address), count, IS_SRC_ALIGNED), IS_SRC_SIGNED)
#define LOAD_WEIGHTS(address) (*(const global float4 *)(address))
#define STORE_PIXEL(i)                                                                             \
    if (i == 0 || pixel.x + i < output_width)                                                      \
    store_quantized(out, row + i, convert_int4(sums##i))

kernel void quantized_depthwise(GRID, DEPTHWISE, QUANTIZED_OUTPUT, int output_width,
                                CONSTANT(IS_SRC_SIGNED), CONSTANT(IS_SRC_ALIGNED))
{
    GUARD_GRID();
    int channel = 4 * get_global_id(0), count = sizes.x - channel;
    int3 pixel = own_pixel(sizes.w, IS_BATCH);
    SUM_TAPS(float4, pixel, channel, channel * 4);

    OPEN_QUANTIZED_OUTPUT(out, get_global_id(0), channel, count);
    uint row = (uint)get_global_id(2) * output_width + pixel.x;
    STORE_PIXEL(0);
    STORE_PIXEL(1);
    STORE_PIXEL(2);
    STORE_PIXEL(3);
}
