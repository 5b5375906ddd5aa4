/* The numbers of TFLite's schema. */
#pragma once

#include <arm_compute/core/types.h>

#include "import/span.h"

/* Fields. */
enum { MODEL_VERSION = 0, MODEL_CODES = 1, MODEL_SUBGRAPHS = 2, MODEL_BUFFERS = 4 };
enum { CODE_SMALL_BUILTIN = 0, CODE_CUSTOM = 1, CODE_BUILTIN = 3 };
enum { SUBGRAPH_TENSORS = 0, SUBGRAPH_INPUTS = 1, SUBGRAPH_OUTPUTS = 2, SUBGRAPH_OPERATORS = 3 };
enum { BUFFER_DATA = 0, BUFFER_OFFSET = 1, BUFFER_SIZE = 2 };
enum { QUANTIZATION_SCALES = 2, QUANTIZATION_ZERO_POINTS = 3, QUANTIZATION_AXIS = 6 };
enum {
    TENSOR_SHAPE = 0,
    TENSOR_TYPE = 1,
    TENSOR_BUFFER = 2,
    TENSOR_NAME = 3,
    TENSOR_QUANTIZATION = 4,
    TENSOR_IS_VARIABLE = 5,
    TENSOR_SPARSITY = 6,
    TENSOR_SIGNATURE = 7,
    TENSOR_EXTERNAL_BUFFER = 10,
};
enum {
    OPERATOR_CODE = 0,
    OPERATOR_INPUTS = 1,
    OPERATOR_OUTPUTS = 2,
    OPERATOR_OPTIONS_TYPE = 3,
    OPERATOR_OPTIONS = 4,
    OPERATOR_CUSTOM_OPTIONS = 5,
};

/* The types of the tables of options. */
enum {
    OPTIONS_CONV_2D = 1,
    OPTIONS_DEPTHWISE_CONV_2D = 2,
    OPTIONS_POOL_2D = 5,
    OPTIONS_FULLY_CONNECTED = 8,
    OPTIONS_SOFTMAX = 9,
    OPTIONS_CONCATENATION = 10,
    OPTIONS_ADD = 11,
    OPTIONS_L2_NORM = 12,
    OPTIONS_RESIZE_BILINEAR = 15,
    OPTIONS_RESHAPE = 17,
    OPTIONS_SPACE_TO_DEPTH = 19,
    OPTIONS_MUL = 21,
    OPTIONS_GATHER = 23,
    OPTIONS_REDUCER = 27,
    OPTIONS_SUB = 28,
    OPTIONS_DIV = 29,
    OPTIONS_SQUEEZE = 30,
    OPTIONS_STRIDED_SLICE = 32,
    OPTIONS_TRANSPOSE_CONV = 49,
    OPTIONS_PACK = 59,
    OPTIONS_UNPACK = 64,
    OPTIONS_RESIZE_NEAREST = 74,
    OPTIONS_LEAKY_RELU = 75,
    OPTIONS_MIRROR_PAD = 77,
    OPTIONS_DEPTH_TO_SPACE = 94,
    OPTIONS_BATCH_MATMUL = 101,
    OPTIONS_GELU = 116,
};

enum { SCHEMA_VERSION = 3, BUILTIN_CUSTOM = 32 };

/* Empty for a code that has none here. */
ac_span ac_tflite_builtin_name(int64_t code);

const char *ac_tflite_type_name(int64_t code);
ac_data_type ac_tflite_type(int64_t code); /* AC_TYPE_UNKNOWN if there is no such type here */
