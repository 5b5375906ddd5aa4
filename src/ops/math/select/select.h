#pragma once

#include <arm_compute/functions/comparison.h>

#include "backends/cpu/elementwise.h"
#include "ops/rules.h"

/* An integer type of the same size: selection only moves bits. */
static inline ac_data_type ac_select_bits(ac_data_type type)
{
    size_t size = ac_data_type_size(type);
    return size == 1 ? AC_TYPE_U8 : size == 2 ? AC_TYPE_U16 : size == 4 ? AC_TYPE_S32 : AC_TYPE_U64;
}

/* By the size of a value. The condition has that size too. */
typedef struct ac_select_kernels {
    ac_elementwise_kernel *of_size[sizeof(uint64_t) + 1];
} ac_select_kernels;
AC_DECLARE_KERNEL(const ac_select_kernels, ac_select_table);

extern const ac_implementation ac_select_cpu, ac_select_cl;
