#include "ops/vision/hog/hog.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { WINDOWS_AT_ONCE = 64 };

typedef struct scoring {
    const ac_call *call;
    const ac_operand *blocks;
    ac_hog_placement placement;
} scoring;

static const char *plan_gradient(ac_call *call)
{
    *(ac_stencil *)call->state = (ac_stencil){
        .kernel = (AC_KERNEL(call, ac_hog_table))->gradient,
        .params = call->params,
        .radius_x = 1,
        .radius_y = 1,
        .border = AC_BORDER_REFLECT,
    };
    ac_stencil_plan(call);
    return NULL;
}

const ac_implementation ac_hog_gradient_cpu = {
    .name = "stencil",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(ac_stencil),
    .plan = plan_gradient,
    .run = ac_stencil_run,
};

static atomic_size_t *counter_of(const ac_call *call)
{
    const ac_hog *self = call->state;
    return ac_advance(call->scratch.data, self->counter);
}

/* Also puts the SVM's blocks in the descriptor's order, so that a window's row is one product. */
static ac_status begin(const ac_call *call)
{
    const ac_hog *self = call->state;
    size_t bytes = self->model.block_values * sizeof(float);
    const int *blocks = self->model.window_blocks;
    char *weights = ac_advance(call->scratch.data, self->own);
    for (size_t row = 0; row < (size_t)blocks[0]; row++)
        for (size_t column = 0; column < (size_t)blocks[1]; column++, weights += bytes)
            memcpy(weights, ac_advance(call->inputs[1].at.data, (column * blocks[0] + row) * bytes),
                   bytes);
    *counter_of(call) = 0;
    return AC_OK;
}

static ac_detection place(const scoring *work, int64_t row, int64_t column, float score)
{
    const ac_hog *self = work->call->state;
    const ac_hog_params *params = &self->model.params;
    ac_hog_placement to = work->placement;
    float x = rintf((float)(column * params->window_stride - params->padding) * to.scale);
    float y = rintf((float)(row * params->window_stride - params->padding) * to.scale);
    float right = fminf(x + rintf((float)params->window_width * to.scale), to.right);
    float bottom = fminf(y + rintf((float)params->window_height * to.scale), to.bottom);
    x = fmaxf(x, to.low);
    y = fmaxf(y, to.low);
    return (ac_detection){x, y, right - x, bottom - y, score};
}

static void score_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const scoring *work = argument;
    const ac_call *call = work->call;
    const ac_hog *self = call->state;
    const ac_hog_model *model = &self->model;
    const ac_hog_kernels *kernels = AC_KERNEL(call, ac_hog_table);
    ac_detection *candidates = ac_advance(call->scratch.data, self->candidates);
    float bias = *(const float *)ac_row(&call->inputs[1], call->inputs[1].info.shape[0] - 1);
    int64_t columns = ac_hog_windows(model, &work->blocks->info, 1);
    for (int64_t first = 0; first < columns; first += WINDOWS_AT_ONCE) {
        int64_t count = ac_min(WINDOWS_AT_ONCE, columns - first);
        for (int64_t row = begin; row < end; row++) {
            float scores[WINDOWS_AT_ONCE];
            const float *blocks = ac_row(work->blocks, row * model->window_step);
            kernels->score(scores, (size_t)count, model,
                           blocks + first * model->window_step * model->block_values,
                           work->blocks->info.strides[0] / sizeof(float),
                           ac_advance(call->scratch.data, self->own));
            for (int64_t i = 0; i < count; i++) {
                if (!(scores[i] + bias >= model->params.threshold))
                    continue;
                ac_detection found = place(work, row, first + i, scores[i] + bias);
                if (found.width > 0 && found.height > 0)
                    candidates[(*counter_of(call))++] = found;
            }
        }
    }
}

static ac_status score(const ac_call *call, const ac_operand *blocks, ac_hog_placement placement)
{
    const ac_hog *self = call->state;
    int64_t cost = ac_hog_windows(&self->model, &blocks->info, 1) * call->inputs[1].info.shape[0];
    ac_parallel_for(call, ac_hog_windows(&self->model, &blocks->info, 0), cost, score_rows,
                    &(scoring){call, blocks, placement});
    return AC_OK;
}

static bool comes_before(const ac_detection *a, const ac_detection *b)
{
    return a->score != b->score   ? a->score > b->score
           : a->y != b->y         ? a->y < b->y
           : a->x != b->x         ? a->x < b->x
           : a->width != b->width ? a->width < b->width
                                  : a->height < b->height;
}

static bool overlaps(const ac_detection *a, const ac_detection *b, float overlap)
{
    float width = fminf(a->x + a->width, b->x + b->width) - fmaxf(a->x, b->x);
    float height = fminf(a->y + a->height, b->y + b->height) - fmaxf(a->y, b->y);
    return width > 0 &&
           width * height > overlap * fminf(a->width * a->height, b->width * b->height);
}

/* Removes the strongest candidate, and those that it suppresses. */
static ac_detection take_strongest(ac_detection *candidates, size_t *count, float overlap)
{
    size_t best = 0;
    for (size_t i = 1; i < *count; i++)
        best = comes_before(&candidates[i], &candidates[best]) ? i : best;
    ac_detection taken = candidates[best];
    candidates[best] = candidates[--*count];
    for (size_t i = *count; overlap < 1 && i-- > 0;)
        if (overlaps(&taken, &candidates[i], overlap))
            candidates[i] = candidates[--*count];
    return taken;
}

static ac_status list(const ac_call *call, float overlap)
{
    const ac_hog *self = call->state;
    ac_detection *candidates = ac_advance(call->scratch.data, self->candidates);
    ac_detection *detections = call->outputs[0].at.data;
    size_t left = *counter_of(call), capacity = (size_t)call->outputs[0].info.shape[0], found = 0;
    for (size_t i = 0; i < capacity; i++) {
        found += left > 0;
        detections[i] = left ? take_strongest(candidates, &left, overlap) : (ac_detection){0};
    }
    int32_t *count = call->outputs[1].at.data;
    count[0] = (int32_t)found;
    for (; overlap < 1 && left; found++)
        take_strongest(candidates, &left, overlap);
    count[1] = (int32_t)(found + left);
    return AC_OK;
}

static const ac_hog_backend backend = {&ac_scale_bilinear_cpu, ac_hog_describe_cpu, begin, score,
                                       list};

static const char *plan(ac_call *call)
{
    ac_hog *self = call->state;
    ac_hog_model model = ac_hog_model_of(call);
    if (call->op->variant != AC_HOG_DETECTOR)
        call->thread_scratch_bytes = ac_hog_describe_scratch_bytes(&model);
    ac_hog_plan(call, &backend);
    if (call->op->variant != AC_HOG_DESCRIPTOR)
        self->own =
            ac_reserve(&call->scratch_bytes, ac_tensor_info_dense_size(&call->inputs[1].info));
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

const ac_implementation ac_hog_cpu = {
    .name = "strips",
    .strides.inputs = AC_STRIDES_ROWS,
    .state_size = sizeof(ac_hog),
    .plan = plan,
    .pack = pack,
    .run = run,
};

/* The blocks of a window's row must lie together. */
const ac_implementation ac_hog_detector_cpu = {
    .name = "windows",
    .strides.inputs = AC_STRIDES_DENSE,
    .state_size = sizeof(ac_hog),
    .plan = plan,
    .run = run,
};
