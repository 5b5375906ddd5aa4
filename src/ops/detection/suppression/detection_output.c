/* The last step of Caffe's SSD. */
#include "ops/detection/suppression/suppression.h"

enum { LOCATIONS, SCORES, PRIORS };

static const char *const codes[] = {"center_size", "corner", "corner_size"};

static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_detection_output_params, iou_threshold),
    AC_FLOAT_FIELD(ac_detection_output_params, score_threshold),
    AC_FLOAT_FIELD(ac_detection_output_params, eta),
    AC_INT_FIELD(ac_detection_output_params, background, -1, AC_MAX_PARAMETER),
    AC_SIZE_FIELD(ac_detection_output_params, max_candidates),
    AC_SIZE_FIELD(ac_detection_output_params, max_detections),
    AC_ENUM_FIELD(ac_detection_output_params, code, codes),
    AC_BOOL_FIELD(ac_detection_output_params, ignore_variances),
    AC_END_OF_ALL_MEMBERS,
};

static bool read_box(const ac_suppression *task, int64_t image, ac_candidate at, ac_box *box)
{
    const ac_detection_output_params *params = task->call->params;
    int64_t sets = task->call->inputs[LOCATIONS].info.shape[2] / 4;
    const float *location = ac_floats_at(
        task, LOCATIONS, 4 * ((image * task->boxes + at.index) * sets + at.label % sets));
    const float *prior = ac_floats_at(task, PRIORS, (int64_t)4 * at.index);
    float size[] = {prior[2] - prior[0], prior[3] - prior[1]}, delta[4], corners[4];
    for (int i = 0; i < 4; i++) {
        delta[i] = location[i] * (params->ignore_variances ? 1 : prior[4 * task->boxes + i]);
        corners[i] = prior[i] + delta[i] * (params->code == AC_BOX_CODE_CORNER ? 1 : size[i % 2]);
    }
    *box = params->code == AC_BOX_CODE_CENTER_SIZE
               ? ac_box_around(corners[0] + size[0] / 2, corners[1] + size[1] / 2,
                               expf(delta[2]) * size[0], expf(delta[3]) * size[1])
               : (ac_box){corners[0], corners[1], corners[2], corners[3]};
    return true;
}

static ac_suppression describe(const ac_call *call)
{
    const ac_detection_output_params *params = call->params;
    const int64_t *shape = call->inputs[SCORES].info.shape;
    return (ac_suppression){
        .call = call,
        .images = shape[0],
        .classes = shape[2],
        .boxes = shape[1],
        .scores = SCORES,
        .image_step = ac_size_multiply(shape[1], shape[2]),
        .class_step = 1,
        .box_step = (size_t)shape[2],
        .has_background = params->background >= 0 && shape[2] > 1,
        .background = params->background,
        .least_score = ac_score_above(params->score_threshold),
        .iou_threshold = ac_float_or(params->iou_threshold, 0.45f),
        .eta = params->eta,
        .most_visited = params->max_candidates,
        .most_in_image = params->max_detections,
        .merges_classes = true,
        .read = read_box,
        .write = ac_write_detection,
    };
}

static ac_status infer(ac_call *call)
{
    const ac_detection_output_params *params = call->params;
    AC_TRY(ac_expect_type(call, SCORES, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_rank(call, SCORES, 3));
    ac_suppression task = describe(call);
    if (params->eta < 0 || params->eta > 1)
        return AC_INVALID("eta is %g, but must be from 0 to 1", params->eta);
    AC_TRY(ac_infer_detections(call, task));
    int64_t columns = call->inputs[LOCATIONS].info.shape[2] == 4 ? 4 : 4 * task.classes;
    AC_TRY(ac_expect_floats(call, LOCATIONS, AC_LIST(task.images, task.boxes, columns)));
    return ac_expect_floats(call, PRIORS, AC_LIST(2, task.boxes, 4));
}

AC_SUPPRESSION_IMPLEMENTATION(greedy, describe);

const ac_operator ac_op_detection_output = {
    .name = "detection_output",
    .inputs = "locations scores priors",
    .outputs = "detections count sources?",
    .fields = fields,
    .traits = AC_TRAIT_HOST_ONLY,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&greedy),
};

ac_status ac_detection_output_configure(ac_tensor *locations, ac_tensor *scores, ac_tensor *priors,
                                        ac_tensor *detections, ac_tensor *count, ac_tensor *sources,
                                        const ac_detection_output_params *params,
                                        ac_function **function)
{
    return ac_configure(&ac_op_detection_output, AC_TENSORS(locations, scores, priors),
                        AC_TENSORS(detections, count, sources), params, function);
}
