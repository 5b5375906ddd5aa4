/** @file
 * The activations, which are a function of their own and a parameter of many others. */
#pragma once

#include <arm_compute/core/api.h>

AC_BEGIN_DECLARATIONS

/** NaN passes through every one. */
typedef enum ac_activation_kind {
    AC_ACTIVATION_NONE = 0,
    AC_ACTIVATION_RELU = 1, /**< max(x, 0) */
    /** Keeps x between a and b, which come in either order and are not both 0. ReLU6 is 0 and 6. */
    AC_ACTIVATION_CLAMP = 2,
    AC_ACTIVATION_LEAKY_RELU = 3,  /**< x if x >= 0, else a x; an a of 0 means 0.01. */
    AC_ACTIVATION_LOGISTIC = 4,    /**< 1 / (1 + e^-x) */
    AC_ACTIVATION_TANH = 5,        /**< a tanh(b x); an a or b of 0 means 1. */
    AC_ACTIVATION_LINEAR = 6,      /**< a x + b; an a of 0 means 1. */
    AC_ACTIVATION_SOFT_RELU = 7,   /**< log(1 + e^x), also called softplus */
    AC_ACTIVATION_ELU = 8,         /**< x if x >= 0, else a (e^x - 1); an a of 0 means 1. */
    AC_ACTIVATION_ABS = 9,         /**< |x| */
    AC_ACTIVATION_SQUARE = 10,     /**< x^2 */
    AC_ACTIVATION_SQRT = 11,       /**< The square root; NaN below 0. */
    AC_ACTIVATION_GELU = 12,       /**< x (1 + erf(x / sqrt 2)) / 2 */
    AC_ACTIVATION_GELU_TANH = 13,  /**< x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2 */
    AC_ACTIVATION_SILU = 14,       /**< x / (1 + e^(-a x)), or swish; an a of 0 means 1. */
    AC_ACTIVATION_HARD_SWISH = 15, /**< x min(max(x / 6 + 1 / 2, 0), 1) */
    /** min(max(a x + b, 0), 1); an a of 0 means 1 / 6, and then a b of 0 means 1 / 2. */
    AC_ACTIVATION_HARD_SIGMOID = 16,
    /** b x if x >= 0, else a b (e^x - 1); an a of 0 means 1.6732632, and a b of 0 1.050701. */
    AC_ACTIVATION_SELU = 17,
    AC_ACTIVATION_CELU = 18,     /**< x if x >= 0, else a (e^(x / a) - 1); an a of 0 means 1. */
    AC_ACTIVATION_SOFTSIGN = 19, /**< x / (1 + |x|) */
    AC_ACTIVATION_MISH = 20,     /**< x tanh(log(1 + e^x)) */
    AC_ACTIVATION_THRESHOLDED_RELU = 21, /**< x if x > a, else 0 */
} ac_activation_kind;

typedef struct ac_activation {
    ac_activation_kind kind;
    float a, b;
} ac_activation;

AC_API const char *ac_activation_name(ac_activation_kind kind);

AC_END_DECLARATIONS
