/* The last step of TFLite's SSD. */
#include "ops/detection/suppression/suppression.h"

enum { ENCODINGS, SCORES, ANCHORS };

static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_detection_post_process_params, iou_threshold),
    AC_FLOAT_FIELD(ac_detection_post_process_params, score_threshold),
    AC_FLOAT_FIELD(ac_detection_post_process_params, scales),
    AC_SIZE_FIELD(ac_detection_post_process_params, classes),
    AC_SIZE_FIELD(ac_detection_post_process_params, max_detections),
    AC_BOOL_FIELD(ac_detection_post_process_params, regular),
    AC_SIZE_FIELD(ac_detection_post_process_params, max_per_class),
    AC_SIZE_FIELD(ac_detection_post_process_params, classes_per_box),
    AC_END_OF_ALL_MEMBERS,
};

static int64_t count_classes(const ac_call *call)
{
    const ac_detection_post_process_params *params = call->params;
    int64_t columns = call->inputs[SCORES].info.shape[2];
    return params->classes ? params->classes : columns - (columns > 1);
}

static bool read_box(const ac_suppression *task, int64_t image, ac_candidate at, ac_box *box)
{
    enum { Y, X, HEIGHT, WIDTH };
    const ac_detection_post_process_params *params = task->call->params;
    int64_t columns = task->call->inputs[ENCODINGS].info.shape[2];
    const float *code = ac_floats_at(task, ENCODINGS, (image * task->boxes + at.index) * columns);
    const float *anchor = ac_floats_at(task, ANCHORS, (int64_t)4 * at.index);
    float delta[4];
    for (int i = 0; i < 4; i++)
        delta[i] = code[i] / ac_float_or(params->scales[i], i < HEIGHT ? 10 : 5);
    *box =
        ac_box_around(anchor[X] + delta[X] * anchor[WIDTH], anchor[Y] + delta[Y] * anchor[HEIGHT],
                      expf(delta[WIDTH]) * anchor[WIDTH], expf(delta[HEIGHT]) * anchor[HEIGHT]);
    return true;
}

static bool ranks_before(const float *scores, int a, int b)
{
    float first = fmaxf(scores[a], -INFINITY), second = fmaxf(scores[b], -INFINITY); /* NaN last */
    return first != second ? first > second : a < b;
}

static void write_best_classes(const ac_suppression *task, int64_t image, ac_candidate kept,
                               int64_t row)
{
    const float *scores = ac_floats_at(task, SCORES, 0) + task->first_score +
                          image * task->image_step + kept.index * task->box_step;
    ac_box box;
    read_box(task, image, kept, &box);
    for (int i = 0; i < task->rows_for_each; i++) {
        int best = -1;
        for (int label = 0; label <= (int)task->rivals; label++)
            if ((i == 0 || ranks_before(scores, kept.label, label)) &&
                (best < 0 || ranks_before(scores, label, best)))
                best = label;
        kept = (ac_candidate){scores[best], best, kept.index};
        ac_add_detection(task, image, kept, box, row + i);
    }
}

static ac_suppression describe(const ac_call *call)
{
    const ac_detection_post_process_params *params = call->params;
    const int64_t *shape = call->inputs[SCORES].info.shape;
    int64_t classes = count_classes(call);
    bool regular = params->regular;
    return (ac_suppression){
        .call = call,
        .images = shape[0],
        .classes = regular ? classes : 1,
        .boxes = shape[1],
        .scores = SCORES,
        .first_score = (size_t)(shape[2] - classes),
        .image_step = ac_size_multiply(shape[1], shape[2]),
        .class_step = 1,
        .box_step = (size_t)shape[2],
        .rivals = regular ? 0 : (size_t)classes - 1,
        .least_score = params->score_threshold,
        .iou_threshold = ac_float_or(params->iou_threshold, 0.6f),
        .most_in_class = regular ? params->max_per_class : 0,
        .most_in_image = params->max_detections,
        .merges_classes = true,
        .rows_for_each = regular ? 1 : (int)ac_clamp(params->classes_per_box, 1, classes),
        .read = read_box,
        .write = regular ? ac_write_detection : write_best_classes,
    };
}

static ac_status infer(ac_call *call)
{
    const ac_tensor_info *scores = &call->inputs[SCORES].info;
    AC_TRY(ac_expect_type(call, SCORES, AC_FLOAT_TYPES));
    AC_TRY(ac_expect_rank(call, SCORES, 3));
    int64_t classes = count_classes(call), columns = call->inputs[ENCODINGS].info.shape[2];
    if (classes < 1 || classes > ac_min(scores->shape[2], AC_MAX_PARAMETER))
        return AC_INVALID("scores is %s, which does not suit %" PRId64 " classes",
                          ac_describe(scores).text, classes);
    ac_suppression task = describe(call);
    AC_TRY(ac_expect_floats(call, ENCODINGS, AC_LIST(task.images, task.boxes, ac_max(columns, 4))));
    AC_TRY(ac_expect_floats(call, ANCHORS, AC_LIST(task.boxes, 4)));
    return ac_infer_detections(call, task);
}

AC_SUPPRESSION_IMPLEMENTATION(greedy, describe);

const ac_operator ac_op_detection_post_process = {
    .name = "detection_post_process",
    .inputs = "encodings scores anchors",
    .outputs = "detections count sources?",
    .fields = fields,
    .traits = AC_TRAIT_HOST_ONLY,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&greedy),
};

ac_status ac_detection_post_process_configure(ac_tensor *encodings, ac_tensor *scores,
                                              ac_tensor *anchors, ac_tensor *detections,
                                              ac_tensor *count, ac_tensor *sources,
                                              const ac_detection_post_process_params *params,
                                              ac_function **function)
{
    return ac_configure(&ac_op_detection_post_process, AC_TENSORS(encodings, scores, anchors),
                        AC_TENSORS(detections, count, sources), params, function);
}
