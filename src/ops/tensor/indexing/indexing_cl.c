#include "ops/tensor/indexing/indexing.h"

#include "backends/opencl/index_check.h"

extern const ac_cl_source ac_cl_indexing;

ac_status ac_indexing_cl(const ac_call *call, const ac_indexing *walk)
{
    const ac_tensor_info *indexed = &walk->indexed->info;
    if (ac_info_span(indexed) > INT32_MAX)
        return AC_UNSUPPORTED("%s spans more than the 2 GiB that kernels can index",
                              ac_describe(indexed).text);
    ac_loop places = {.rank = (int)ac_max(walk->depth, 1), .operands = 1, .shape = {1}};
    for (int i = 0; i < walk->depth; i++) { /* reversed, since kernels get the last axis first */
        places.shape[walk->depth - 1 - i] = indexed->shape[walk->first_axis + i];
        places.strides[0][walk->depth - 1 - i] = ac_stride(walk->indexed, walk->first_axis + i);
    }
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_indexing, "gather_or_scatter");
    ac_cl_loop(&launch, &walk->spread);
    ac_cl_loop(&launch, &walk->ordered);
    ac_cl_loop(&launch, &places);
    ac_cl_buffer(&launch, walk->compact->at);
    ac_cl_buffer(&launch, walk->indexed->at);
    ac_cl_buffer(&launch, walk->indices->at);
    ac_cl_int(&launch, ac_loop_size(&walk->ordered));
    ac_cl_int(&launch, walk->depth);
    ac_cl_int(&launch, walk->index_stride);
    ac_cl_int(&launch, walk->indices->info.type == AC_TYPE_S64);
    ac_cl_int(&launch, walk->action);
    ac_cl_int(&launch, (int64_t)ac_data_type_size(indexed->type));
    ac_cl_int(&launch, indexed->type == AC_TYPE_F32);
    ac_cl_int(&launch, walk->first_axis);
    ac_cl_int(&launch, call->op->variant);
    launch.item_work = 32 * ac_loop_size(&walk->ordered);
    int64_t length = walk->spread.shape[walk->spread.rank - 1];
    return ac_cl_run_checking_indices(&launch, length, ac_loop_size(&walk->spread) / length, 1);
}

static ac_status mask(const ac_call *call)
{
    const ac_triangle_params *params = call->params;
    const ac_tensor_info *info = &call->outputs[0].info;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_indexing, "triangle");
    ac_cl_image(&launch, &call->inputs[0]);
    ac_cl_image(&launch, &call->outputs[0]);
    ac_cl_int(&launch, info->shape[info->rank - 2]);
    ac_cl_int(&launch, params->upper);
    ac_cl_int(&launch, params->diagonal);
    ac_cl_int(&launch, (int64_t)ac_data_type_size(info->type));
    ac_cl_int(&launch, info->channels);
    return ac_cl_run(&launch, info->shape[info->rank - 1], ac_info_extent(info, 0, info->rank - 1),
                     1);
}

const ac_implementation ac_triangle_cl = {
    .name = "rows",
    .target = AC_TARGET_OPENCL,
    .f16 = AC_F16_TOO,
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .run = mask,
};
