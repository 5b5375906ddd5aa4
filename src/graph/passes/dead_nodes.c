#include "graph/passes/passes.h"

static bool is_needed(const ac_recording *recording, const ac_node *node)
{
    for (int i = 0; i < node->output_count; i++) {
        const ac_value *value = ac_value_in(recording, node->outputs[i]);
        if (node->outputs[i] && (!value || value->is_kept || value->readers > 0))
            return true;
    }
    return false;
}

void ac_remove_dead_nodes(ac_recording *recording)
{
    for (int i = 0; i < recording->values.count; i++)
        ac_value_at(recording, i)->readers = 0;
    AC_FOR_EACH_NODE_BACKWARDS (node, recording) {
        if (!is_needed(recording, node)) {
            ac_recording_remove(recording, node);
            continue;
        }
        for (int i = 0; i < node->input_count; i++) {
            ac_value *value = ac_value_in(recording, node->inputs[i]);
            if (value)
                value->readers++;
        }
    }
}
