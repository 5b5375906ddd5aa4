/* What becomes of the sums of a convolution, up to four channels at a time. Channels are dense. */
#include "activation.cl"

typedef struct {
    tensor dst, residual;
    const global float *bias;
    activation_params activation;
} destination;

#define DESTINATION TENSOR(dst), BUFFER(bias), TENSOR(residual), ACTIVATION
#define OPEN_DESTINATION(name)                                                                     \
    OPEN_TENSOR(dst);                                                                              \
    OPEN_BUFFER(const float, bias);                                                                \
    OPEN_TENSOR(residual);                                                                         \
    destination name = {dst, residual, bias, activation}

INLINE float4 load_channels(const global void *address, int count)
{
    float4 values;
    GATHER(float, 4, values, address, 4, count);
    return values;
}

/* `pixel` is x, y and the image. */
INLINE void finish(destination out, int3 pixel, int channel, int count, float4 sums)
{
    if (out.bias)
        sums += load_channels(out.bias + channel, count);
    if (out.residual.data)
        sums += load_channels(tensor_at(out.residual, pixel.z, pixel.y, pixel.x, channel), count);
    SCATTER(float, 4, activate(sums, out.activation),
            tensor_at(out.dst, pixel.z, pixel.y, pixel.x, channel), 4, count);
}
