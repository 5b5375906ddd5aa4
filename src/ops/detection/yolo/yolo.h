#pragma once

#include <arm_compute/functions/boxes.h>

#include "core/activation.h"
#include "ops/rules.h"

/* The channels of an anchor that come before its classes. */
enum { AC_YOLO_X, AC_YOLO_Y, AC_YOLO_WIDTH, AC_YOLO_HEIGHT, AC_YOLO_OBJECTNESS, AC_YOLO_CLASSES };

static inline ac_activation ac_yolo_activation(const ac_yolo_params *params)
{
    return params->activation.kind ? params->activation
                                   : (ac_activation){.kind = AC_ACTIVATION_LOGISTIC};
}

extern const ac_implementation ac_yolo_cpu, ac_yolo_cl;
