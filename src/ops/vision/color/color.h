#pragma once

#include "ops/vision/color/formats.h"

/* Of a call of color_convert. */
ac_color_matrix ac_color_convert_matrix(const ac_call *call);

/* The number of the channel that a call of channel_extract asks for, or -1 if src has none such. */
int ac_extracted_channel(const ac_call *call);

extern const ac_implementation ac_color_convert_cpu, ac_channel_extract_cpu, ac_channel_combine_cpu;
extern const ac_implementation ac_color_convert_cl, ac_channel_extract_cl, ac_channel_combine_cl;
