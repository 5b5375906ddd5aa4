#pragma once

#include <arm_compute/core/activation.h>

#include <stdbool.h>

enum { AC_ACTIVATION_KINDS = AC_ACTIVATION_THRESHOLDED_RELU + 1 };

extern const char *const ac_activation_names[AC_ACTIVATION_KINDS];

/* The rows of a field table for the member `ac_activation activation`. */
#define AC_ACTIVATION_FIELDS(type)                                                                 \
    AC_ENUM_FIELD(type, activation, ac_activation_names),                                          \
        {"activation_a", AC_FIELD_FLOAT, offsetof(type, activation.a), .count = 1},                \
        {"activation_b", AC_FIELD_FLOAT, offsetof(type, activation.b), .count = 1}

/* With real values in place of the zeros that mean a default. */
ac_activation ac_activation_resolved(ac_activation activation);

/* True if the activation is just these bounds, which a kernel can apply in registers. Otherwise
 * they are infinite. */
bool ac_activation_bounds(ac_activation activation, float *low, float *high);
