/* The elementwise functions: quantisation, dequantisation and the output stage. */
#pragma once

#include <arm_compute/functions/quantization.h>

#include "backends/cpu/elementwise.h"
#include "core/activation.h"
#include "core/quantization.h"
#include "ops/rules.h"

typedef enum ac_quantization_kind {
    AC_QUANTIZE,
    AC_DEQUANTIZE,
    AC_REQUANTIZE,
    AC_QUANTIZATION_KINDS
} ac_quantization_kind;

static inline ac_quantization ac_quantization_from(ac_quantization_params params)
{
    return (ac_quantization){.scale = params.scale, .zero_point = params.zero_point};
}

/* For `infer`: an input is of one of these types, with scales that can be computed with. If it has
 * several, they must be on `axis`, which is AC_NO_AXIS to refuse them. */
enum { AC_NO_AXIS = -1 };
ac_status ac_expect_quantized(const ac_call *call, int index, unsigned types, int axis);

/* The same for an output of one scale, and the activation that is fused into it. */
ac_status ac_expect_requantized(const ac_tensor_info *dst, unsigned types,
                                ac_activation activation);

/* Each value is multiplied by an F32 factor. The factors are packed, and broadcast to the rest. */
const char *ac_plan_factors(ac_call *call);
void ac_pack_factors(const ac_call *call);

/* A call's operands in their stored types; `bias` is the factors again if there is none. */
typedef struct ac_quantization_work {
    ac_operand dst, src, factors, bias;
    struct ac_quantization_constants {
        ac_output_range range; /* for dequantisation, only the zero point, which is the input's */
        int32_t bias_mask;     /* all ones if there is a bias */
    } constants;
} ac_quantization_work;

ac_quantization_work ac_quantization_work_of(const ac_call *call);

/* Their params are the constants, and their integers are S32. */
typedef struct ac_quantization_kernels {
    ac_elementwise_kernel *of[AC_QUANTIZATION_KINDS];
} ac_quantization_kernels;
AC_DECLARE_KERNEL(const ac_quantization_kernels, ac_quantizers);

extern const ac_implementation ac_quantization_cpu, ac_quantization_cl;
