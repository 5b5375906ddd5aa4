/* What a TFLite model declares about a tensor. */
#pragma once

#include <arm_compute/core/tensor_info.h>

#include "import/tflite/flatbuffer.h"

/* A field that lists 32-bit sizes or axes. */
ac_status ac_tflite_read_list(ac_flat_table table, int field, ac_list *list);

ac_status ac_tflite_read_type(ac_flat_table tensor, ac_data_type *type);

/* With -1 for the sizes that its signature leaves free. */
ac_status ac_tflite_read_free_shape(ac_flat_table tensor, ac_list *shape);

/* One scale and zero point, or one for each position of `axis`. A float tensor has none. */
typedef struct ac_tflite_quantization {
    ac_flat_vector scales, zero_points;
    int axis;
} ac_tflite_quantization;

ac_tflite_quantization ac_tflite_quantization_of(ac_flat_table tensor);

/* The info and the bytes of a stored tensor. One with elements but no bytes is not stored. */
ac_status ac_tflite_read_stored(ac_flat_table tensor, ac_flat_vector buffers, ac_tensor_info *info,
                                ac_span *bytes);
