/* What becomes of the sums of a quantised product, four channels at a time. The host passes
 * ac_cl_pass_quantized_output(). */
#include "combination.cl"
#include "requantize.cl"

enum { AS_SUMS, AS_BYTES, PLUS_FIXED_RESIDUAL, PLUS_RESIDUAL };

typedef struct {
    global uchar *dst;
    const global uchar *residual;
    int4 layout; /* the bytes between dst's rows and between the residual's, and 128 if signed */
    int4 range;
    float4 addition_floats;
    int4 addition_ints;
    int4 biases;
    float4 multipliers;
    int count; /* of the channels from the first of the four on */
    int ending, is_coarse, is_aligned;
} quantized_output;

#define QUANTIZED_OUTPUT                                                                           \
    BUFFER(dst), BUFFER(residual), BUFFER(scaling), int4 layout, int4 range,                       \
        float4 addition_floats, int4 addition_ints, CONSTANT(ENDING), CONSTANT(IS_COARSE),         \
        CONSTANT(IS_DST_ALIGNED)

/* `quad` is the place of their ac_cl_quad_scaling. */
#define OPEN_QUANTIZED_OUTPUT(name, quad, channel, count)                                          \
    OPEN_BUFFER(const int4, scaling);                                                              \
    const quantized_output name = {dst_buffer + dst_offset +                                       \
                                       (uint)(channel) * (ENDING == AS_SUMS ? 4 : 1),              \
                                   residual_buffer + residual_offset + (uint)(channel),            \
                                   layout,                                                         \
                                   range,                                                          \
                                   addition_floats,                                                \
                                   addition_ints,                                                  \
                                   scaling[2 * (uint)(quad)],                                      \
                                   as_float4(scaling[2 * (uint)(quad) + 1]),                       \
                                   count,                                                          \
                                   ENDING,                                                         \
                                   IS_COARSE,                                                      \
                                   IS_DST_ALIGNED}

/* Four bytes, or `count` if that is fewer. */
INLINE uchar4 load_bytes(const global uchar *address, int count, bool is_aligned)
{
    if (is_aligned)
        return LOAD_ALIGNED(uchar, 4, address);
    uchar4 bytes;
    GATHER(uchar, 4, bytes, address, 1, count);
    return bytes;
}

INLINE void store_quantized(quantized_output out, uint row, int4 sums)
{
    global uchar *address = out.dst + row * out.layout.x;
    int4 values = add_wrapping(sums, out.biases);
    if (out.ending == AS_SUMS) {
        SCATTER(int, 4, values, address, 4, out.count);
        return;
    }
    values = out.is_coarse ? requantize_coarsely(values, out.multipliers, out.range)
                           : requantize(values, out.multipliers, out.range);
    if (out.ending != AS_BYTES) {
        uchar4 bytes = load_bytes(out.residual + row * out.layout.y, out.count, out.is_aligned);
        int4 other = (convert_int4(bytes) ^ out.layout.z) - out.layout.z;
        values = out.ending == PLUS_FIXED_RESIDUAL
                     ? add_fixed(values, other, out.addition_floats, out.addition_ints)
                     : combine_floats(SUM, values, other, out.addition_floats, out.addition_ints);
    }
    if (out.is_aligned)
        STORE_ALIGNED(uchar, 4, convert_uchar4(values & 255), address);
    else
        SCATTER(uchar, 4, convert_uchar4(values & 255), address, 1, out.count);
}
