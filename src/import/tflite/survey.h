/* What is known of a TFLite model before anything is allocated. */
#pragma once

#include "import/node.h"
#include "import/tflite/flatbuffer.h"

/* Of the first subgraph. The others serve control flow, or further signatures. */
typedef struct ac_tflite_survey {
    ac_flat_vector codes, buffers, tensors, operators, inputs, outputs;
} ac_tflite_survey;

/* Refuses quantised models, and those with operators that have no converter. */
ac_status ac_tflite_survey_model(ac_flatbuffer *file, ac_tflite_survey *survey);

/* NULL if there is no converter. */
const ac_import_operator *ac_tflite_row_of(const ac_tflite_survey *survey, ac_flat_table operation);
