#include "ops/neural/quantized/layer_simd.h"
#include "ops/neural/softmax/quantized_softmax.h"

typedef uint64_t vu64 __attribute__((vector_size(SIMD_BYTES)));

static uint64_t weigh(int32_t *values, const uint8_t *line, uint8_t largest, const int32_t *weights,
                      const ac_quantized_softmax *own)
{
    size_t length = (size_t)own->length;
    ac_byte_code code = {.flip = own->src.flip, .zero_point = largest};
    for (size_t done = 0; done < length; done += U8_LANES) {
        vu8 bytes = u8_load_first(line + done, length - done);
        AC_UNROLL
        for (int i = 0; i < 4; i++)
            s32_store(values + done + i * F32_LANES,
                      s32_max(-s32_steps_of(bytes, code, i), s32_splat(0)));
    }
    vu64 sums = {0};
    for (size_t done = 0; done < length; done += F32_LANES) {
        int32_t offsets[F32_LANES];
        s32_store(offsets, s32_load(values + done) * (int32_t)sizeof *weights);
        vs32 found =
            (vs32)u32_gather(weights, offsets) & (s32_lane_numbers() < (int32_t)(length - done));
        sums += ((vu64)found & UINT32_MAX) + ((vu64)found >> 32);
        if (!own->logarithm)
            s32_store(values + done, found);
    }
    uint64_t sum = 0;
    for (int i = 0; i < F32_LANES / 2; i++)
        sum += sums[i];
    return sum;
}

static void scale(uint8_t *line, const int32_t *values, float factor, float offset,
                  const ac_quantized_softmax *own)
{
    size_t length = (size_t)own->length;
    ac_byte_code code = own->dst;
    for (size_t done = 0; done < length; done += U8_LANES) {
        vs32 steps[4];
        AC_UNROLL
        for (int i = 0; i < 4; i++) {
            vf32 value = f32_from_s32(s32_load(values + done + i * F32_LANES));
            steps[i] =
                s32_round_steps(f32_add(f32_multiply(value, f32_splat(factor)), f32_splat(offset)));
        }
        u8_store_first(line + done, u8_from_steps(steps, code), length - done);
    }
}

const ac_quantized_softmax_kernels AC_SIMD(ac_byte_softmax) = {weigh, scale};
