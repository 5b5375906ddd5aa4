/** @file
 * The activations, which are a function of their own and a parameter of many others. */
#pragma once

#include <arm_compute/core/api.h>

AC_BEGIN_DECLARATIONS

/** NaN passes through every one. */
typedef enum ac_activation_kind {
    AC_ACTIVATION_NONE = 0,
    AC_ACTIVATION_RELU = 1,       /**< max(x, 0) */
    AC_ACTIVATION_CLAMP = 2,      /**< min(max(x, a), b); ReLU6 is a = 0, b = 6. */
    AC_ACTIVATION_LEAKY_RELU = 3, /**< x if x >= 0, else a x */
    AC_ACTIVATION_LOGISTIC = 4,   /**< 1 / (1 + e^-x) */
    AC_ACTIVATION_TANH = 5,       /**< a tanh(b x); an a or b of 0 means 1. */
    AC_ACTIVATION_LINEAR = 6,     /**< a x + b */
} ac_activation_kind;

typedef struct ac_activation {
    ac_activation_kind kind;
    float a, b;
} ac_activation;

AC_API const char *ac_activation_name(ac_activation_kind kind);

AC_END_DECLARATIONS
