/* Short texts for messages. A result lasts to the end of the expression that asks for it:
 *
 *     return AC_INVALID("src is %s", ac_describe(src).text);
 */
#pragma once

#include <arm_compute/core/tensor_info.h>

typedef struct ac_description {
    char text[208];
} ac_description;

/* "[1,224,224,3]" */
ac_description ac_describe_list(ac_list list);
ac_description ac_describe_shape(const ac_tensor_info *info);

/* "F32 [1,224,224,3]", "RGB888 [480,640]" or "F32x2 [8,16]" */
ac_description ac_describe(const ac_tensor_info *info);

/* "[TLBR 1,2,3,4]" */
ac_description ac_describe_padding(ac_padding padding);
