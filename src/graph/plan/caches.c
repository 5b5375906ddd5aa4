#include "graph/plan/caches.h"

#include "core/quantization.h"

#include <inttypes.h>

ac_status ac_state_check(const ac_state *state, const ac_tensor_info *info)
{
    const ac_value *input = state->input;
    const ac_tensor_info *own = &input->tensor->info;
    ac_list allowed = input->declared;
    if (state->buffer) {
        allowed = ac_tensor_info_shape(own);
        allowed.values[state->axis] = -1;
    }
    if (info->type != own->type || info->channels != own->channels ||
        !ac_shape_fits(allowed, ac_tensor_info_shape(info)))
        return AC_INVALID("%s cannot become the state '%s', which is %s %s", ac_describe(info).text,
                          input->name, ac_data_type_name(own->type),
                          ac_describe_list(allowed).text);
    if (!ac_same_quantization(info, own))
        return AC_INVALID("%s cannot become the state '%s', which has another scale or zero point",
                          ac_describe(info).text, input->name);
    if (state->buffer && info->shape[state->axis] > state->capacity)
        return AC_INVALID("the cache '%s' is full: its capacity is %" PRId64 ", and %" PRId64
                          " positions are needed",
                          input->name, state->capacity, info->shape[state->axis]);
    return AC_OK;
}

ac_status ac_state_show_length(const ac_state *cache, ac_value *end, int64_t length)
{
    ac_tensor_info info = cache->buffer->info;
    info.shape[cache->axis] = length;
    info.layout = end->tensor->info.layout;
    ac_tensor *view;
    AC_TRY(ac_tensor_alias(cache->buffer, &info, 0, &view));
    ac_tensor_exchange(end->tensor, view);
    ac_tensor_release(view);
    return AC_OK;
}

bool ac_node_appends_to(const ac_node *node, const ac_tensor *output, const ac_state *cache)
{
    if (!cache->buffer || !node->op->extended_input)
        return false;
    int place = 0;
    while (node->outputs[place] != output)
        place++;
    int extended = node->op->extended_input(place);
    bool appends = extended >= 0;
    for (int i = 0; i < node->input_count; i++)
        appends &= (node->inputs[i] == cache->input->tensor) == (i == extended);
    return appends;
}
