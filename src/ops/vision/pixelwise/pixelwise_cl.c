#include "backends/opencl/elementwise.h"
#include "backends/opencl/variants.h"
#include "ops/vision/pixelwise/pixelwise.h"

extern const ac_cl_source ac_cl_pixelwise, ac_cl_table_lookup;

static ac_status run(const ac_call *call)
{
    static const ac_data_type by_size[] = {
        [1] = AC_TYPE_U8, [2] = AC_TYPE_S16, [4] = AC_TYPE_S32, [8] = AC_TYPE_S64};
    /* The sign means nothing to bits, so one program serves each size. */
    ac_operand operands[] = {call->outputs[0], call->inputs[0],
                             call->inputs[call->input_count - 1]};
    for (int i = 0; i < AC_COUNT(operands); i++)
        operands[i].info.type = by_size[ac_data_type_size(operands[i].info.type)];

    ac_pixelwise_numbers numbers = ac_pixelwise_numbers_of(call);
    ac_cl_elementwise_work work = {
        .source = &ac_cl_pixelwise,
        .kernel = call->op->name,
        .dst = &operands[0],
        .sources = {&operands[1], call->input_count > 1 ? &operands[2] : NULL},
        .ints = {numbers.first, numbers.second, numbers.true_value, numbers.false_value},
    };
    return ac_cl_elementwise_run(call, &work);
}

const ac_implementation ac_pixelwise_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};

ac_status ac_cl_look_up(const ac_call *call, ac_address table, int64_t count, size_t stride)
{
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[0];
    ac_loop loop = ac_loop_over(2, (const ac_tensor_info *[]){&dst->info, &src->info});
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_table_lookup,
                                       dst->info.type == AC_TYPE_U8 ? "look_up_u8" : "look_up_s16");
    size_t size = ac_data_type_size(dst->info.type);
    ac_cl_use_whole_vectors(&launch,
                            ac_cl_loop_has_whole_vectors(call, &loop, 0, dst->at, size, 4) &&
                                ac_cl_loop_has_whole_vectors(call, &loop, 1, src->at, size, 4));
    ac_cl_limit_axes(&launch, loop.rank);
    ac_cl_build_alone(&launch);
    ac_cl_loop(&launch, &loop);
    ac_cl_buffer(&launch, dst->at);
    ac_cl_buffer(&launch, src->at);
    ac_cl_buffer(&launch, table);
    ac_cl_int(&launch, count);
    ac_cl_int(&launch, (int64_t)stride);
    return ac_cl_run_loop(&launch, &loop, 4);
}

static ac_status look_up(const ac_call *call)
{
    const ac_operand *table = &call->inputs[1];
    return ac_cl_look_up(call, table->at, table->info.shape[0], table->info.strides[0]);
}

const ac_implementation ac_table_lookup_cl = {
    .name = "elementwise",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = look_up,
};
