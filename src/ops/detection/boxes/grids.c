/* Priors and anchors: the same few boxes in each cell of a feature map. */
#include "ops/detection/boxes/boxes.h"

#include <math.h>

enum { ANCHORS, PRIORS };
enum { LARGEST_SIDE = 1 << 15, MOST_RATIOS = 1 + 2 * AC_MAX_PRIOR_VALUES };

/* As text, a single value fills its whole array. */
static int count_values(const float *values)
{
    int count = 0, equal = 0;
    for (; count < AC_MAX_PRIOR_VALUES && values[count] != 0; count++)
        equal += values[count] == values[0];
    return equal == AC_MAX_PRIOR_VALUES ? 1 : count;
}

/* The first is 1. */
static int list_ratios(const ac_prior_box_params *params, float *ratios)
{
    int count = 1;
    ratios[0] = 1;
    for (int i = 0; i < count_values(params->aspect_ratios); i++) {
        float ratio = params->aspect_ratios[i];
        bool is_new = true;
        for (int j = 0; j < count; j++)
            is_new &= fabsf(ratio - ratios[j]) >= 1e-6f;
        if (is_new)
            ratios[count++] = ratio;
        if (is_new && params->flip)
            ratios[count++] = 1 / ratio;
    }
    return count;
}

static ac_box_grid prior_grid(const ac_prior_box_params *params)
{
    ac_box_grid grid = {
        .low = params->clip ? 0 : -INFINITY,
        .high = params->clip ? 1 : INFINITY,
        .height = params->grid[0],
        .width = params->grid[1],
        .boxes = count_values(params->min_sizes) * list_ratios(params, (float[MOST_RATIOS]){0}) +
                 count_values(params->max_sizes),
        .has_variances = true,
    };
    for (int axis = 0; axis < 2; axis++) {
        float pixels = (float)params->image_size[axis];
        grid.step[1 - axis] = ac_float_or(params->step[axis], pixels / (float)params->grid[axis]);
        grid.scale[1 - axis] = 1 / pixels;
    }
    for (int i = 0; i < 4; i++)
        grid.variances[i] =
            ac_float_or(params->variances[i], ac_float_or(params->variances[0], 0.1f));
    return grid;
}

static ac_box_grid anchor_grid(const ac_call *call)
{
    const ac_compute_all_anchors_params *params = call->params;
    float step = 1 / ac_float_or(params->spatial_scale, 1);
    return (ac_box_grid){{step, step},
                         {1, 1},
                         -INFINITY,
                         INFINITY,
                         .height = params->grid[0],
                         .width = params->grid[1],
                         .boxes = (int32_t)call->inputs[0].info.shape[0]};
}

const char *ac_box_grid_plan(ac_call *call)
{
    ac_box_grid *grid = call->state;
    *grid = call->op->variant == PRIORS ? prior_grid(call->params) : anchor_grid(call);
    call->packed_bytes = grid->has_variances ? grid->boxes * sizeof(float[4]) : 0;
    return NULL;
}

static float *add_prior(const ac_call *call, float *box, float size, float ratio)
{
    const ac_box_grid *grid = call->state;
    float offset = 0.5f + ((const ac_prior_box_params *)call->params)->shift;
    const float halves[] = {size * sqrtf(ratio) / 2, size / sqrtf(ratio) / 2};
    for (int axis = 0; axis < 2; axis++) {
        box[axis] = offset * grid->step[axis] - halves[axis];
        box[axis + 2] = offset * grid->step[axis] + halves[axis];
    }
    return box + 4;
}

void ac_box_grid_pack(const ac_call *call)
{
    if (call->op->variant != PRIORS)
        return;
    const ac_prior_box_params *params = call->params;
    float ratios[MOST_RATIOS], *box = call->packed.data;
    int count = list_ratios(params, ratios);
    for (int i = 0; i < count_values(params->min_sizes); i++) {
        box = add_prior(call, box, params->min_sizes[i], 1);
        if (i < count_values(params->max_sizes))
            box = add_prior(call, box, sqrtf(params->min_sizes[i] * params->max_sizes[i]), 1);
        for (int j = 1; j < count; j++)
            box = add_prior(call, box, params->min_sizes[i], ratios[j]);
    }
}

static ac_status expect_size(const char *name, const int *size)
{
    if (!size[0] || !size[1])
        return AC_INVALID("%s is [%d,%d], but must be a height and a width", name, size[0],
                          size[1]);
    return AC_OK;
}

static ac_status infer_priors(ac_call *call)
{
    const ac_prior_box_params *params = call->params;
    AC_TRY(expect_size("grid", params->grid));
    AC_TRY(expect_size("image_size", params->image_size));
    AC_TRY(ac_expect_no_negatives("step", params->step, 2));
    AC_TRY(ac_expect_no_negatives("min_sizes", params->min_sizes, AC_MAX_PRIOR_VALUES));
    AC_TRY(ac_expect_no_negatives("aspect_ratios", params->aspect_ratios, AC_MAX_PRIOR_VALUES));
    AC_TRY(ac_expect_no_negatives("variances", params->variances, 4));
    int least = count_values(params->min_sizes), most = count_values(params->max_sizes);
    if (!least || (most && most != least))
        return AC_INVALID("there are %d min_sizes and %d max_sizes, but there must be some of the "
                          "first, and as many or none of the second",
                          least, most);
    for (int i = 0; i < most; i++)
        if (params->max_sizes[i] <= params->min_sizes[i])
            return AC_INVALID("max_sizes has %g, which must be above its min_size of %g",
                              params->max_sizes[i], params->min_sizes[i]);
    ac_box_grid grid = prior_grid(params);
    call->outputs[0].info =
        ac_array_info(AC_TYPE_F32, AC_LIST(2, (int64_t)grid.height * grid.width * grid.boxes, 4));
    return AC_OK;
}

static ac_status infer_anchors(ac_call *call)
{
    const ac_compute_all_anchors_params *params = call->params;
    AC_TRY(ac_expect_rank(call, 0, 2));
    AC_TRY(ac_expect_floats(call, 0, AC_LIST(call->inputs[0].info.shape[0], 4)));
    AC_TRY(ac_expect_countable(call, 0));
    AC_TRY(expect_size("grid", params->grid));
    AC_TRY(ac_expect_no_negatives("spatial_scale", &params->spatial_scale, 1));
    ac_box_grid grid = anchor_grid(call);
    call->outputs[0].info =
        ac_array_info(AC_TYPE_F32, AC_LIST((int64_t)grid.height * grid.width * grid.boxes, 4));
    return AC_OK;
}

static const ac_field prior_fields[] = {
    AC_INT_FIELD(ac_prior_box_params, grid, 0, LARGEST_SIDE),
    AC_SIZE_FIELD(ac_prior_box_params, image_size),
    AC_FLOAT_FIELD(ac_prior_box_params, step),
    AC_FLOAT_FIELD(ac_prior_box_params, shift),
    AC_FLOAT_FIELD(ac_prior_box_params, min_sizes),
    AC_FLOAT_FIELD(ac_prior_box_params, max_sizes),
    AC_FLOAT_FIELD(ac_prior_box_params, aspect_ratios),
    AC_FLOAT_FIELD(ac_prior_box_params, variances),
    AC_BOOL_FIELD(ac_prior_box_params, flip),
    AC_BOOL_FIELD(ac_prior_box_params, clip),
    AC_END_OF_ALL_MEMBERS,
};

const ac_operator ac_op_prior_box = {
    .name = "prior_box",
    .inputs = "",
    .outputs = "priors",
    .fields = prior_fields,
    .variant = PRIORS,
    .infer = infer_priors,
    .implementations = AC_IMPLEMENTATIONS(&ac_box_grid_cpu, AC_OPENCL(&ac_box_grid_cl)),
};

ac_status ac_prior_box_configure(ac_tensor *priors, const ac_prior_box_params *params,
                                 ac_function **function)
{
    return ac_configure(&ac_op_prior_box, (ac_tensors){0}, AC_TENSORS(priors), params, function);
}

static const ac_field anchor_fields[] = {
    AC_INT_FIELD(ac_compute_all_anchors_params, grid, 0, LARGEST_SIDE),
    AC_FLOAT_FIELD(ac_compute_all_anchors_params, spatial_scale),
    {0},
};

const ac_operator ac_op_compute_all_anchors = {
    .name = "compute_all_anchors",
    .inputs = "anchors",
    .outputs = "dst",
    .fields = anchor_fields,
    .variant = ANCHORS,
    .infer = infer_anchors,
    .implementations = AC_IMPLEMENTATIONS(&ac_box_grid_cpu, AC_OPENCL(&ac_box_grid_cl)),
};

ac_status ac_compute_all_anchors_configure(ac_tensor *anchors, ac_tensor *dst,
                                           const ac_compute_all_anchors_params *params,
                                           ac_function **function)
{
    return ac_configure(&ac_op_compute_all_anchors, AC_TENSORS(anchors), AC_TENSORS(dst), params,
                        function);
}
