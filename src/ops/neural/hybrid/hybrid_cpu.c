/* A row at a time, in plain loops. */
#include "backends/cpu/dynamic_quantization.h"
#include "backends/cpu/elementwise.h"
#include "ops/neural/hybrid/hybrid.h"

static const char *plan(ac_call *call)
{
    call->scratch_bytes = (size_t)ac_hybrid_sizes_of(call).depth * (sizeof(float) + 1);
    return NULL;
}

/* Value `index` of a column, in a dense table of integers. */
static int integer_at(const ac_operand *table, int bits, int64_t column, int64_t index)
{
    if (ac_tensor_info_elements(&table->info) == 1)
        column = 0;
    const uint8_t *row = ac_row(table, column);
    int value = bits == 8 ? row[index] : row[index / 2] >> index % 2 * 4 & 15;
    int middle = 1 << (bits - 1);
    return (table->info.type == AC_TYPE_S8 ? value ^ middle : value) - middle;
}

static void round_row(const ac_call *call, float *rounded, const float *row, ac_value_range whole)
{
    ac_row_quantization kind = ((const ac_hybrid_fully_connected_params *)call->params)->rows;
    const ac_dynamic_kernels *kernels = AC_KERNEL(call, ac_dynamic_quantizer);
    ac_hybrid_sizes sizes = ac_hybrid_sizes_of(call);
    uint8_t *bytes = (uint8_t *)(rounded + sizes.depth);
    int64_t step = kind == AC_ROWS_BY_BLOCK ? sizes.block_size : sizes.depth;
    for (int64_t first = 0; first < sizes.depth; first += step) {
        size_t count = (size_t)ac_min(step, sizes.depth - first);
        ac_value_range own = kernels->widen((ac_value_range){0}, row + first, count);
        ac_dynamic_scale by = kind == AC_ROWS_BY_TENSOR    ? ac_tensor_scale(whole)
                              : kind == AC_ROWS_ASYMMETRIC ? ac_asymmetric_scale(own)
                                                           : ac_symmetric_scale(own);
        kernels->quantize(bytes, row + first, count, by, 0);
        for (size_t k = 0; k < count; k++)
            rounded[first + k] = by.scale * (float)(bytes[k] - by.zero_point);
    }
}

static float multiply(const ac_call *call, ac_hybrid_sizes sizes, const float *row, int64_t column)
{
    const ac_operand *scales = &call->inputs[AC_HYBRID_SCALES];
    const ac_operand *zeros = &call->inputs[AC_HYBRID_ZERO_POINTS];
    bool one_scale = ac_tensor_info_elements(&scales->info) == 1;
    bool one_zero =
        zeros->present && ac_tensor_info_elements(&zeros->info) == 1 && zeros->info.rank < 2;
    double total = 0;
    for (int64_t block = 0, k = 0; block < sizes.blocks; block++) {
        int zero = zeros->present ? integer_at(zeros, sizes.bits, column, one_zero ? 0 : block) : 0;
        double sum = 0;
        for (; k < ac_min((block + 1) * sizes.block_size, sizes.depth); k++)
            sum += (double)row[k] *
                   (integer_at(&call->inputs[AC_WEIGHTS], sizes.bits, column, k) - zero);
        total += sum * ((float *)scales->at.data)[one_scale ? 0 : column * sizes.blocks + block];
    }
    return (float)total;
}

static ac_status run(const ac_call *call)
{
    const ac_hybrid_fully_connected_params *params = call->params;
    const ac_operand *bias = &call->inputs[AC_HYBRID_BIAS];
    const ac_operand *residual = &call->inputs[AC_HYBRID_RESIDUAL];
    ac_hybrid_sizes sizes = ac_hybrid_sizes_of(call);
    const float *src = call->inputs[AC_SRC].at.data;
    float *dst = call->outputs[0].at.data;
    ac_value_range whole = ac_range_of_matrix(call, src, 0, 1, sizes.rows * sizes.depth);
    for (int64_t y = 0; y < sizes.rows; y++) {
        const float *row = src + y * sizes.depth;
        if (params->rows != AC_ROWS_F32) {
            round_row(call, call->scratch.data, row, whole);
            row = call->scratch.data;
        }
        for (int64_t x = 0, i = y * sizes.columns; x < sizes.columns; x++, i++)
            dst[i] = multiply(call, sizes, row, x) +
                     (bias->present ? ((float *)bias->at.data)[x] : 0) +
                     (residual->present ? ((float *)residual->at.data)[i] : 0);
    }
    ac_activate(call, params->activation, dst, (size_t)(sizes.rows * sizes.columns));
    return AC_OK;
}

const ac_implementation ac_hybrid_fully_connected_cpu = {.name = "gemm", .plan = plan, .run = run};
