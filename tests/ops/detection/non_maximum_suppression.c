#include "ops/detection/greedy.h"

#include <math.h>

static scored_box box_of(const float *row, bool centered)
{
    scored_box box = {0};
    for (int i = 0; i < 2; i++) {
        box.corners[i] = centered ? row[i] - row[i + 2] / 2 : fminf(row[i], row[i + 2]);
        box.corners[i + 2] = centered ? row[i] + row[i + 2] / 2 : fmaxf(row[i], row[i + 2]);
    }
    return box;
}

/* Whole coordinates and coarse scores give many ties, also with the thresholds. */
SWEEP(non_maximum_suppression, 60,
      ac_non_maximum_suppression_configure(in[0], in[1], out[0], out[1], params, function))
{
    ac_non_maximum_suppression_params *params = sweep_params(s, sizeof *params);
    double threshold = sweep_int(s, 0, 4) / 4.0;
    params->iou_threshold = threshold == 0                      ? 1e-20f
                            : threshold == 0.5 && s->number % 2 ? 0
                                                                : (float)threshold;
    params->score_threshold = (float)sweep_int(s, -1, 2) / 4;
    params->zero_threshold = sweep_one_in(s, 2);
    params->max_per_class = sweep_one_in(s, 2) ? 0 : sweep_int(s, 1, 20);
    params->center_boxes = sweep_one_in(s, 2);
    bool single = sweep_one_in(s, 4), filters = params->zero_threshold || params->score_threshold;
    int images = single ? 1 : sweep_int(s, 1, 2), classes = single ? 1 : sweep_int(s, 1, 3);
    int n = sweep_length(s);
    array *boxes =
        sweep_input(s, ac_array_info(AC_TYPE_F32, single ? AC_LIST(n, 4) : AC_LIST(images, n, 4)));
    array *scores = sweep_input(
        s, ac_array_info(AC_TYPE_F32, single ? AC_LIST(n) : AC_LIST(images, classes, n)));
    for (int i = 0; i < boxes->count; i++)
        array_set(boxes, i, sweep_int(s, 0, 8));

    box_list kept = box_list_with_room((int)scores->count);
    for (int group = 0; group < images * classes; group++) {
        box_list candidates = box_list_with_room(n);
        for (int i = 0; i < n; i++) {
            scored_box box = box_of((float *)boxes->values + (int64_t)4 * (group / classes * n + i),
                                    params->center_boxes);
            box.score = sweep_one_in(s, 30) ? NAN : sweep_int(s, -8, 16) / 16.0;
            box.image = group / classes, box.label = group % classes, box.index = i;
            array_set(scores, group * n + i, box.score);
            if (box.score > (filters ? params->score_threshold : -1))
                candidates.items[candidates.count++] = box;
        }
        greedy_suppress(candidates, (greedy_rules){threshold, .most_kept = params->max_per_class},
                        &kept);
    }
    for (int64_t i = sweep_list(s, AC_TYPE_S64, 3, kept.count); i-- > 0;) {
        array_set(&s->outputs[0], 3 * i, kept.items[i].image);
        array_set(&s->outputs[0], 3 * i + 1, kept.items[i].label);
        array_set(&s->outputs[0], 3 * i + 2, kept.items[i].index);
    }
}

TEST(a_list_gets_room_for_all_and_bad_operands_are_refused)
{
    ac_context *context = test_context();
    ac_tensor *boxes = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2, 9, 4)), NULL);
    ac_tensor *scores = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2, 3, 9)), NULL);
    ac_tensor *list = test_empty_tensor(context), *count = test_empty_tensor(context);
    ac_non_maximum_suppression_params params = {50, .max_per_class = 5};
    CHECK_ERROR(ac_non_maximum_suppression_configure(boxes, boxes, list, count, NULL, NULL),
                AC_ERROR_INVALID, "boxes is F32 [2,9,4], but must be F32 [2,4,4]");
    CHECK_ERROR(ac_non_maximum_suppression_configure(boxes, scores, list, count, &params, NULL),
                AC_ERROR_INVALID, "iou_threshold is 50");
    params.iou_threshold = 0.5f;
    CHECK_OK(
        ac_non_maximum_suppression_configure(boxes, scores, list, count, &params, test_function()));
    CHECK_EQUAL(ac_tensor_get_info(list)->shape[0], 2 * 3 * 5);
}
