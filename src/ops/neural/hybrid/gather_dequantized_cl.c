#include "backends/opencl/index_check.h"
#include "ops/neural/hybrid/gather_dequantized.h"

extern const ac_cl_source ac_cl_gather_dequantized;

enum { VALUES_PER_ITEM = 4 };

/* The bytes from one row of scales or zero points to the next, or 0 for a single value. */
static int64_t row_stride(const ac_operand *table)
{
    return !table->present || ac_hybrid_is_single(table) ? 0 : (int64_t)table->info.strides[0];
}

static const char *plan(ac_call *call)
{
    bool fits = ac_info_span(&call->inputs[AC_HYBRID_SCALES].info) <= INT32_MAX;
    return fits ? NULL : "it has too many scales for 32 bits";
}

static ac_status run(const ac_call *call)
{
    const ac_operand *indices = &call->inputs[AC_GATHERED_INDICES];
    const ac_operand *scales = &call->inputs[AC_HYBRID_SCALES];
    const ac_operand *zero_points = &call->inputs[AC_HYBRID_ZERO_POINTS];
    ac_hybrid_sizes sizes = ac_gathered_sizes_of(call);
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_gather_dequantized, "gather_dequantized");
    ac_cl_define_type(&launch, "INDEX", indices->info.type);
    ac_cl_define_type(&launch, "SCALE", scales->info.type);
    ac_cl_buffer(&launch, indices->at);
    ac_cl_image(&launch, &call->inputs[AC_WEIGHTS]);
    ac_cl_buffer(&launch, scales->at);
    ac_cl_buffer(&launch, zero_points->present ? zero_points->at : (ac_address){0});
    ac_cl_int4(&launch, row_stride(scales), row_stride(zero_points), sizes.block_size,
               ac_least_gathered_index(call));
    ac_cl_int(&launch, call->inputs[AC_WEIGHTS].info.type == AC_TYPE_S8);
    ac_cl_constant(&launch, "BITS", sizes.bits);
    ac_cl_image(&launch, &call->outputs[0]);
    return ac_cl_run_checking_indices(&launch, ac_divide_up(sizes.depth, VALUES_PER_ITEM),
                                      sizes.rows, 1);
}

const ac_implementation ac_gather_dequantized_cl = {
    .name = "rows", .target = AC_TARGET_OPENCL, .f16 = AC_F16_TOO, .plan = plan, .run = run};
