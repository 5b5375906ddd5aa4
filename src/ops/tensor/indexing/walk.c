#include "ops/tensor/indexing/indexing.h"

#include "runtime/context.h"

ac_indexing ac_indexing_begin(int action, const ac_operand *compact, const ac_operand *indexed,
                              const ac_operand *indices)
{
    return (ac_indexing){
        compact, indexed, indices, action, .spread.operands = 3, .ordered.operands = 3, .depth = 1};
}

void ac_indexing_axis(ac_indexing *walk, int64_t size, ptrdiff_t compact, ptrdiff_t indexed,
                      ptrdiff_t indices)
{
    if (size == 1)
        return;
    ac_loop *loop = walk->action != AC_GATHER && indexed == 0 ? &walk->ordered : &walk->spread;
    int axis = loop->rank++;
    loop->shape[axis] = size;
    loop->strides[AC_COMPACT][axis] = compact;
    loop->strides[AC_INDEXED][axis] = indexed;
    loop->strides[AC_INDICES][axis] = indices;
}

ac_status ac_indexing_run(const ac_call *call, ac_indexing *walk)
{
    ptrdiff_t size = (ptrdiff_t)ac_data_type_size(walk->compact->info.type);
    ac_indexing_axis(walk, walk->compact->info.channels, size, size, 0);
    if (ac_loop_size(&walk->spread) == 0 || ac_loop_size(&walk->ordered) == 0)
        return AC_OK;
    ac_loop_simplify(&walk->spread);
    if (walk->ordered.rank == 0)
        ac_loop_simplify(&walk->ordered); /* gives it an axis; any others keep their order */
#if AC_WITH_OPENCL
    if (ac_context_is_device(call->context))
        return ac_indexing_cl(call, walk);
#endif
    return ac_indexing_cpu(call, walk);
}
