#include "ops/neural/hybrid/gather_dequantized.h"
#include "runtime/bad_index.h"

static int64_t index_at(const ac_call *call, int64_t place)
{
    const ac_operand *indices = &call->inputs[AC_GATHERED_INDICES];
    return indices->info.type == AC_TYPE_S64 ? ((const int64_t *)indices->at.data)[place]
                                             : ((const int32_t *)indices->at.data)[place];
}

static void gather_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    ac_block_kernel *dequantize = AC_KERNEL(call, ac_dequantize_block);
    ac_hybrid_sizes sizes = ac_gathered_sizes_of(call);
    for (int64_t place = begin; place < end; place++) {
        float *dst = (float *)call->outputs[0].at.data + place * sizes.depth;
        int64_t row = index_at(call, place);
        row += row < 0 ? sizes.columns : 0;
        ac_hybrid_integers all = ac_hybrid_integers_of(&call->inputs[AC_WEIGHTS], sizes.bits, row);
        for (int64_t block = 0; block < sizes.blocks; block++) {
            int64_t first = block * sizes.block_size;
            ac_hybrid_integers own = all;
            own.bytes += first * sizes.bits / 8;
            dequantize(dst + first, own, (size_t)ac_min(sizes.block_size, sizes.depth - first),
                       ac_hybrid_block_at(call, sizes.bits, row, block));
        }
    }
}

static ac_status run(const ac_call *call)
{
    ac_hybrid_sizes sizes = ac_gathered_sizes_of(call);
    for (int64_t place = 0; place < sizes.rows; place++) {
        int64_t index = index_at(call, place);
        if (index < ac_least_gathered_index(call) || index >= sizes.columns)
            return ac_bad_index(index, 0, sizes.columns);
    }
    ac_parallel_for(call, sizes.rows, 2 * sizes.depth, gather_rows, call);
    return AC_OK;
}

const ac_implementation ac_gather_dequantized_cpu = {.name = "rows", .f16 = AC_F16_TOO, .run = run};
