#include "core/printer.h"

#include "core/describe.h"

#include <inttypes.h>

static void add_dump(ac_text *text, const ac_tensor_info *info)
{
    int dimensions = ac_tensor_info_dimensions(info);
    size_t element = ac_tensor_info_element_size(info), total = ac_tensor_info_total_size(info);
    size_t x = ac_tensor_info_stride(info, -1), y = ac_tensor_info_stride(info, -2);
    ac_padding padding = info->padding;
    if (info->rank < 2 && info->parent.dimensions == 1) /* the parent's row, which has no axis */
        y = total / ((size_t)padding.top + 1 + (size_t)padding.bottom);
    bool has_z = (info->parent.dimensions ? info->parent.dimensions : dimensions) >= 3;
    size_t z = has_z && info->rank >= 3 ? ac_tensor_info_stride(info, -3) : 0;

    ac_text_append(text, "c %d d %d e %zu type %d format %d\n", info->channels ? info->channels : 1,
                   dimensions, element, (int)info->type, (int)info->format);
    ac_text_append(text, "total size %zu\nstride %zu %zu %zu\n", total, x, y, z);
    ac_text_append(text, "first element offset %zu\nhas padding %d\n",
                   ac_tensor_info_first_element_offset(info), ac_tensor_info_has_padding(info));
    if (ac_tensor_info_has_padding(info))
        ac_text_append(text, "%d %d %d %d\n", padding.top, padding.bottom, padding.left,
                       padding.right);
}

size_t ac_print_tensor_dump(ac_output output, const ac_tensor_info *info)
{
    ac_text text = ac_text_to(output);
    if (ac_text_accepts(&text, ac_tensor_info_validate(info)))
        add_dump(&text, info);
    else
        ac_text_append(&text, "\n");
    return text.length;
}

size_t ac_print_pyramid_dump(ac_output output, const ac_pyramid_info *info)
{
    ac_text text = ac_text_to(output);
    if (!ac_text_accepts(&text, ac_pyramid_info_validate(info))) {
        ac_text_append(&text, "\n");
        return text.length;
    }
    ac_text_append(&text, "pyramid level: %d\n", info->levels);
    for (int i = 0; i < info->levels; i++) {
        ac_tensor_info level = ac_pyramid_info_level(info, i);
        ac_text_append(&text, "level: %d\n", i);
        add_dump(&text, &level);
    }
    return text.length;
}

size_t ac_print_padding(ac_output output, ac_padding padding)
{
    ac_text text = ac_text_to(output);
    ac_text_append(&text, "%s", ac_describe_padding(padding).text);
    return text.length;
}

size_t ac_print_list(ac_output output, ac_list list)
{
    ac_text text = ac_text_to(output);
    ac_text_append(&text, "%s", ac_describe_list(list).text);
    return text.length;
}

static void add_unusual_strides(ac_text *text, const ac_tensor_info *info)
{
    ac_tensor_info plain = ac_array_info(info->type, ac_tensor_info_shape(info));
    plain.channels = info->channels, plain.format = info->format, plain.padding = info->padding;
    ac_list strides = {.count = info->rank};
    bool unusual = false;
    for (int axis = 0; axis < info->rank; axis++) {
        strides.values[axis] = (int64_t)ac_tensor_info_stride(info, axis);
        unusual |= (size_t)strides.values[axis] != ac_tensor_info_stride(&plain, axis);
    }
    if (unusual)
        ac_text_append(text, ", strides %s", ac_describe_list(strides).text);
}

size_t ac_print_tensor_info(ac_output output, const ac_tensor_info *info)
{
    ac_text text = ac_text_to(output);
    if (!ac_text_accepts(&text, ac_tensor_info_validate(info)))
        return text.length;
    ac_text_append(&text, "%s", ac_describe(info).text);
    if (info->layout != AC_LAYOUT_NHWC)
        ac_text_append(&text, " %s", ac_layout_name(info->layout));
    if (info->quantization.scales)
        ac_text_append(&text, ", %d scales on axis %d, zero point %" PRId32,
                       info->quantization.scale_count, info->quantization.axis,
                       info->quantization.zero_point);
    else if (info->quantization.scale != 0)
        ac_text_append(&text, ", scale %g, zero point %" PRId32, info->quantization.scale,
                       info->quantization.zero_point);
    if (ac_tensor_info_has_padding(info))
        ac_text_append(&text, ", padding %s", ac_describe_padding(info->padding).text);
    add_unusual_strides(&text, info);
    ac_padding margin = info->undefined_margin;
    if (margin.top || margin.left || margin.bottom || margin.right)
        ac_text_append(&text, ", undefined margin %s", ac_describe_padding(margin).text);
    if (info->parent.dimensions)
        ac_text_append(&text, ", view");
    return text.length;
}
