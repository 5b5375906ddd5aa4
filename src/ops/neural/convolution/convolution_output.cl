/* What becomes of the sums of a convolution, up to four channels at a time. Channels are dense. The
 * host passes ac_cl_pass_destination(). */
#include "activation.cl"

#ifndef T /* the type of the tensors */
#define T float
#endif

#ifndef IS_DST_ALIGNED
#define IS_DST_ALIGNED false
#endif

typedef struct {
    tensor dst, residual;
    const global T *bias;
    activation_params activation;
    int has_bias, has_residual, is_aligned;
} destination;

#define DESTINATION TENSOR(dst), BUFFER(bias), TENSOR(residual), ACTIVATION
#define OPEN_DESTINATION(name)                                                                     \
    OPEN_TENSOR(dst);                                                                              \
    OPEN_BUFFER(const T, bias);                                                                    \
    OPEN_TENSOR(residual);                                                                         \
    destination name = {                                                                           \
        dst, residual, bias, activation, bias_buffer != 0, residual_buffer != 0, IS_DST_ALIGNED}

INLINE float4 load_channels(const global void *address, int count, bool is_aligned)
{
    if (is_aligned)
        return LOAD_ALIGNED(T, 4, address);
    float4 values;
    GATHER(T, 4, values, address, SIZE_OF(T), count);
    return values;
}

INLINE void store_channels(float4 values, global void *address, int count, bool is_aligned)
{
    if (is_aligned)
        STORE_ALIGNED(T, 4, values, address);
    else
        SCATTER(T, 4, values, address, SIZE_OF(T), count);
}

/* `pixel` is x, y and the image. */
INLINE global uchar *channels_at(tensor t, int3 pixel, int channel)
{
    return t.data + (uint)(pixel.z * t.strides.w + pixel.y * t.strides.z + pixel.x * t.strides.y +
                           channel * SIZE_OF(T));
}

/* Adding -0 changes no value. */
INLINE float4 biases_at(destination out, int channel, int count)
{
    return out.has_bias ? load_channels(out.bias + (uint)channel, count, out.is_aligned) : -0.0f;
}

/* For sums that have their biases. */
INLINE void store_quad(destination out, int3 pixel, int channel, int count, float4 sums)
{
    if (out.has_residual)
        sums += load_channels(channels_at(out.residual, pixel, channel), count, out.is_aligned);
    store_channels(activate(sums, out.activation), channels_at(out.dst, pixel, channel), count,
                   out.is_aligned);
}

INLINE void finish(destination out, int3 pixel, int channel, int count, float4 sums)
{
    store_quad(out, pixel, channel, count, sums + biases_at(out, channel, count));
}
