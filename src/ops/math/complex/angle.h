/* atan2(y, x), where a y of either zero counts as +0, and the origin gives 0. */
#pragma once

#include "runtime/operator.h"

extern const ac_operator ac_op_angle;
