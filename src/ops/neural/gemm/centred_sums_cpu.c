#include "backends/cpu/product/product.h"
#include "ops/neural/gemm/centred_sums.h"

static void *row_of(const ac_operand *operand, int64_t row)
{
    ac_matrix matrix = ac_matrix_of(operand);
    return matrix.data ? ac_advance(matrix.data, row * matrix.row_stride) : NULL;
}

static void centre_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const ac_operand *a = &call->inputs[AC_CENTRED_A];
    const int64_t *size = call->inputs[AC_CENTRED_B].info.shape;
    double zero_point = ac_scalar_load(a->info.type, call->inputs[AC_CENTRED_A_ZERO_POINT].at.data);
    ac_centred_row row = {
        .packed = call->packed.data,
        .depth = (size_t)size[0],
        .columns = (size_t)size[1],
        .sign = a->info.type == AC_TYPE_S8 ? 0x80 : 0,
        .zero_point = (uint32_t)(int32_t)zero_point,
    };
    for (int64_t m = begin; m < end; m++) {
        row.dst = row_of(&call->outputs[0], m);
        row.sums = row_of(&call->inputs[AC_CENTRED_SUMS], m);
        row.a = row_of(a, m);
        AC_KERNEL(call, ac_centre_row)(&row);
    }
}

static ac_status run(const ac_call *call)
{
    const ac_tensor_info *dst = &call->outputs[0].info;
    const int64_t *size = call->inputs[AC_CENTRED_B].info.shape;
    ac_parallel_for(call, ac_info_extent(dst, 0, dst->rank - 1), size[0] + size[1], centre_rows,
                    call);
    return AC_OK;
}

const ac_implementation ac_centred_sums_cpu = {AC_CENTRED_SUMS_IMPLEMENTATION, .run = run};
