#include "ops/neural/local_response/local_response.h"
#include "simd/maths.h"

static void add_squares(float *sums, const float *src, size_t count)
{
    for (size_t x = 0; x < count; x += F32_LANES) {
        vf32 value = f32_load_first(src + x, count - x);
        f32_store(sums + x, f32_fma(f32_load(sums + x), value, value));
    }
}

/* Nearly every network has one of the first two. */
SIMD_INLINE vf32 power_of(vf32 base, float beta)
{
    if (beta == 0.5f)
        return f32_sqrt(base);
    if (beta == 0.75f) {
        vf32 root = f32_sqrt(base);
        return f32_multiply(root, f32_sqrt(root));
    }
    return f32_exp(f32_multiply(f32_splat(beta), f32_log(base)));
}

static void divide(float *dst, const float *src, const float *sums, size_t count, size_t taps,
                   const ac_local_response *problem)
{
    vf32 kappa = f32_splat(problem->kappa), weight = f32_splat(problem->weight);
    float beta = problem->beta;
    for (size_t x = 0; x < count; x += F32_LANES) {
        vf32 sum = f32_load(sums + x);
        for (size_t tap = 1; tap < taps; tap++)
            sum = f32_add(sum, f32_load(sums + x + tap));
        vf32 divisor = power_of(f32_fma(kappa, weight, sum), beta);
        f32_store_first(dst + x, f32_divide(f32_load_first(src + x, count - x), divisor),
                        count - x);
    }
}

const ac_local_response_kernels AC_SIMD(ac_local_response_table) = {add_squares, divide};
