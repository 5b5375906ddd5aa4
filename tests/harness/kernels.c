#include "harness/kernels.h"

#include "backends/cpu/product/product.h"

#include <math.h>

/* Portable C rounds each product, and keeps subnormals. Vector units fuse the product with the sum,
 * but for Armv7's NEON, which flushes subnormals to zero. */
static bool computes_as_portable_c(const ac_product_kernel *kernel)
{
    enum { LANES = AC_MAX_VECTOR_BYTES / sizeof(float) };
    const float a = 1 + 0x1p-12f, b[LANES] = {a, 0x1p-130f}, bias[LANES] = {-1};
    float dst[2];
    kernel->multiply[0](&(ac_product_block){.pointers = (const void *[]){&a},
                                            .segments = 1,
                                            .length = 1,
                                            .rows = 1,
                                            .columns = 2,
                                            .panel = b,
                                            .bias = bias,
                                            .dst = dst,
                                            .low = -INFINITY,
                                            .high = INFINITY});
    return dst[0] == 0x1p-11f && dst[1] != 0;
}

const char *test_observed_isa(ac_context *context)
{
    const ac_product_kernel *kernel = AC_KERNEL(&(ac_call){.context = context}, ac_product_f32);
    if (computes_as_portable_c(kernel))
        return "portable";
    return kernel->column_step == 16 ? "avx512" : kernel->column_step == 8 ? "avx2" : "neon";
}
