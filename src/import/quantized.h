/* Quantised operators become float ones between a dequantisation and a quantisation, which the
 * graph's passes fuse into integer nodes. As in node.h, the first error sticks. */
#pragma once

#include "core/quantization.h"
#include "import/compose.h"

/* The quantised type for integers of this type, or AC_TYPE_UNKNOWN if there is none. */
ac_data_type ac_import_quantized_type(ac_data_type stored, const ac_quantization *quantization);

/* Refuses a scale that is not positive and finite. A subnormal one becomes the least normal one. */
ac_status ac_import_check_scale(float *scale);

/* The same bytes as another type of their size. Only a constant can have several scales. */
ac_tensor *ac_import_reinterpret(ac_import_node *node, ac_tensor *tensor, ac_data_type type,
                                 ac_quantization quantization);

/* These two pass on a tensor that is absent or not quantised. */
ac_tensor *ac_import_stored(ac_import_node *node, ac_tensor *tensor);
ac_tensor *ac_import_dequantize(ac_import_node *node, ac_tensor *tensor);

ac_tensor *ac_import_quantize(ac_import_node *node, ac_tensor *tensor, ac_data_type type,
                              ac_quantization quantization);

/* Runs a converter on `count` other inputs, which `input_at` makes of the node's own. */
typedef ac_tensor *ac_import_input_maker(ac_import_node *node, int index);
ac_tensor *ac_import_convert_with(ac_import_node *node, ac_import_converter *convert,
                                  ac_import_input_maker *input_at, int count);
