/* What the quantised layers other than products share. */
#pragma once

#include "backends/cpu/elementwise.h"
#include "core/quantization.h"
#include "ops/rules.h"

enum { AC_LAYER_TYPES = AC_ASYMMETRIC8_TYPES | 1 << AC_TYPE_QSYMM16 };

static inline bool ac_is_quantized(const ac_tensor_info *info)
{
    return ac_type_in(info->type, AC_QUANTIZED_TYPES);
}

/* For `infer`: makes `usual` the info of output 0. If that is quantised, the inputs' scales are
 * checked, and the caller's dst may have any of `types` and a quantisation of its own. */
ac_status ac_infer_layer_output(ac_call *call, ac_tensor_info usual, unsigned types);

/* The quantisation that divides the range from `low` to `high` evenly; QSYMM16 mirrors it. */
ac_quantization ac_quantization_over(ac_data_type type, float low, float high);

/* Whether equal bits mean equal values. */
static inline bool ac_same_encoding(const ac_tensor_info *a, const ac_tensor_info *b)
{
    return a->type == b->type && ac_same_quantization(a, b);
}

static inline ac_operand ac_stored_operand(ac_operand operand)
{
    operand.info.type = ac_stored_type(operand.info.type);
    return operand;
}

/* Kernels see every byte as unsigned: `flip` is XORed into it, and is added to the rest. */
typedef struct ac_byte_code {
    uint8_t flip, zero_point, low, high;
} ac_byte_code;

ac_byte_code ac_byte_code_of(const ac_tensor_info *info, ac_activation clamp);

/* A function of one quantised value is a table, with an entry of dst's type for each bit pattern
 * of src's. */
size_t ac_table_bytes(const ac_tensor_info *src, const ac_tensor_info *dst);

/* Dequantises each value, applies an F32 kernel unless it is NULL, and quantises the result. The
 * kernel is a portable one, so that the table does not depend on the processor. */
void ac_fill_table(void *table, const ac_tensor_info *src, const ac_tensor_info *dst,
                   ac_elementwise_kernel *kernel, const void *params);
void ac_fill_activation_table(void *table, const ac_tensor_info *src, const ac_tensor_info *dst,
                              ac_activation activation);

/* On either target. */
ac_status ac_look_up(const ac_call *call, const ac_operand *dst, const ac_operand *src,
                     ac_address table);

/* An operator's quantised implementations, if `fill` packs the table from input 0 to output 0. */
const char *ac_plan_table(ac_call *call);
ac_status ac_run_table(const ac_call *call);
#define AC_TABLE_ON(device, fill)                                                                  \
    &(const ac_implementation)                                                                     \
    {                                                                                              \
        .name = "table", .target = (device), .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},          \
        .is_quantized = true, .plan = ac_plan_table, .pack = (fill), .run = ac_run_table           \
    }
