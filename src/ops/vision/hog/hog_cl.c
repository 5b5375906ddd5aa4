#include "backends/opencl/launch.h"
#include "ops/vision/hog/hog.h"

extern const ac_cl_source ac_cl_hog, ac_cl_hog_blocks;

/* `polar` are the magnitude and the angle, which goes up to `period`. */
static ac_status find_gradient(const ac_call *call, const ac_operand *polar,
                               const ac_operand *image, int padding, float period)
{
    const ac_hog_params *params = call->params;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_hog, "gradient");
    ac_cl_image(&launch, image);
    ac_cl_image(&launch, &polar[0]);
    ac_cl_image(&launch, &polar[1]);
    ac_cl_int(&launch, padding);
    ac_cl_int(&launch, params->linear);
    ac_cl_int(&launch, params->signed_angles);
    ac_cl_float(&launch, period);
    return ac_cl_run(&launch, polar->info.shape[1], polar->info.shape[0], 1);
}

static ac_status run_gradient(const ac_call *call)
{
    const ac_hog_params *params = call->params;
    return find_gradient(call, call->outputs, &call->inputs[0], 0,
                         params->signed_angles ? 360 : 180);
}

const ac_implementation ac_hog_gradient_cl = {
    .name = "pixels",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run_gradient,
};

static ac_tensor_info padded_info(const ac_hog *self, const ac_tensor_info *image)
{
    int both_sides = 2 * self->model.params.padding;
    return ac_image_info(AC_FORMAT_F32, image->shape[0] + both_sides, image->shape[1] + both_sides);
}

static ac_status describe(const ac_call *call, const ac_operand *blocks, const ac_operand *image)
{
    const ac_hog *self = call->state;
    const ac_hog_params *params = &self->model.params;
    const int64_t *shape = blocks->info.shape;
    ac_tensor_info padded = padded_info(self, &image->info);
    ac_operand polar[] = {
        ac_operand_at(padded, call->scratch, self->own),
        ac_operand_at(padded, call->scratch, self->own + ac_tensor_info_dense_size(&padded)),
    };
    AC_TRY(find_gradient(call, polar, image, params->padding, (float)params->bins));

    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_hog_blocks, "sum_cells");
    ac_cl_image(&launch, &polar[0]);
    ac_cl_image(&launch, &polar[1]);
    ac_cl_tensor(&launch, blocks);
    ac_cl_buffer(&launch, ac_address_plus(call->packed, self->weights));
    ac_cl_int(&launch, params->cell_size);
    ac_cl_int(&launch, self->model.cells);
    ac_cl_int(&launch, params->block_stride);
    ac_cl_constant(&launch, "BINS", params->bins);
    launch.item_work = 16 * (int64_t)params->cell_size * params->cell_size * params->bins;
    AC_TRY(ac_cl_run(&launch, shape[1], shape[0], self->model.cells * self->model.cells));

    launch = ac_cl_kernel(call, &ac_cl_hog_blocks, "normalize_blocks");
    ac_cl_tensor(&launch, blocks);
    ac_cl_int(&launch, params->norm);
    ac_cl_float(&launch, params->clip);
    ac_cl_constant(&launch, "BINS", params->bins); /* to share the program */
    launch.item_work = 16 * shape[2];
    return ac_cl_run(&launch, shape[1], shape[0], 1);
}

static ac_status begin(const ac_call *call)
{
    const ac_hog *self = call->state;
    return ac_cl_zero(call, ac_address_plus(call->scratch, self->counter), sizeof(int32_t));
}

static ac_cl_launch candidates_kernel(const ac_call *call, const char *name)
{
    const ac_hog *self = call->state;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_hog, name);
    ac_cl_buffer(&launch, ac_address_plus(call->scratch, self->candidates));
    ac_cl_buffer(&launch, ac_address_plus(call->scratch, self->counter));
    return launch;
}

static ac_status score(const ac_call *call, const ac_operand *blocks, ac_hog_placement placement)
{
    const ac_hog *self = call->state;
    const ac_hog_model *model = &self->model;
    const ac_hog_params *params = &model->params;
    ac_cl_launch launch = candidates_kernel(call, "score_windows");
    ac_cl_tensor(&launch, blocks);
    ac_cl_buffer(&launch, call->inputs[1].at);
    ac_cl_int4(&launch, model->window_blocks[1], model->window_blocks[0], model->window_step, 0);
    ac_cl_int4(&launch, params->window_width, params->window_height, params->window_stride,
               params->padding);
    ac_cl_bytes(&launch, &placement, sizeof placement);
    ac_cl_float(&launch, params->threshold);
    launch.item_work = 2 * call->inputs[1].info.shape[0];
    return ac_cl_run(&launch, ac_hog_windows(model, &blocks->info, 1),
                     ac_hog_windows(model, &blocks->info, 0), 1);
}

static ac_status list(const ac_call *call, float overlap)
{
    ac_cl_launch launch = candidates_kernel(call, "list_detections");
    ac_cl_image(&launch, &call->outputs[0]);
    ac_cl_buffer(&launch, call->outputs[1].at);
    ac_cl_float(&launch, overlap);
    return ac_cl_run_groups(&launch, 1, 1, 1);
}

static const ac_hog_backend backend = {&ac_scale_bilinear_cl, describe, begin, score, list};

static const char *plan(ac_call *call)
{
    ac_hog *self = call->state;
    ac_hog_plan(call, &backend);
    if (call->op->variant != AC_HOG_DETECTOR) {
        ac_tensor_info padded = padded_info(self, &call->inputs[0].info);
        self->own =
            ac_reserve(&call->scratch_bytes,
                       ac_size_multiply(padded.shape[0] * padded.shape[1], 2 * sizeof(float)));
    }
    return NULL;
}

static void pack(const ac_call *call)
{
    ac_hog_pack(call, &backend);
}

static ac_status run(const ac_call *call)
{
    return ac_hog_run(call, &backend);
}

const ac_implementation ac_hog_cl = {
    .name = "cells",
    .target = AC_TARGET_OPENCL,
    .strides.inputs = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_hog),
    .plan = plan,
    .pack = pack,
    .run = run,
};
