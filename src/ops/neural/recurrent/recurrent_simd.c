#include "ops/neural/recurrent/recurrent.h"
#include "simd/simd.h"

static void accumulate(float *dst, const float *a, const float *b, size_t count)
{
    for (size_t x = 0; x < count; x += F32_LANES) {
        size_t lanes = count - x;
        vf32 sum = f32_add(f32_load_first(dst + x, lanes), f32_load_first(a + x, lanes));
        f32_store_first(dst + x, b ? f32_add(sum, f32_load_first(b + x, lanes)) : sum, lanes);
    }
}

static void multiply_add(float *dst, const float *a, const float *b, const float *c, size_t count)
{
    for (size_t x = 0; x < count; x += F32_LANES) {
        size_t lanes = count - x;
        vf32 sum = c ? f32_load_first(c + x, lanes) : f32_splat(0);
        sum = f32_fma(sum, f32_load_first(a + x, lanes), f32_load_first(b + x, lanes));
        f32_store_first(dst + x, sum, lanes);
    }
}

static void blend(float *dst, const float *share, const float *a, const float *b, size_t count)
{
    for (size_t x = 0; x < count; x += F32_LANES) {
        size_t lanes = count - x;
        vf32 part = f32_load_first(share + x, lanes), rest = f32_subtract(f32_splat(1), part);
        vf32 sum = f32_multiply(part, f32_load_first(a + x, lanes));
        f32_store_first(dst + x, f32_fma(sum, rest, f32_load_first(b + x, lanes)), lanes);
    }
}

const ac_recurrent_kernels AC_SIMD(ac_recurrent_table) = {accumulate, multiply_add, blend};
