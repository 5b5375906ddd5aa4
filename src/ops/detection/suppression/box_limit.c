/* The last step of an R-CNN. */
#include "ops/detection/suppression/suppression.h"

enum { SCORES, BOXES, SPLITS };

static const char *const soft_names[] = {"none", "linear", "gaussian"};

static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_box_with_non_maxima_suppression_limit_params, iou_threshold),
    AC_FLOAT_FIELD(ac_box_with_non_maxima_suppression_limit_params, score_threshold),
    AC_SIZE_FIELD(ac_box_with_non_maxima_suppression_limit_params, max_detections),
    AC_ENUM_FIELD(ac_box_with_non_maxima_suppression_limit_params, edges, ac_box_edges_names),
    AC_ENUM_FIELD(ac_box_with_non_maxima_suppression_limit_params, soft, soft_names),
    AC_FLOAT_FIELD(ac_box_with_non_maxima_suppression_limit_params, sigma),
    AC_FLOAT_FIELD(ac_box_with_non_maxima_suppression_limit_params, min_soft_score),
    AC_INT_FIELD(ac_box_with_non_maxima_suppression_limit_params, background, -1, AC_MAX_PARAMETER),
    {0},
};

static bool read_box(const ac_suppression *task, int64_t image, ac_candidate at, ac_box *box)
{
    (void)image;
    int64_t sets = task->call->inputs[BOXES].info.shape[1] / 4;
    const float *row = ac_floats_at(task, BOXES, 4 * (at.index * sets + at.label % sets));
    *box = (ac_box){row[0], row[1], row[2], row[3]};
    return true;
}

static float decay(const ac_suppression *task, float overlap)
{
    const ac_box_with_non_maxima_suppression_limit_params *params = task->call->params;
    return params->soft == AC_SOFT_LINEAR
               ? 1 - overlap
               : expf(-overlap * overlap / ac_float_or(params->sigma, 0.5f));
}

static ac_suppression describe(const ac_call *call)
{
    const ac_box_with_non_maxima_suppression_limit_params *params = call->params;
    const int64_t *shape = call->inputs[SCORES].info.shape;
    const ac_operand *splits = call->inputs[SPLITS].present ? &call->inputs[SPLITS] : NULL;
    return (ac_suppression){
        .call = call,
        .images = splits ? splits->info.shape[0] : 1,
        .classes = shape[1],
        .boxes = shape[0],
        .scores = SCORES,
        .class_step = 1,
        .box_step = (size_t)shape[1],
        .splits = splits,
        .has_background = params->background >= 0 && shape[1] > 1,
        .background = params->background,
        .least_score = fmaxf(ac_score_above(params->score_threshold),
                             params->soft ? params->min_soft_score : -INFINITY),
        .iou_threshold =
            params->soft == AC_SOFT_GAUSSIAN ? 0 : ac_float_or(params->iou_threshold, 0.3f),
        .margin = ac_box_margin(ac_box_edges_for(params->edges, false)),
        .decay = params->soft ? decay : NULL,
        .least_decayed = params->min_soft_score,
        .most_in_image = params->max_detections,
        .merges_classes = true,
        .read = read_box,
        .write = ac_write_detection,
    };
}

static ac_status infer(ac_call *call)
{
    const ac_box_with_non_maxima_suppression_limit_params *params = call->params;
    AC_TRY(ac_expect_type(call, SCORES, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_rank(call, SCORES, 2));
    AC_TRY(ac_expect_type(call, SPLITS, AC_TYPES(S32)));
    AC_TRY(ac_expect_rank(call, SPLITS, 1));
    AC_TRY(ac_expect_no_negatives("sigma", &params->sigma, 1));
    AC_TRY(ac_expect_no_negatives("min_soft_score", &params->min_soft_score, 1));
    ac_suppression task = describe(call);
    AC_TRY(ac_infer_detections(call, task));
    bool shared = call->inputs[BOXES].info.shape[1] == 4;
    return ac_expect_floats(call, BOXES, AC_LIST(task.boxes, shared ? 4 : 4 * task.classes));
}

AC_SUPPRESSION_IMPLEMENTATION(greedy, describe);

const ac_operator ac_op_box_with_non_maxima_suppression_limit = {
    .name = "box_with_non_maxima_suppression_limit",
    .inputs = "scores boxes splits?",
    .outputs = "detections count sources?",
    .fields = fields,
    .traits = AC_TRAIT_HOST_ONLY,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&greedy),
};

ac_status ac_box_with_non_maxima_suppression_limit_configure(
    ac_tensor *scores, ac_tensor *boxes, ac_tensor *splits, ac_tensor *detections, ac_tensor *count,
    ac_tensor *sources, const ac_box_with_non_maxima_suppression_limit_params *params,
    ac_function **function)
{
    return ac_configure(&ac_op_box_with_non_maxima_suppression_limit,
                        AC_TENSORS(scores, boxes, splits), AC_TENSORS(detections, count, sources),
                        params, function);
}
