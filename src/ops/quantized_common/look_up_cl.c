#include "backends/opencl/elementwise.h"
#include "ops/quantized_common/look_up.h"

extern const ac_cl_source ac_cl_quantized_table;

ac_status ac_look_up_cl(const ac_call *call, const ac_operand *dst, const ac_operand *src,
                        ac_address table)
{
    ac_operand first_entry = ac_operand_at(ac_array_info(dst->info.type, (ac_list){0}), table, 0);
    ac_cl_elementwise_work work = {
        .source = &ac_cl_quantized_table,
        .kernel = "look_up",
        .dst = dst,
        .sources = {src, &first_entry},
    };
    return ac_cl_elementwise_run(call, &work);
}
