#include "ops/detection/greedy.h"

#include <math.h>

static array *floats(sweep *s, ac_list shape, double low, double high)
{
    array *values = sweep_input(s, ac_array_info(AC_TYPE_F32, shape));
    sweep_fill(s, values, low, high);
    return values;
}

/* Its last axis holds boxes, of sizes up to `reach`. */
static array *random_boxes(sweep *s, ac_list shape, double reach)
{
    array *boxes = floats(s, shape, 0.1 * reach, reach);
    for (int64_t i = 0; i < boxes->count; i++)
        if (i % 4 >= 2)
            array_set(boxes, i, array_get(boxes, i) + array_get(boxes, i - 2));
    return boxes;
}

static void append(box_list *to, box_list from)
{
    for (int i = 0; i < from.count; i++)
        to->items[to->count++] = from.items[i];
}

static void expect_detections(sweep *s, box_list found)
{
    int stored = sweep_list(s, AC_TYPE_F32, 7, found.count);
    array *sources =
        sweep_one_in(s, 4)
            ? sweep_no_output(s)
            : sweep_output(s, ac_array_info(AC_TYPE_S32, AC_LIST(s->outputs[0].info.shape[0])));
    for (int i = 0; i < stored; i++) {
        const scored_box *box = &found.items[i];
        const double head[] = {box->image, box->label, box->score};
        for (int j = 0; j < 7; j++)
            array_set(&s->outputs[0], 7 * i + j, j < 3 ? head[j] : box->corners[j - 3]);
        if (sources)
            array_set(sources, i, box->index);
    }
    s->tolerance = 1e-5;
}

static ac_box_edges some_edges(sweep *s)
{
    return (ac_box_edges[]){AC_BOX_DEFAULT, AC_BOX_CONTINUOUS,
                            AC_BOX_INCLUSIVE}[sweep_int(s, 0, 2)];
}

static void soft_suppress(box_list left,
                          const ac_box_with_non_maxima_suppression_limit_params *params,
                          box_list *kept)
{
    for (box_list_sort(&left, 0); left.count && left.items->score >= params->min_soft_score;
         box_list_sort(&left, 0)) {
        const scored_box *best = left.items++;
        kept->items[kept->count++] = *best;
        for (int i = --left.count; i-- > 0;) {
            double overlap = box_overlap(best, &left.items[i], params->edges == AC_BOX_INCLUSIVE);
            left.items[i].score *= params->soft == AC_SOFT_GAUSSIAN ? exp(-2 * overlap * overlap)
                                   : overlap > 0.3                  ? 1 - overlap
                                                                    : 1;
        }
    }
}

SWEEP(box_limit, 36,
      ac_box_with_non_maxima_suppression_limit_configure(in[0], in[1], in[2], out[0], out[1],
                                                         out[2], params, function))
{
    ac_box_with_non_maxima_suppression_limit_params *params = sweep_params(s, sizeof *params);
    *params = (ac_box_with_non_maxima_suppression_limit_params){
        sweep_one_in(s, 2) ? 0.3f : 0, 0.25f, sweep_int(s, 0, 2) * 9, some_edges(s), s->number % 3,
        .min_soft_score = 0.1f};
    int64_t n = sweep_length(s), classes = sweep_int(s, 1, 4),
            sets = sweep_one_in(s, 2) ? 1 : classes;
    params->background = sweep_int(s, -1, (int)classes - 1);
    array *scores = floats(s, AC_LIST(n, classes), 0, 1),
          *boxes = random_boxes(s, AC_LIST(n, 4 * sets), 20);
    int images = sweep_int(s, 1, 2),
        ends[] = {0, images > 1 ? sweep_int(s, 0, (int)n) : (int)n, (int)n};
    if (images > 1) {
        array *splits = sweep_input(s, ac_array_info(AC_TYPE_S32, AC_LIST(2)));
        array_set(splits, 0, ends[1]);
        array_set(splits, 1, INT32_MAX); /* more rows than there are */
    }
    box_list found = box_list_with_room((int)scores->count);
    for (int image = 0; image < images; image++) {
        box_list kept = box_list_with_room((int)scores->count);
        for (int label = 0; label < classes; label++) {
            if (classes > 1 && label == params->background)
                continue;
            box_list left = box_list_with_room((int)n);
            for (int i = ends[image]; i < ends[image + 1]; i++) {
                scored_box box = {{0}, array_get(scores, i * classes + label), image, label, i};
                for (int j = 0; j < 4; j++)
                    box.corners[j] = array_get(boxes, 4 * (i * sets + (sets > 1 ? label : 0)) + j);
                if (box.score > 0.25)
                    left.items[left.count++] = box;
            }
            if (params->soft)
                soft_suppress(left, params, &kept);
            else
                greedy_suppress(
                    left, (greedy_rules){0.3, .margin = params->edges == AC_BOX_INCLUSIVE}, &kept);
        }
        box_list_sort(&kept, params->max_detections);
        append(&found, kept);
    }
    expect_detections(s, found);
}

static scored_box proposal(const sweep *s, int image, int y, int x, int anchor)
{
    const ac_generate_proposals_params *params = s->params;
    const array *scores = &s->inputs[0], *deltas = &s->inputs[1], *anchors = &s->inputs[2];
    scored_box box = {.score = array_get(scores, array_nhwc(scores, image, y, x, anchor)), image};
    double margin = params->edges != AC_BOX_CONTINUOUS;
    for (int axis = 0; axis < 2; axis++) {
        int channel = 4 * anchor + axis;
        double start = array_get(anchors, channel),
               size = array_get(anchors, channel + 2) - start + margin;
        double centre = start + 4 * (axis ? y : x) + size / 2 +
                        size * array_get(deltas, array_nhwc(deltas, image, y, x, channel));
        size *= exp(array_get(deltas, array_nhwc(deltas, image, y, x, channel + 2)));
        double last = params->image_size[1 - axis] - margin;
        box.corners[axis] = fmin(fmax(centre - size / 2, 0), last);
        box.corners[axis + 2] = fmin(fmax(centre + size / 2 - margin, 0), last);
    }
    return box;
}

SWEEP(generate_proposals, 24,
      ac_generate_proposals_configure(in[0], in[1], in[2], out[0], out[1], out[2], out[3], params,
                                      function))
{
    enum { IMAGES = 2, ROWS = 4, COLUMNS = 5, ANCHORS = 3, BOXES = ROWS * COLUMNS * ANCHORS };
    ac_generate_proposals_params *params = sweep_params(s, sizeof *params);
    *params = (ac_generate_proposals_params){{30, 36},
                                             0.25f,
                                             3.5f,
                                             sweep_one_in(s, 3) ? 0 : 0.4f,
                                             s->number % 3 * 20,
                                             s->number / 3 % 3 * 8,
                                             some_edges(s)};
    for (int64_t channels = ANCHORS; s->input_count < 2; channels *= 4)
        sweep_input(s, nhwc_info(AC_TYPE_F32, s->number % 2, IMAGES, ROWS, COLUMNS, channels));
    random_boxes(s, AC_LIST(ANCHORS, 4), 12);
    double margin = params->edges != AC_BOX_CONTINUOUS,
           threshold = params->iou_threshold != 0 ? 0.4 : 0.7;
    box_list found = box_list_with_room(IMAGES * BOXES);
    for (int image = 0; image < IMAGES; image++) {
        box_list all = box_list_with_room(BOXES), large = box_list_with_room(BOXES);
        for (int i = 0; i < BOXES; i++)
            all.items[all.count++] =
                proposal(s, image, i / ANCHORS / COLUMNS, i / ANCHORS % COLUMNS, i % ANCHORS);
        box_list_sort(&all, params->max_candidates);
        for (const scored_box *box = all.items; box < all.items + all.count; box++)
            if (fmin(box->corners[2] - box->corners[0], box->corners[3] - box->corners[1]) +
                    margin >=
                3.5)
                large.items[large.count++] = *box;
        greedy_suppress(
            large, (greedy_rules){threshold, margin, .most_kept = params->max_proposals}, &found);
    }
    int stored = sweep_list(s, AC_TYPE_F32, 5, found.count);
    array *scores =
        sweep_output(s, ac_array_info(AC_TYPE_F32, AC_LIST(s->outputs[0].info.shape[0])));
    array *splits = sweep_output(s, ac_array_info(AC_TYPE_S32, AC_LIST(IMAGES)));
    for (int i = 0; i < stored; i++) {
        const scored_box *box = &found.items[i];
        for (int j = 0; j < 5; j++)
            array_set(&s->outputs[0], 5 * i + j, j ? box->corners[j - 1] : box->image);
        array_set(scores, i, box->score);
        array_set(splits, box->image, array_get(splits, box->image) + 1);
    }
    s->tolerance = 1e-5;
}

static void decode_caffe(const sweep *s, int64_t location, scored_box *box)
{
    const ac_detection_output_params *params = s->params;
    const array *priors = &s->inputs[2];
    for (int axis = 0; axis < 2; axis++) {
        double prior[2], delta[2];
        for (int i = 0; i < 2; i++) {
            int at = 4 * box->index + 2 * i + axis;
            prior[i] = array_get(priors, at);
            delta[i] = array_get(&s->inputs[0], 4 * location + (2 * i + axis)) *
                       (params->ignore_variances ? 1 : array_get(priors, priors->count / 2 + at));
        }
        double size = prior[1] - prior[0], centre = (prior[0] + prior[1]) / 2 + delta[0] * size;
        for (int i = 0; i < 2; i++)
            box->corners[2 * i + axis] =
                params->code == AC_BOX_CODE_CENTER_SIZE
                    ? centre + (i - 0.5) * size * exp(delta[1])
                    : prior[i] + delta[i] * (params->code == AC_BOX_CODE_CORNER ? 1 : size);
    }
}

SWEEP(detection_output, 36,
      ac_detection_output_configure(in[0], in[1], in[2], out[0], out[1], out[2], params, function))
{
    ac_detection_output_params *params = sweep_params(s, sizeof *params);
    int64_t n = sweep_length(s), classes = sweep_int(s, 1, 4),
            sets = sweep_one_in(s, 2) ? 1 : classes;
    *params = (ac_detection_output_params){sweep_one_in(s, 3) ? 0 : 0.6f,
                                           0.25f,
                                           s->number % 2 ? 0.9f : 0,
                                           sweep_int(s, -1, classes > 1),
                                           s->number % 4 * 7,
                                           s->number % 5 * 9,
                                           s->number % 3,
                                           s->number % 7 < 2};
    floats(s, AC_LIST(2, n, 4 * sets), -0.3, 0.3);
    array *scores = floats(s, AC_LIST(2, n, classes), 0, 1);
    random_boxes(s, AC_LIST(2, n, 4), 0.5);
    box_list found = box_list_with_room((int)scores->count);
    for (int image = 0; image < 2; image++) {
        box_list kept = box_list_with_room((int)scores->count);
        for (int label = 0; label < classes; label++) {
            box_list left = box_list_with_room((int)n);
            for (int i = 0; i < n && (classes == 1 || label != params->background); i++) {
                scored_box box = {
                    {0}, array_get(scores, (image * n + i) * classes + label), image, label, i};
                decode_caffe(s, (image * n + i) * sets + (sets > 1 ? label : 0), &box);
                if (box.score > 0.25)
                    left.items[left.count++] = box;
            }
            box_list_sort(&left, params->max_candidates);
            double threshold = params->iou_threshold != 0 ? 0.6 : 0.45;
            greedy_suppress(left, (greedy_rules){threshold, .eta = params->eta}, &kept);
        }
        box_list_sort(&kept, params->max_detections);
        append(&found, kept);
    }
    expect_detections(s, found);
}

enum { CLASSES = 3 };

/* One box, once for each class. */
static box_list decode_tflite(const sweep *s, int image, int index)
{
    const array *codes = &s->inputs[0], *scores = &s->inputs[1], *anchors = &s->inputs[2];
    int64_t row = image * codes->info.shape[1] + index, code = row * codes->info.shape[2];
    scored_box box = {.image = image, .index = index};
    for (int axis = 0; axis < 2; axis++) {
        double size = array_get(anchors, 4 * index + 2 + axis);
        double centre =
            array_get(anchors, 4 * index + axis) + size * array_get(codes, code + axis) / 10;
        size *= exp(array_get(codes, code + 2 + axis) / 5);
        box.corners[1 - axis] = centre - size / 2;
        box.corners[3 - axis] = centre + size / 2;
    }
    box_list list = box_list_with_room(CLASSES);
    for (; box.label < CLASSES; box.label++) {
        box.score = array_get(scores, (row + 1) * scores->info.shape[2] - CLASSES + box.label);
        list.items[list.count++] = box;
    }
    return list;
}

SWEEP(detection_post_process, 32,
      ac_detection_post_process_configure(in[0], in[1], in[2], out[0], out[1], out[2], params,
                                          function))
{
    ac_detection_post_process_params *params = sweep_params(s, sizeof *params);
    bool has_background = sweep_one_in(s, 2), regular = s->number % 2;
    *params = (ac_detection_post_process_params){sweep_one_in(s, 3) ? 0 : 0.4f,
                                                 0.5f,
                                                 .classes = has_background ? 0 : CLASSES,
                                                 s->number % 3 * 9,
                                                 regular,
                                                 s->number % 5 * 3,
                                                 sweep_int(s, 1, 4)};
    int n = sweep_length(s);
    floats(s, AC_LIST(2, n, 4 + s->number % 3), -3, 3);
    array *scores = floats(s, AC_LIST(2, n, CLASSES + has_background), 0, 1);
    floats(s, AC_LIST(n, 4), 0.2, 0.8);
    for (int i = 0; i < scores->count; i++) /* as a quantised model gives them */
        array_set(scores, i, round(16 * array_get(scores, i)) / 16);
    box_list found = box_list_with_room((int)scores->count);
    for (int image = 0; image < 2; image++) {
        box_list kept = box_list_with_room((int)scores->count);
        for (int label = 0; label < (regular ? CLASSES : 1); label++) {
            box_list left = box_list_with_room(n);
            for (int i = 0; i < n; i++) {
                box_list each = decode_tflite(s, image, i);
                if (!regular)
                    box_list_sort(&each, 1);
                if (each.items[label].score >= 0.5)
                    left.items[left.count++] = each.items[label];
            }
            double threshold = params->iou_threshold != 0 ? 0.4 : 0.6;
            greedy_suppress(
                left, (greedy_rules){threshold, .most_kept = regular ? params->max_per_class : 0},
                &kept);
        }
        box_list_sort(&kept, params->max_detections);
        for (int i = 0; !regular && i < kept.count; i++) {
            box_list each = decode_tflite(s, image, kept.items[i].index);
            box_list_sort(&each, params->classes_per_box);
            append(&found, each);
        }
        if (regular)
            append(&found, kept);
    }
    expect_detections(s, found);
}

static ac_tensor *tensor_of(ac_list shape, const float *values)
{
    return test_tensor(test_context(), ac_array_info(AC_TYPE_F32, shape), values);
}

static int count_found(const char *function_name, const char *params, ac_tensor *first,
                       ac_tensor *second, ac_tensor *third)
{
    ac_tensor *inputs[] = {first, second, third};
    ac_tensor *outputs[] = {test_empty_tensor(test_context()), test_empty_tensor(test_context())};
    ac_function **function = test_function();
    test_note("%s %s", function_name, params);
    CHECK_OK(
        ac_configure_by_name(function_name, inputs, third ? 3 : 2, outputs, 2, params, function));
    CHECK_OK(ac_function_run(*function));
    return *(const int32_t *)test_values(outputs[1]);
}

/* Of four boxes from 0 to 1, the second grazes the first, and the last nearly covers it. */
TEST(by_default_each_function_finds_three_objects_of_one_class_in_fractions_of_an_image)
{
    static const float corners[2][4][4] = {{{0.1f, 0.1f, 0.3f, 0.3f},
                                            {0.29f, 0.29f, 0.5f, 0.5f},
                                            {0.6f, 0.1f, 0.8f, 0.3f},
                                            {0.11f, 0.1f, 0.3f, 0.3f}}};
    static const float scores[] = {0.9f, 0.8f, 0.7f, 0.6f}, zeros[16];
    float centered[4][4];
    for (int i = 0; i < 4; i++)
        for (int axis = 0; axis < 2; axis++) {
            centered[i][1 - axis] = (corners[0][i][axis] + corners[0][i][axis + 2]) / 2;
            centered[i][3 - axis] = corners[0][i][axis + 2] - corners[0][i][axis];
        }
    ac_tensor *boxes = tensor_of(AC_LIST(4, 4), corners[0][0]);
    ac_tensor *unmoved = tensor_of(AC_LIST(1, 4, 4), zeros),
              *column = tensor_of(AC_LIST(1, 4, 1), scores);
    CHECK_EQUAL(
        count_found("non_maximum_suppression", "", boxes, tensor_of(AC_LIST(4), scores), NULL), 3);
    CHECK_EQUAL(count_found("box_with_non_maxima_suppression_limit", "",
                            tensor_of(AC_LIST(4, 1), scores), boxes, NULL),
                3);
    CHECK_EQUAL(count_found("detection_output", "", unmoved, column,
                            tensor_of(AC_LIST(2, 4, 4), corners[0][0])),
                3);
    CHECK_EQUAL(count_found("detection_post_process", "", unmoved, column,
                            tensor_of(AC_LIST(4, 4), centered[0])),
                3);
    for (int i = 0; i < 2; i++)
        CHECK_EQUAL(
            count_found("generate_proposals",
                        i ? "image_size=1 iou_threshold=0.4" : "spatial_scale=20 iou_threshold=0.4",
                        tensor_of(AC_LIST(1, 1, 1, 4), scores),
                        tensor_of(AC_LIST(1, 1, 1, 16), zeros), boxes),
            3);
}

TEST(operands_that_disagree_are_refused)
{
    ac_context *context = test_context();
    ac_tensor *boxes = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 9, 4)), NULL);
    ac_tensor *scores = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 9, 3)), NULL);
    ac_tensor *list = test_empty_tensor(context), *count = test_empty_tensor(context);
    CHECK_ERROR(ac_detection_output_configure(boxes, scores, boxes, list, count, NULL, NULL, NULL),
                AC_ERROR_INVALID, "priors is F32 [1,9,4], but must be F32 [2,9,4]");
    CHECK_ERROR(ac_detection_output_configure(boxes, scores, boxes, list, count, NULL,
                                              &(ac_detection_output_params){.background = 3}, NULL),
                AC_ERROR_INVALID, "background is 3, but scores has 3 classes");
    CHECK_ERROR(ac_detection_post_process_configure(
                    boxes, scores, boxes, list, count, NULL,
                    &(ac_detection_post_process_params){.classes = 4}, NULL),
                AC_ERROR_INVALID, "does not suit 4 classes");
}
