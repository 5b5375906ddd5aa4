/** @file
 * All of libarm_compute_c. The utilities have headers of their own, in arm_compute/utils/. */
#pragma once

#include <arm_compute/core/activation.h>
#include <arm_compute/core/file_type.h>
#include <arm_compute/core/print.h>
#include <arm_compute/core/pyramid_info.h>
#include <arm_compute/core/status.h>
#include <arm_compute/core/tensor_info.h>
#include <arm_compute/core/types.h>
#include <arm_compute/functions/activation.h>
#include <arm_compute/functions/arithmetic.h>
#include <arm_compute/functions/batch_normalization.h>
#include <arm_compute/functions/convolution.h>
#include <arm_compute/functions/corners.h>
#include <arm_compute/functions/filter.h>
#include <arm_compute/functions/gemm.h>
#include <arm_compute/functions/pooling.h>
#include <arm_compute/functions/reshape.h>
#include <arm_compute/functions/scale.h>
#include <arm_compute/functions/softmax.h>
#include <arm_compute/runtime/context.h>
#include <arm_compute/runtime/function.h>
#include <arm_compute/runtime/memory_group.h>
#include <arm_compute/runtime/opencl.h>
#include <arm_compute/runtime/pyramid.h>
#include <arm_compute/runtime/tensor.h>
