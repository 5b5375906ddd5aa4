#include "backends/opencl/elementwise.h"
#include "backends/opencl/gemm.h"
#include "ops/neural/recurrent/recurrent.h"

extern const ac_cl_source ac_cl_recurrent;

typedef struct state {
    ac_recurrent layer;
    ac_cl_gemm gemms[AC_RECURRENT_PRODUCTS];
} state;

static const char *plan(ac_call *call)
{
    state *own = call->state;
    if (ac_recurrent_is_hybrid(call))
        return "its weights are quantised";
    ac_recurrent_plan(call);
    const char *reason = ac_recurrent_check_32_bits(call);
    for (int i = 0; !reason && i < AC_RECURRENT_PRODUCTS; i++) {
        const ac_recurrent_product *product = &own->layer.products[i];
        own->gemms[i] = (ac_cl_gemm){
            .type = AC_TYPE_F32,
            .batches = own->layer.directions,
            .rows = product->rows,
            .columns = product->columns,
            .channels = product->depth,
            .is_b_packed_input = true,
        };
        if (product->rows)
            reason = ac_cl_gemm_plan(call, &own->gemms[i]);
    }
    return reason;
}

static void pack(const ac_call *call)
{
    const state *own = call->state;
    for (int i = 0; i < AC_RECURRENT_PRODUCTS; i++) {
        const ac_recurrent_product *product = &own->layer.products[i];
        if (!product->rows)
            continue;
        const size_t *strides = call->inputs[product->input].info.strides;
        ac_cl_gemm_weights weights = {
            .at.data = ac_recurrent_weights(call, product),
            .batch_stride = strides[0],
            .column_stride = strides[1],
            .depth_strides = {0, 0, strides[2]},
        };
        ac_cl_gemm_pack(call, &own->gemms[i], &weights);
    }
}

static ac_status multiply(const ac_call *call, int index, ac_address from, ac_address to)
{
    const state *own = call->state;
    const ac_recurrent_product *product = &own->layer.products[index];
    ac_cl_gemm_job job = {
        .a = {from, product->from_batch_stride, (size_t)product->depth * sizeof(float),
              sizeof(float)},
        .dst = {to, (size_t)product->rows * product->to_row_stride, product->to_row_stride,
                sizeof(float)},
        .alpha = 1,
    };
    return ac_cl_gemm_run(call, &own->gemms[index], &job);
}

static ac_status advance(const ac_call *call, ac_recurrent_phase phase, int64_t step)
{
    static const int inputs[] = {AC_RECURRENT_BIAS, AC_RECURRENT_LENGTHS, AC_RECURRENT_PEEPHOLES,
                                 AC_RECURRENT_PROJECTION_BIAS, AC_RECURRENT_GATE_SCALES};
    const ac_recurrent *layer = call->state;
    const ac_recurrent_params *params = &layer->params;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_recurrent, "advance");
    for (int i = 0; i < AC_RECURRENT_BUFFERS; i++)
        ac_cl_buffer(&launch, ac_recurrent_scratch(call, i));
    for (int i = 0; i < AC_COUNT(inputs); i++) {
        bool present = inputs[i] < call->input_count && call->inputs[inputs[i]].present;
        ac_cl_buffer(&launch, present ? call->inputs[inputs[i]].at : (ac_address){0});
    }
    ac_cl_buffer(&launch, call->outputs[0].present ? call->outputs[0].at : (ac_address){0});
    ac_cl_int4(&launch, layer->units, layer->outputs, layer->gates, layer->steps);
    ac_cl_int(&launch, layer->batch);
    ac_cl_int4(&launch, layer->src_rows[0], layer->src_rows[1], layer->steps * layer->batch, 0);
    ac_cl_int4(&launch, layer->dst_rows[0], layer->dst_rows[1], layer->dst_rows[2], 0);
    ac_cl_int(&launch, phase);
    ac_cl_int(&launch, step);
    ac_cl_int(&launch, params->direction == AC_DIRECTION_REVERSE);
    ac_cl_int(&launch, params->coupled_gates);
    ac_cl_float(&launch, params->clip);
    ac_cl_float(&launch, params->cell_clip);
    ac_cl_float(&launch, params->projection_clip);
    ac_cl_fuse_several(&launch, (ac_activation[]){params->gate, params->candidate, params->output},
                       3);
    launch.item_work = 64 * ac_divide_up(layer->gates * layer->units, AC_CL_GROUP_SIZE);
    return ac_cl_run_groups(&launch, layer->batch, layer->directions, 1);
}

const ac_recurrent_target ac_recurrent_on_cl = {ac_cl_zero, multiply, advance};

static ac_status run(const ac_call *call)
{
    return ac_recurrent_run(call, &ac_recurrent_on_cl);
}

const ac_implementation ac_recurrent_cl = {
    .name = "gemm",
    .target = AC_TARGET_OPENCL,
    .state_size = sizeof(state),
    .packed_inputs = AC_RECURRENT_PACKED,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
