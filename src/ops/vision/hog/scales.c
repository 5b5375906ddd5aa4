/* The way from an image to a list, over every scale, which all targets share. */
#include "ops/vision/hog/hog.h"

#include <math.h>

static double scale_at(const ac_hog_model *model, int number)
{
    return pow(model->params.scale_step, number);
}

static ac_tensor_info scaled_info(const ac_hog_model *model, const ac_tensor_info *image,
                                  int number)
{
    double scale = scale_at(model, number);
    return ac_image_info(AC_FORMAT_U8, llround((double)image->shape[0] / scale),
                         llround((double)image->shape[1] / scale));
}

int ac_hog_count_scales(const ac_hog_model *model, const ac_tensor_info *image)
{
    for (int count = 1;; count++) {
        ac_tensor_info next = scaled_info(model, image, count);
        if (count > AC_HOG_MAX_SCALES || next.shape[0] < model->params.window_height ||
            next.shape[1] < model->params.window_width)
            return count;
    }
}

/* A call of scale, for a number from 1 on. Without memory, it serves to plan. */
static ac_call scaling(const ac_call *call, int number, ac_operand *scaled)
{
    static const ac_scale_params bilinear;
    ac_hog *self = call->state;
    ac_tensor_info info = scaled_info(&self->model, &call->inputs[0].info, number);
    *scaled = (ac_operand){.present = true, .info = ac_info_resolved(&info)};
    ac_call part = *call;
    part.params = &bilinear;
    part.outputs = scaled;
    part.input_count = part.output_count = 1;
    part.state = &self->scales[number].state;
    part.packed_bytes = 0;
    if (call->packed.data)
        part.packed.data = ac_advance(call->packed.data, self->scales[number].packed);
    part.packed.offset += self->scales[number].packed;
    return part;
}

static int64_t count_windows(const ac_hog_model *model, const ac_tensor_info *blocks)
{
    return ac_hog_windows(model, blocks, 0) * ac_hog_windows(model, blocks, 1);
}

/* Returns how many windows there are. */
static int64_t plan_scales(ac_call *call, const ac_hog_backend *backend)
{
    ac_hog *self = call->state;
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_tensor_info blocks = ac_hog_blocks_info(&self->model, src);
    self->scale_count = ac_hog_count_scales(&self->model, src);
    self->scaled = ac_reserve(&call->scratch_bytes, ac_tensor_info_dense_size(src));
    self->blocks = ac_reserve(
        &call->scratch_bytes,
        ac_size_multiply(blocks.shape[0] * blocks.shape[1] * blocks.shape[2], sizeof(float)));
    int64_t windows = count_windows(&self->model, &blocks);
    for (int number = 1; number < self->scale_count; number++) {
        ac_operand scaled;
        ac_call part = scaling(call, number, &scaled);
        backend->scale->plan(&part);
        self->scales[number].packed = ac_reserve(&call->packed_bytes, part.packed_bytes);
        if (part.thread_scratch_bytes > call->thread_scratch_bytes)
            call->thread_scratch_bytes = part.thread_scratch_bytes;
        blocks = ac_hog_blocks_info(&self->model, &scaled.info);
        windows += count_windows(&self->model, &blocks);
    }
    return windows;
}

void ac_hog_plan(ac_call *call, const ac_hog_backend *backend)
{
    ac_hog *self = call->state;
    self->model = ac_hog_model_of(call);
    if (call->op->variant != AC_HOG_DETECTOR)
        self->weights = ac_reserve(
            &call->packed_bytes, self->model.cells * self->model.params.block_size * sizeof(float));
    if (call->op->variant == AC_HOG_DESCRIPTOR)
        return;
    int64_t windows = call->op->variant == AC_HOG_MULTI
                          ? plan_scales(call, backend)
                          : count_windows(&self->model, &call->inputs[0].info);
    self->counter = ac_reserve(&call->scratch_bytes, sizeof(int64_t));
    self->candidates =
        ac_reserve(&call->scratch_bytes, ac_size_multiply(windows, sizeof(ac_detection)));
}

void ac_hog_pack(const ac_call *call, const ac_hog_backend *backend)
{
    const ac_hog *self = call->state;
    const ac_hog_params *params = &self->model.params;
    float *weight = ac_advance(call->packed.data, self->weights);
    for (int cell = 0; cell < self->model.cells; cell++) {
        for (int pixel = 0; pixel < params->block_size; pixel++) {
            double sigmas = 4.0 * pixel / params->block_size - 2;
            double cells_away = fabs((pixel + 0.5) / params->cell_size - 0.5 - cell);
            *weight++ = (float)(exp(-sigmas * sigmas / 2) * fmax(1 - cells_away, 0));
        }
    }
    for (int number = 1; number < self->scale_count; number++) {
        ac_operand scaled;
        ac_call part = scaling(call, number, &scaled);
        backend->scale->pack(&part);
    }
}

static ac_status score_scale(const ac_call *call, const ac_hog_backend *backend, int number)
{
    const ac_hog *self = call->state;
    const ac_tensor_info *src = &call->inputs[0].info;
    ac_operand image = call->inputs[0];
    if (number > 0) {
        ac_call part = scaling(call, number, &image);
        image = ac_operand_at(image.info, call->scratch, self->scaled);
        AC_TRY(backend->scale->run(&part));
    }
    ac_operand blocks =
        ac_operand_at(ac_hog_blocks_info(&self->model, &image.info), call->scratch, self->blocks);
    AC_TRY(backend->describe(call, &blocks, &image));
    ac_hog_placement placement = {(float)scale_at(&self->model, number), 0, (float)src->shape[1],
                                  (float)src->shape[0]};
    return backend->score(call, &blocks, placement);
}

ac_status ac_hog_run(const ac_call *call, const ac_hog_backend *backend)
{
    const ac_hog *self = call->state;
    if (call->op->variant == AC_HOG_DESCRIPTOR)
        return backend->describe(call, &call->outputs[0], &call->inputs[0]);
    AC_TRY(backend->begin(call));
    if (call->op->variant == AC_HOG_DETECTOR) {
        ac_hog_placement unclipped = {1, -INFINITY, INFINITY, INFINITY};
        AC_TRY(backend->score(call, &call->inputs[0], unclipped));
        return backend->list(call, 1);
    }
    for (int number = 0; number < self->scale_count; number++)
        AC_TRY(score_scale(call, backend, number));
    return backend->list(call, self->model.params.overlap);
}
