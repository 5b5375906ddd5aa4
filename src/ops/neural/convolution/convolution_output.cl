/* What becomes of the sums of a convolution, up to four channels at a time. Channels are dense. */
#include "activation.cl"

#ifndef T /* the type of the tensors */
#define T float
#endif

typedef struct {
    tensor dst, residual;
    const global T *bias;
    activation_params activation;
} destination;

#define DESTINATION TENSOR(dst), BUFFER(bias), TENSOR(residual), ACTIVATION
#define OPEN_DESTINATION(name)                                                                     \
    OPEN_TENSOR(dst);                                                                              \
    OPEN_BUFFER(const T, bias);                                                                    \
    OPEN_TENSOR(residual);                                                                         \
    destination name = {dst, residual, bias, activation}

INLINE float4 load_channels(const global void *address, int count)
{
    float4 values;
    GATHER(T, 4, values, address, SIZE_OF(T), count);
    return values;
}

/* `pixel` is x, y and the image. */
INLINE void finish(destination out, int3 pixel, int channel, int count, float4 sums)
{
    if (out.bias)
        sums += load_channels(out.bias + channel, count);
    if (out.residual.data)
        sums += load_channels(tensor_at(out.residual, pixel.z, pixel.y, pixel.x, channel), count);
    SCATTER(T, 4, activate(sums, out.activation),
            tensor_at(out.dst, pixel.z, pixel.y, pixel.x, channel), SIZE_OF(T), count);
}
