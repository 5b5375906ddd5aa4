#include "ops/tensor/positions.h"

#include <string.h>

array *any_input(sweep *s, ac_list shape)
{
    static const ac_data_type types[] = {AC_TYPE_F32, AC_TYPE_U8, AC_TYPE_S16, AC_TYPE_S64,
                                         AC_TYPE_F32};
    ac_tensor_info info = ac_array_info(types[s->number % COUNT(types)], shape);
    info.channels = sweep_one_in(s, 6) ? 3 : 1;
    return sweep_input(s, info);
}

ac_tensor_info in_shape(const array *like, ac_list shape)
{
    ac_tensor_info info = like->info;
    info.rank = shape.count;
    memcpy(info.shape, shape.values, sizeof info.shape);
    return info;
}

ac_list any_shape(sweep *s, int rank)
{
    ac_list shape = sweep_shape(s, rank);
    if (rank > 0) {
        int64_t length = shape.values[rank - 1], *other = &shape.values[sweep_int(s, 0, rank - 1)];
        shape.values[rank - 1] = *other;
        *other = length;
    }
    return shape;
}

int either_sign(sweep *s, int axis, int rank)
{
    return sweep_one_in(s, 2) ? axis : axis - rank;
}

ac_list position_of(const array *in, int64_t element)
{
    ac_list position = {.count = in->info.rank};
    for (int axis = in->info.rank - 1; axis >= 0; axis--) {
        position.values[axis] = element % in->info.shape[axis];
        element /= in->info.shape[axis];
    }
    return position;
}

int64_t element_at(const array *in, ac_list position)
{
    int64_t element = 0;
    for (int axis = 0; axis < in->info.rank; axis++) {
        CHECK(position.values[axis] >= 0 && position.values[axis] < in->info.shape[axis]);
        element = element * in->info.shape[axis] + position.values[axis];
    }
    return element;
}

void copy_element(array *dst, int64_t to, const array *src, int64_t from)
{
    size_t size = ac_tensor_info_element_size(&src->info);
    memcpy((char *)dst->values + to * size, (char *)src->values + from * size, size);
}

ac_tensor *some_tensor(ac_data_type type, ac_list shape)
{
    return test_tensor(test_context(), ac_array_info(type, shape), NULL);
}

ac_tensor *some_output(void)
{
    return test_empty_tensor(test_context());
}
