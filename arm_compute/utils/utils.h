/** @file
 * All of libarm_compute_c_utils. Link it before libarm_compute_c. */
#pragma once

#include <arm_compute/utils/compare.h>
#include <arm_compute/utils/decoder.h>
#include <arm_compute/utils/draw.h>
#include <arm_compute/utils/file.h>
#include <arm_compute/utils/image.h>
#include <arm_compute/utils/labels.h>
#include <arm_compute/utils/npy.h>
#include <arm_compute/utils/options.h>
#include <arm_compute/utils/profile.h>
#include <arm_compute/utils/random.h>
#include <arm_compute/utils/system.h>
#include <arm_compute/utils/wav.h>
