#include "graph/plan/readers.h"

ac_readers *ac_readers_create(const ac_recording *source)
{
    size_t reads = 0, values = (size_t)source->values.count;
    AC_FOR_EACH_NODE (node, source)
        reads += (size_t)node->input_count;
    size_t bytes = sizeof(ac_readers) + (values + 1) * sizeof(int);
    size_t places = ac_reserve(&bytes, reads * sizeof(int));
    size_t is_due = ac_reserve(&bytes, (size_t)source->nodes.count * sizeof(bool));
    ac_readers *self = ac_context_new(source->context, bytes);
    if (!self)
        return NULL;
    self->places = ac_advance(self, places);
    self->is_due = ac_advance(self, is_due);

    /* A counting sort: each start is first its part's end, and moves down as that is filled. */
    AC_FOR_EACH_NODE (node, source)
        for (int i = 0; i < node->input_count; i++)
            if (ac_value_in(source, node->inputs[i]))
                self->starts[ac_value_of(node->inputs[i])->index]++;
    for (size_t i = 0; i < values; i++)
        self->starts[i + 1] += self->starts[i];
    AC_FOR_EACH_NODE_BACKWARDS (node, source)
        for (int i = 0; i < node->input_count; i++)
            if (ac_value_in(source, node->inputs[i]))
                self->places[--self->starts[ac_value_of(node->inputs[i])->index]] = node->place;
    return self;
}

int ac_last_reader(const ac_readers *readers, const ac_value *value)
{
    int end = readers->starts[value->index + 1];
    return end > readers->starts[value->index] ? readers->places[end - 1] : -1;
}

void ac_make_readers_due(const ac_readers *readers, const ac_value *value)
{
    for (int i = readers->starts[value->index]; i < readers->starts[value->index + 1]; i++)
        readers->is_due[readers->places[i]] = true;
}
