#include "ops/neural/softmax/quantized_softmax.h"
#include "ops/quantized_common/layer_simd.h"

typedef uint64_t vu64 __attribute__((vector_size(SIMD_BYTES)));

static uint64_t weigh(int32_t *values, const uint8_t *line, uint8_t largest, const int32_t *weights,
                      const ac_quantized_softmax *own)
{
    size_t length = (size_t)own->length;
    ac_byte_code code = {.flip = own->src.flip, .zero_point = largest};
    for (size_t done = 0; done < length; done += U8_LANES) {
        vu8 bytes = u8_load_first(line + done, length - done);
        EACH (i, 4)
            s32_store(values + done + i * F32_LANES,
                      s32_max(-s32_centered(bytes, code, i), s32_splat(0)));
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

SIMD_INLINE vu8 scaled(const int32_t *values, const vf32 factors[4], const vf32 offsets[4],
                       ac_byte_code code)
{
    vs32 centered[4];
    EACH (i, 4) {
        vf32 value = f32_from_s32(s32_load(values + i * F32_LANES));
        centered[i] = s32_round_centered(f32_add(f32_multiply(value, factors[i]), offsets[i]));
    }
    return u8_from_centered(centered, code);
}

static void scale(uint8_t *line, const int32_t *values, float factor, float offset,
                  const ac_quantized_softmax *own)
{
    size_t length = (size_t)own->length;
    ac_byte_code code = own->dst;
    vf32 f = f32_splat(factor), o = f32_splat(offset);
    vf32 factors[] = {f, f, f, f}, offsets[] = {o, o, o, o};
    for (size_t done = 0; done < length; done += U8_LANES)
        u8_store_first(line + done, scaled(values + done, factors, offsets, code), length - done);
}

/* Of a vector of lines. */
SIMD_INLINE void find_distances(int32_t *values, const uint8_t *tile, size_t end, uint8_t flip)
{
    vu8 largest = {0};
    for (size_t at = 0; at < end; at += AC_SOFTMAX_TILE_LINES)
        largest = u8_max(largest, u8_load(tile + at) ^ flip);
    for (size_t at = 0; at < end; at += AC_SOFTMAX_TILE_LINES) {
        vu8 distances = largest - (u8_load(tile + at) ^ flip);
        EACH (i, 4)
            s32_store(values + at + i * F32_LANES, s32_centered(distances, (ac_byte_code){0}, i));
    }
}

static void weigh_tile(int32_t *values, uint64_t *sums, const uint8_t *tile, const int32_t *weights,
                       const ac_quantized_softmax *own)
{
    size_t end = (size_t)own->length * AC_SOFTMAX_TILE_LINES;
    bool logarithm = own->logarithm;
    for (size_t line = 0; line < AC_SOFTMAX_TILE_LINES; line += U8_LANES)
        find_distances(values + line, tile + line, end, own->src.flip);
    for (size_t line = 0; line < AC_SOFTMAX_TILE_LINES; line += F32_LANES) {
        vu32 low = {0}, high = {0};
        for (size_t at = line; at < end; at += AC_SOFTMAX_TILE_LINES) {
            int32_t offsets[F32_LANES];
            s32_store(offsets, s32_load(values + at) * (int32_t)sizeof *weights);
            vu32 found = u32_gather(weights, offsets);
            low += found & UINT16_MAX;
            high += found >> 16;
            if (!logarithm)
                s32_store(values + at, (vs32)found);
        }
        for (int i = 0; i < F32_LANES; i++)
            sums[line + i] = ((uint64_t)high[i] << 16) + low[i];
    }
}

static void scale_tile(uint8_t *tile, const int32_t *values, const float *factors,
                       const float *offsets, const ac_quantized_softmax *own)
{
    size_t end = (size_t)own->length * AC_SOFTMAX_TILE_LINES;
    ac_byte_code code = own->dst;
    for (size_t line = 0; line < AC_SOFTMAX_TILE_LINES; line += U8_LANES) {
        vf32 f[4], o[4];
        EACH (i, 4) {
            f[i] = f32_load(factors + line + i * F32_LANES);
            o[i] = f32_load(offsets + line + i * F32_LANES);
        }
        for (size_t at = line; at < end; at += AC_SOFTMAX_TILE_LINES)
            u8_store(tile + at, scaled(values + at, f, o, code));
    }
}

const ac_quantized_softmax_kernels AC_SIMD(ac_byte_softmax) = {weigh, scale, weigh_tile,
                                                               scale_tile};
