#include "ops/detection/suppression/suppression.h"
#include "ops/neural/window.h"

#include <string.h>

enum { SCORES, DELTAS, ANCHORS };
enum { ROIS, COUNT, ROI_SCORES, SPLITS };

static const ac_field fields[] = {
    AC_SIZE_FIELD(ac_generate_proposals_params, image_size),
    AC_FLOAT_FIELD(ac_generate_proposals_params, spatial_scale),
    AC_FLOAT_FIELD(ac_generate_proposals_params, min_size),
    AC_FLOAT_FIELD(ac_generate_proposals_params, iou_threshold),
    AC_SIZE_FIELD(ac_generate_proposals_params, max_candidates),
    AC_SIZE_FIELD(ac_generate_proposals_params, max_proposals),
    AC_ENUM_FIELD(ac_generate_proposals_params, edges, ac_box_edges_names),
    {0},
};

static ac_box_edges edges_of(const ac_generate_proposals_params *params)
{
    bool in_fractions =
        params->spatial_scale > 1 || ac_max(params->image_size[0], params->image_size[1]) == 1;
    return ac_box_edges_for(params->edges, !in_fractions);
}

static bool read_box(const ac_suppression *task, int64_t image, ac_candidate at, ac_box *box)
{
    const ac_generate_proposals_params *params = task->call->params;
    const int64_t *shape = task->call->inputs[SCORES].info.shape;
    int64_t cell = at.index / shape[3], position[] = {cell % shape[2], cell / shape[2]};
    const float *anchor = ac_floats_at(task, ANCHORS, 4 * (at.index % shape[3]));
    float placed[4], moved[4];
    for (int i = 0; i < 4; i++)
        placed[i] = anchor[i] + (float)position[i % 2] / ac_float_or(params->spatial_scale, 1);

    const ac_box_kernels *kernels = AC_KERNEL(task->call, ac_box_table);
    ac_box_transform transform = ac_box_transform_of(&(ac_bounding_box_transform_params){
        {params->image_size[0], params->image_size[1]}, .edges = edges_of(params)});
    kernels->transform(moved, placed, 4,
                       ac_floats_at(task, DELTAS, 4 * (image * task->boxes + at.index)), 1, 1,
                       &transform);
    *box = (ac_box){moved[0], moved[1], moved[2], moved[3]};
    return box->x2 - box->x1 + task->margin >= params->min_size &&
           box->y2 - box->y1 + task->margin >= params->min_size;
}

static void write_roi(const ac_suppression *task, int64_t image, ac_candidate kept, int64_t row)
{
    const ac_operand *outputs = task->call->outputs;
    float *roi = (float *)outputs[ROIS].at.data + 5 * row;
    ac_box box;
    read_box(task, image, kept, &box);
    roi[0] = (float)image;
    memcpy(roi + 1, &box, sizeof box);
    if (outputs[ROI_SCORES].present)
        ((float *)outputs[ROI_SCORES].at.data)[row] = kept.score;
    if (outputs[SPLITS].present)
        ((int32_t *)outputs[SPLITS].at.data)[image]++;
}

static ac_suppression describe(const ac_call *call)
{
    const ac_generate_proposals_params *params = call->params;
    const ac_tensor_info *scores = &call->inputs[SCORES].info;
    return (ac_suppression){
        .call = call,
        .images = scores->shape[0],
        .classes = 1,
        .boxes = ac_info_extent(scores, 1, 4),
        .scores = SCORES,
        .image_step = (size_t)ac_info_extent(scores, 1, 4),
        .box_step = 1,
        .least_score = -INFINITY,
        .iou_threshold = ac_float_or(params->iou_threshold, 0.7f),
        .margin = ac_box_margin(edges_of(params)),
        .most_visited = params->max_candidates,
        .most_in_class = params->max_proposals,
        .read = read_box,
        .write = write_roi,
    };
}

static ac_status infer(ac_call *call)
{
    const ac_generate_proposals_params *params = call->params;
    AC_TRY(ac_expect_type(call, SCORES, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_rank(call, SCORES, 4));
    AC_TRY(ac_expect_no_negatives("spatial_scale", &params->spatial_scale, 1));
    AC_TRY(ac_suppression_infer(call, describe(call), AC_TYPE_F32, 5));
    ac_nhwc sizes = ac_nhwc_of(&call->inputs[SCORES].info);
    AC_TRY(ac_expect_floats(call, ANCHORS, AC_LIST(sizes.channels, 4)));
    sizes.channels *= 4;
    ac_tensor_info deltas = ac_info_from_nhwc(&call->inputs[SCORES].info, sizes);
    if (call->inputs[DELTAS].info.layout != deltas.layout)
        return AC_INVALID("deltas must have the layout of scores, %s",
                          ac_layout_name(deltas.layout));
    AC_TRY(ac_expect_like(call, DELTAS, &deltas));
    call->outputs[ROI_SCORES].info =
        ac_array_info(AC_TYPE_F32, AC_LIST(call->outputs[ROIS].info.shape[0]));
    call->outputs[SPLITS].info = ac_array_info(AC_TYPE_S32, AC_LIST(sizes.batch));
    return AC_OK;
}

AC_SUPPRESSION_IMPLEMENTATION(greedy, describe);

const ac_operator ac_op_generate_proposals = {
    .name = "generate_proposals",
    .inputs = "scores deltas anchors",
    .outputs = "rois count roi_scores? splits?",
    .fields = fields,
    .traits = AC_TRAIT_HOST_ONLY | AC_TRAIT_CHANNELS_LAST,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&greedy),
};

ac_status ac_generate_proposals_configure(ac_tensor *scores, ac_tensor *deltas, ac_tensor *anchors,
                                          ac_tensor *rois, ac_tensor *count, ac_tensor *roi_scores,
                                          ac_tensor *splits,
                                          const ac_generate_proposals_params *params,
                                          ac_function **function)
{
    return ac_configure(&ac_op_generate_proposals, AC_TENSORS(scores, deltas, anchors),
                        AC_TENSORS(rois, count, roi_scores, splits), params, function);
}
