#include "ops/math/arithmetic/quantized_arithmetic.h"

#include <math.h>

/* With fewer bits of fraction, the multipliers could be wrong by over a quarter of a step. With
 * more, the zero point would not fit into the sum. */
enum { LEAST_SHIFT = 10, LARGEST_SHIFT = 22 };

ac_combination ac_combination_of(ac_arithmetic operation)
{
    switch (operation) {
    case AC_ADD:
    case AC_SUBTRACT: return AC_COMBINE_SUM;
    case AC_MULTIPLY: return AC_COMBINE_PRODUCT;
    case AC_MINIMUM: return AC_COMBINE_MINIMUM;
    case AC_MAXIMUM: return AC_COMBINE_MAXIMUM;
    case AC_SQUARED_DIFF: return AC_COMBINE_SQUARED_SUM;
    case AC_PRELU: return AC_COMBINE_PRELU;
    default: return AC_COMBINE_NONE;
    }
}

static void find_factors(const ac_arithmetic_task *task, double dst, float *factors)
{
    double a = task->a->info.quantization.scale, b = task->b->info.quantization.scale;
    if (task->operation == AC_SQUARED_DIFF)
        dst = sqrt(dst);
    double exact[] = {a / dst, b / dst};
    if (task->operation == AC_MULTIPLY)
        exact[0] *= b * task->scale;
    if (task->operation == AC_PRELU)
        exact[1] *= a;
    if (task->operation == AC_SUBTRACT || task->operation == AC_SQUARED_DIFF)
        exact[1] = -exact[1];
    /* Finite terms make no NaN. */
    for (int i = 0; i < 2; i++)
        factors[i] = (float)fmin(fmax(exact[i], -0x1p90), 0x1p90);
}

static void try_fixed_point(ac_quantized_arithmetic *own)
{
    float largest = fmaxf(fabsf(own->factors[0]), fabsf(own->factors[1]));
    for (int shift = LARGEST_SHIFT; shift >= LEAST_SHIFT; shift--) {
        if (ldexpf(largest, shift) > INT16_MAX)
            continue;
        own->combination = AC_COMBINE_FIXED_SUM;
        own->shift = shift;
        for (int i = 0; i < 2; i++)
            own->multipliers[i] = (int16_t)rintf(ldexpf(own->factors[i], shift));
        return;
    }
}

ac_quantized_arithmetic ac_quantized_arithmetic_of(const ac_arithmetic_task *task,
                                                   const ac_tensor_info *dst)
{
    const ac_tensor_info *a = &task->a->info, *b = &task->b->info;
    ac_quantized_arithmetic own = {
        .combination = ac_combination_of(task->operation),
        .zero_points = {a->quantization.zero_point, b->quantization.zero_point},
        .range = ac_output_range_of(dst, task->activation),
        .is_bytes = !((1u << a->type | 1u << b->type | 1u << dst->type) & ~AC_QUANTIZED8_TYPES),
        .a = ac_byte_code_of(a, (ac_activation){0}),
        .b = ac_byte_code_of(b, (ac_activation){0}),
        .dst = ac_byte_code_of(dst, task->activation),
    };
    find_factors(task, dst->quantization.scale, own.factors);
    if (own.is_bytes && own.combination == AC_COMBINE_SUM)
        try_fixed_point(&own);
    return own;
}

const char *ac_plan_quantized_arithmetic(ac_call *call)
{
    ac_arithmetic_task task = ac_arithmetic_task_of(call);
    *(ac_quantized_arithmetic *)call->state =
        ac_quantized_arithmetic_of(&task, &call->outputs[0].info);
    return NULL;
}

static ac_status run(const ac_call *call)
{
    const ac_quantized_arithmetic *own = call->state;
    const ac_combination_kernels *kernels = AC_KERNEL(call, ac_combinations);
    ac_operand a = ac_stored_operand(call->inputs[0]), b = ac_stored_operand(call->inputs[1]);
    ac_operand dst = ac_stored_operand(call->outputs[0]);
    ac_elementwise work = {kernels->s32, own, .dst = &dst, .sources = {&a, &b}};
    if (own->is_bytes)
        work.kernel = kernels->bytes[own->combination];
    else
        work.result_type = work.source_types[0] = work.source_types[1] = AC_TYPE_S32;
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_quantized_arithmetic_cpu = {
    .name = "quantized",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(ac_quantized_arithmetic),
    .is_quantized = true,
    .plan = ac_plan_quantized_arithmetic,
    .run = run,
};
