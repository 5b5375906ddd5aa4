/* Shows the list that a function of arm_compute/functions/detection.h has made. */
#pragma once

#include "utils/harness/example.h"

/* Prints each detection, and draws it on the photo. Corners are fractions of the photo's size, and
 * `labels` may be NULL. */
ac_status show_detections(ac_tensor *detections, ac_tensor *count, const ac_labels *labels,
                          ac_tensor *photo);
