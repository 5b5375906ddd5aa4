/* The low-precision GEMM, and quantised fully connected and convolution. All three are one
 * convolution: a matrix's row is an image, which its window covers. */
#pragma once

#include "backends/cpu/product/product.h"
#include "ops/math/arithmetic/quantized_arithmetic.h"
#include "ops/neural/quantization/quantization.h"
#include "ops/neural/window.h"

enum { AC_MAX_PRODUCT_DEPTH = 32768 }; /* 255 x 255 x this fits in S32 */

/* The variants of the operators. All but the first give their S32 sums. */
enum {
    AC_REQUANTIZED_PRODUCT,
    AC_LOW_PRECISION_GEMM, /* whose weights have the output channel last */
    AC_CONVOLUTION_SUMS,
};

/* The S32 sums of a quantised convolution, for models. Of ac_convolution_params it takes the window
 * and the groups. */
extern const ac_operator ac_op_convolution_sums;

/* The `run` of that on a CPU, for a caller that goes on with the sums. The padding holds this byte
 * in place of the zero point. A row is a pixel, and a column a channel. */
typedef void ac_sums_runner(const ac_call *call, uint8_t padding, ac_finisher finisher);
ac_sums_runner ac_run_gemm_sums, ac_run_depthwise_sums;

/* For the `infer` of fully connected and of convolution: checks the types of the operands. A
 * quantised call needs the caller's dst, so this comes before that is inferred. */
ac_status ac_expect_weighted_types(const ac_call *call, ac_activation activation);

/* Sets the output, of this shape and layout, and checks the bias of its `channels`. */
ac_status ac_infer_weighted_output(ac_call *call, ac_tensor_info dst, int64_t channels);

/* Of fully connected and of convolution. */
#define AC_SUM_FIELDS(type)                                                                        \
    AC_FLOAT_FIELD(type, sum_scale), AC_INT_FIELD(type, sum_zero_point, INT8_MIN, UINT8_MAX)

/* How sums become bytes: at this scale and in this range, and then perhaps by adding a residual. */
typedef struct ac_requantizer {
    float scale; /* 0 if the sums are stored as they are */
    ac_output_range range;
    bool adds;
    ac_quantized_arithmetic addition;
} ac_requantizer;

/* Zeros for a call of floats. */
ac_requantizer ac_requantizer_of(const ac_call *call);

ac_byte_adder ac_residual_adder(const ac_call *call, const ac_requantizer *requantizer);

/* For a call of any type: these add its bias and scales to B, and its output to a job. */
void ac_complete_weights(const ac_call *call, const ac_requantizer *requantizer,
                         ac_product_weights *b);
ac_product_job ac_layer_job(const ac_call *call, const ac_requantizer *requantizer);

typedef struct ac_quantized_product {
    ac_nhwc in, out;
    size_t src_strides[3]; /* of an image, a line and a pixel; only for a convolution */
    size_t dst_stride;     /* of a pixel */
    ac_window window;
    int64_t groups, channels, columns; /* the input and output channels of one group */
    bool is_depthwise;                 /* both are 1, in more than one group */
    ac_requantizer output;
} ac_quantized_product;

ac_quantized_product ac_quantized_product_of(const ac_call *call);

/* The weights, bias and multiplier of an output channel. The depth is three nested axes. */
typedef struct ac_int8_column {
    const uint8_t *data;
    int64_t sizes[3];
    size_t strides[3];
    int32_t bias;
    float multiplier;
} ac_int8_column;

ac_int8_column ac_quantized_column(const ac_call *call, const ac_requantizer *requantizer,
                                   int64_t column);

extern const ac_implementation ac_quantized_depthwise_cpu, ac_convolution_gemm_int8_cpu,
    ac_fully_connected_int8_cpu, ac_quantized_depthwise_cl, ac_quantized_product_cl;
