/* Between a last axis and channels. Models keep the two parts of a complex number in the former,
 * and the transforms in the latter. */
#pragma once

#include "runtime/operator.h"

extern const ac_operator ac_op_axis_to_channels, ac_op_channels_to_axis;
