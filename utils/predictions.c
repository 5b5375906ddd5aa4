#include <arm_compute/utils/labels.h>

#include "values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { IMAGENET_CLASSES = 1000 };

/* TensorFlow's ImageNet models put one more class before the usual ones. */
static bool has_background(const ac_values *scores, const ac_labels *labels)
{
    return scores->count == IMAGENET_CLASSES + 1 && ac_labels_count(labels) == IMAGENET_CLASSES;
}

static ac_status check_scores(const ac_values *scores, const ac_labels *labels, int count)
{
    ac_list shape = ac_value_shape(&scores->info);
    int long_axes = 0;
    for (int axis = 0; axis < shape.count; axis++)
        long_axes += shape.values[axis] > 1;
    if (long_axes > 1)
        return ac_fail(AC_ERROR_INVALID, "predictions: scores %s are not one list of classes",
                       ac_list_as_text(shape).text);
    if (count < 0 || (size_t)count > scores->count)
        return ac_fail(AC_ERROR_INVALID, "predictions: cannot take the top %d of %zu classes",
                       count, scores->count);
    if (labels && ac_labels_count(labels) != (int64_t)scores->count &&
        !has_background(scores, labels))
        return ac_fail(AC_ERROR_INVALID,
                       "predictions: there are %zu classes, but %" PRId64 " labels", scores->count,
                       ac_labels_count(labels));
    return AC_OK;
}

static ac_status rank(const ac_values *scores, const ac_labels *labels, int count,
                      ac_prediction *best)
{
    AC_TRY(check_scores(scores, labels, count));
    int64_t first_named = has_background(scores, labels);
    for (int64_t id = 0; id < (int64_t)scores->count; id++) {
        double score = ac_values_real(scores, (size_t)id);
        if (isnan(score))
            return ac_fail(AC_ERROR_INVALID, "predictions: class %" PRId64 " scores NaN", id);
        int64_t place = id < count ? id : count;
        for (; place > 0 && best[place - 1].score < score; place--)
            if (place < count)
                best[place] = best[place - 1];
        if (place < count)
            best[place] = (ac_prediction){
                id, score,
                id < first_named ? "background" : ac_labels_name(labels, id - first_named)};
    }
    return AC_OK;
}

ac_status ac_top_predictions(ac_tensor *scores, const ac_labels *labels, int count,
                             ac_prediction *predictions)
{
    if (!predictions)
        return ac_fail(AC_ERROR_INVALID, "ac_top_predictions: predictions is NULL");
    ac_values values;
    AC_TRY(ac_values_read(scores, &values));
    ac_status status = rank(&values, labels, count, predictions);
    free(values.data);
    return status;
}

ac_status ac_top_predictions_print(ac_tensor *scores, const ac_labels *labels, int count,
                                   FILE *stream)
{
    if (!stream)
        return ac_fail(AC_ERROR_INVALID, "ac_top_predictions_print: stream is NULL");
    AC_TRY(ac_check_tensor(scores));
    const ac_tensor_info *info = ac_tensor_get_info(scores);
    size_t classes = ac_tensor_info_dense_size(info) / ac_data_type_size(info->type);
    if (count > 0 && (size_t)count > classes)
        count = (int)classes;
    ac_prediction *best = calloc(count > 0 ? (size_t)count : 1, sizeof *best);
    if (!best)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "not enough memory for %d predictions", count);
    ac_status status = ac_top_predictions(scores, labels, count, best);
    if (status == AC_OK)
        fprintf(stream, "---------- Top %d predictions ----------\n", count);
    for (int i = 0; status == AC_OK && i < count; i++)
        fprintf(stream, "%.4f - [id = %" PRId64 "]%s%s\n", best[i].score, best[i].id,
                labels ? ", " : "", best[i].label);
    free(best);
    return status;
}
