/* Turns a map of scores into a list of keypoints, on the device. */
#pragma once

#include "backends/opencl/launch.h"

enum { AC_CL_KEYPOINT_SCRATCH = 16 << 10 };

typedef struct ac_cl_keypoint_map {
    ac_operand scores;     /* dense [height,width] U8 or F32; a keypoint's is above 0 */
    int origin;            /* is added to each x and y */
    float strength_offset; /* is added to each score */
    ac_address scratch;    /* AC_CL_KEYPOINT_SCRATCH bytes */
} ac_cl_keypoint_map;

/* Fills a dense F32 [capacity,3] list in raster order, with zeros after it, and the S32 [2] of how
 * many are stored and found. A list that overflows keeps the strongest, and the earlier of equals.
 */
ac_status ac_cl_list_keypoints(const ac_call *call, const ac_cl_keypoint_map *map,
                               const ac_operand *list, const ac_operand *count);
