/* The list that detectors end with. */
#include "ops/detection/suppression/suppression.h"

enum { DETECTIONS, COUNT, SOURCES };

typedef struct detection {
    float image, label, score;
    ac_box box;
} detection;

ac_status ac_infer_detections(ac_call *call, ac_suppression task)
{
    AC_TRY(ac_suppression_infer(call, task, AC_TYPE_F32, sizeof(detection) / sizeof(float)));
    call->outputs[SOURCES].info =
        ac_array_info(AC_TYPE_S32, AC_LIST(call->outputs[DETECTIONS].info.shape[0]));
    return AC_OK;
}

void ac_add_detection(const ac_suppression *task, int64_t image, ac_candidate kept, ac_box box,
                      int64_t row)
{
    const ac_operand *outputs = task->call->outputs;
    if (row >= outputs[DETECTIONS].info.shape[0])
        return;
    ((detection *)outputs[DETECTIONS].at.data)[row] =
        (detection){(float)image, (float)kept.label, kept.score, box};
    if (outputs[SOURCES].present)
        ((int32_t *)outputs[SOURCES].at.data)[row] = kept.index;
}

void ac_write_detection(const ac_suppression *task, int64_t image, ac_candidate kept, int64_t row)
{
    ac_box box;
    task->read(task, image, kept, &box);
    ac_add_detection(task, image, kept, box, row);
}
