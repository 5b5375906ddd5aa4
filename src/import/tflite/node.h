/* The options of a TFLite operator, for its converter. */
#pragma once

#include "import/compose.h"
#include "import/tflite/codes.h"
#include "import/tflite/flatbuffer.h"

enum { AC_TFLITE_MAX_OPTIONS = 7 };

/* For a row's `copies`. */
enum { AC_FIRST = 1, AC_SECOND = 2, AC_THIRD = 4 };

/* The parameters of a graph's node: what it needs of the file, which is gone when it plans. */
typedef struct ac_tflite_params {
    const ac_import_operator *row;
    ac_data_type type;                      /* in which output 0 is stored */
    int32_t options[AC_TFLITE_MAX_OPTIONS]; /* by field; a float as its bits */
    ac_list list;                           /* field 0, where that is a list */
    bool is_hybrid;                         /* see hybrid.h */
    int block_size;                         /* of its weights, or 0 */
    size_t quantization_offset; /* from here to the ac_quantization_params of each output */
    size_t custom_size;
    uint8_t custom[];
} ac_tflite_params;

/* NULL if there is no converter. */
const ac_import_operator *ac_tflite_find_operator(ac_span name);
extern const ac_import_operator ac_tflite_custom[], ac_tflite_elementwise[], ac_tflite_neural[],
    ac_tflite_rearranging[], ac_tflite_reductions[], ac_tflite_resizing[], ac_tflite_resources[];

/* Fills in `options` and `list`, from a table of the type that `row` names. */
ac_status ac_tflite_read_options(ac_flat_table table, ac_tflite_params *params);

ac_expander ac_tflite_expand;

/* Runs the row's converter, and sets every output. */
void ac_tflite_convert(ac_import_node *node);

/* The one converter that sees a quantised input's integers. */
ac_import_converter ac_tflite_cast;

static inline int ac_tflite_option(const ac_import_node *node, int field)
{
    return node->tflite->options[field];
}

/* For a size or a stride, which must be at least 1. */
int ac_tflite_positive(ac_import_node *node, int field, const char *name);

/* Applies the activation that an option names. The graph's passes fuse it again. */
ac_tensor *ac_tflite_activate(ac_import_node *node, ac_tensor *tensor, int field);

/* Records the row's function on input 0. */
ac_tensor *ac_tflite_apply(ac_import_node *node, const void *params);
