/* Every kernel of the matrix product. */
#include "backends/cpu/product/kernel.h"

#if defined(__aarch64__)
#define ON_AARCH64(row) row
#else
#define ON_AARCH64(row)
#endif

/* Best first, for each type. A row is ROW(build, needs, , name), or all the builds of a file. */
#define KERNELS(ROW)                                                                               \
    AC_VECTOR_BUILDS(ROW, , ac_product_f32)                                                        \
    ON_AARCH64(ROW(fp16, AC_FP16, , ac_product_f16))                                               \
    AC_INT8_EXTENSIONS(ROW, , ac_product_int8)                                                     \
    ON_AARCH64(ROW(pairs, AC_NEON, , ac_product_int8))                                             \
    AC_VECTOR_BUILDS(ROW, , ac_product_int8)

#define DECLARATION(build, needs, unused, name) extern const ac_product_kernel name##_##build;
#define ENTRY(build, needs, unused, name) {needs, &name##_##build},
KERNELS(DECLARATION) // NOLINT(readability-redundant-declaration)

static const struct {
    unsigned needs;
    const ac_product_kernel *kernel;
} kernels[] = {KERNELS(ENTRY)};

const ac_product_kernel *ac_product_kernel_for(ac_call *call, ac_data_type type)
{
    unsigned types = ac_type_in(type, AC_ASYMMETRIC8_TYPES) ? AC_ASYMMETRIC8_TYPES : 1u << type;
    const ac_cpu_context *cpu = (const ac_cpu_context *)call->context->host;
    for (int i = 0; i < AC_COUNT(kernels); i++) {
        if (kernels[i].kernel->is_slow_in_order && cpu->processor.works_in_order)
            continue;
        if (ac_may_use(call, AC_SME2) && !kernels[i].kernel->multiply_transposed)
            continue;
        if (ac_may_use(call, kernels[i].needs) && ac_type_in(kernels[i].kernel->type, types)) {
            call->extensions |= kernels[i].needs & AC_EXTENSIONS;
            return kernels[i].kernel;
        }
    }
    return NULL;
}
