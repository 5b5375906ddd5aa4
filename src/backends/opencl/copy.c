#include "backends/opencl/copy.h"

extern const ac_cl_source ac_cl_strided_copy;

/* A loop that is deeper than kernels take runs once for each step of its first axis. */
static ac_status copy_slices(const ac_call *call, const ac_loop *loop, size_t size, ac_address dst,
                             ac_address src)
{
    ac_loop slice = *loop;
    slice.shape[0] = 1;
    ac_loop_simplify(&slice);
    for (int64_t i = 0; i < loop->shape[0]; i++)
        AC_TRY(ac_cl_copy_loop(call, &slice, size, ac_address_plus(dst, i * loop->strides[0][0]),
                               ac_address_plus(src, i * loop->strides[1][0])));
    return AC_OK;
}

ac_status ac_cl_copy_loop(const ac_call *call, const ac_loop *loop, size_t size, ac_address dst,
                          ac_address src)
{
    if (loop->rank > AC_CL_LOOP_RANK)
        return copy_slices(call, loop, size, dst, src);
    int last = loop->rank - 1;
    bool is_dense =
        loop->strides[0][last] == (ptrdiff_t)size && loop->strides[1][last] == (ptrdiff_t)size;
    int width = is_dense ? 16 / (int)size : 1;

    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_strided_copy, "strided_copy");
    ac_cl_loop(&launch, loop);
    ac_cl_buffer(&launch, dst);
    ac_cl_buffer(&launch, src);
    ac_cl_int(&launch, (int64_t)size);
    ac_cl_int(&launch, width);
    return ac_cl_run_loop(&launch, loop, width);
}

ac_status ac_cl_copy(const ac_call *call, const ac_operand *dst, const ac_operand *src)
{
    ac_loop loop = ac_loop_over(2, (const ac_tensor_info *[]){&dst->info, &src->info});
    size_t size = ac_data_type_size(dst->info.type);
    if (size == ac_data_type_size(src->info.type))
        return ac_cl_copy_loop(call, &loop, size, dst->at, src->at);

    ac_cl_launch launch =
        ac_cl_kernel(call, &ac_cl_strided_copy, size == sizeof(float) ? "widen" : "narrow");
    ac_cl_loop(&launch, &loop);
    ac_cl_buffer(&launch, dst->at);
    ac_cl_buffer(&launch, src->at);
    return ac_cl_run_loop(&launch, &loop, 4);
}
