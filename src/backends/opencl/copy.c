#include "backends/opencl/copy.h"

#include "backends/opencl/variants.h"

extern const ac_cl_source ac_cl_strided_copy;

/* Passes the arguments that every kernel takes. `size` is that of dst's values. */
static ac_cl_launch start(const ac_call *call, const char *name, const ac_loop *loop, size_t size,
                          ac_address dst, ac_address src)
{
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_strided_copy, name);
    ac_cl_build_alone(&launch);
    ac_cl_limit_axes(&launch, loop->rank);
    ac_cl_loop(&launch, loop);
    ac_cl_buffer(&launch, dst);
    ac_cl_buffer(&launch, src);
    ac_cl_constant(&launch, "SIZE", (int64_t)size);
    return launch;
}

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
    /* Finding a row costs more than copying a value, but a discrete GPU wants neighbouring items to
     * take neighbouring values. */
    int width = is_dense                                            ? 16 / (int)size
                : ac_cl_device_of(call)->kind == AC_CL_DISCRETE_GPU ? 1
                                                                    : 4;

    ac_cl_launch launch = start(call, "strided_copy", loop, size, dst, src);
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
        start(call, size == sizeof(float) ? "widen" : "narrow", &loop, size, dst->at, src->at);
    ac_cl_use_whole_vectors(&launch,
                            ac_cl_loop_has_whole_vectors(call, &loop, 0, dst->at, size, 4) &&
                                ac_cl_loop_has_whole_vectors(call, &loop, 1, src->at,
                                                             ac_data_type_size(src->info.type), 4));
    return ac_cl_run_loop(&launch, &loop, 4);
}
