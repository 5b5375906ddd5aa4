#include "core/describe.h"

#include "base/common.h"
#include "base/text.h"

#include <stdio.h>

static void append_list(ac_text *text, int count, const int64_t *values)
{
    ac_text_append(text, "[");
    for (int i = 0; i < ac_min(count, AC_MAX_RANK); i++)
        ac_text_append(text, "%s%" PRId64, i ? "," : "", values[i]);
    ac_text_append(text, "]");
}

__attribute__((cold)) ac_description ac_describe_list(ac_list list)
{
    ac_description description;
    ac_text text = ac_text_in(description.text, sizeof description.text);
    append_list(&text, list.count, list.values);
    return description;
}

__attribute__((cold)) ac_description ac_describe_shape(const ac_tensor_info *info)
{
    return ac_describe_list(ac_tensor_info_shape(info));
}

__attribute__((cold)) ac_description ac_describe(const ac_tensor_info *info)
{
    ac_description description;
    ac_text text = ac_text_in(description.text, sizeof description.text);
    if (info->format != AC_FORMAT_UNKNOWN)
        ac_text_append(&text, "%s ", ac_format_name(info->format));
    else if (info->channels > 1)
        ac_text_append(&text, "%sx%d ", ac_data_type_name(info->type), info->channels);
    else
        ac_text_append(&text, "%s ", ac_data_type_name(info->type));
    append_list(&text, info->rank, info->shape);
    return description;
}

__attribute__((cold)) ac_description ac_describe_padding(ac_padding padding)
{
    ac_description description;
    snprintf(description.text, sizeof description.text, "[TLBR %d,%d,%d,%d]", padding.top,
             padding.left, padding.bottom, padding.right);
    return description;
}
