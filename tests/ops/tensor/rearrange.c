#include "ops/tensor/positions.h"

#include <string.h>

SWEEP(copy, 30, ac_copy_configure(in[0], out[0], function))
{
    array *src = s->number % 8 == 7
                     ? sweep_input(s, ac_image_info(AC_FORMAT_NV12, 6, 2 * sweep_length(s)))
                     : any_input(s, any_shape(s, s->number % 5));
    memcpy(sweep_output(s, src->info)->values, src->values, ac_tensor_info_dense_size(&src->info));
}

SWEEP(flatten, 8, ac_flatten_configure(in[0], out[0], function))
{
    array *src = any_input(s, any_shape(s, 1 + s->number % 4));
    int64_t rows = src->info.shape[0], columns = ac_tensor_info_elements(&src->info) / rows;
    memcpy(sweep_output(s, in_shape(src, AC_LIST(rows, columns)))->values, src->values,
           ac_tensor_info_dense_size(&src->info));
}

static void permute(sweep *s, const array *src, ac_list order)
{
    ac_list shape = order, from = order;
    for (int axis = 0; axis < order.count; axis++)
        shape.values[axis] = src->info.shape[order.values[axis]];
    array *dst = sweep_output(s, in_shape(src, shape));
    FOR_EACH_ELEMENT (dst) {
        for (int axis = 0; axis < order.count; axis++)
            from.values[order.values[axis]] = at.values[axis];
        copy_element(dst, element, src, element_at(src, from));
    }
}

SWEEP(permute, 60, ac_permute_configure(in[0], out[0], params, function))
{
    int rank = s->number % (AC_MAX_RANK + 1);
    ac_list order = {.count = rank};
    bool reverses = sweep_one_in(s, 5);
    for (int axis = 0; axis < rank; axis++) {
        int other = reverses ? axis : sweep_int(s, 0, axis);
        order.values[axis] = order.values[other];
        order.values[other] = rank - 1 - axis;
    }
    if (!reverses)
        ((ac_permute_params *)sweep_params(s, sizeof(ac_permute_params)))->order = order;
    permute(s, any_input(s, any_shape(s, rank)), order);
}

/* Every size of tile, and two to four channels on either side. */
SWEEP(transpose, 280, ac_transpose_configure(in[0], out[0], function))
{
    int narrow = sweep_one_in(s, 2) ? sweep_int(s, 2, 4) : sweep_int(s, 5, s->small ? 20 : 80);
    int wide = sweep_length(s);
    bool is_tall = sweep_one_in(s, 2);
    array *src =
        any_input(s, AC_LIST(sweep_int(s, 1, 2), is_tall ? wide : narrow, is_tall ? narrow : wide));
    permute(s, src, AC_LIST(0, 2, 1));
}

SWEEP(slice, 100, ac_slice_configure(in[0], out[0], params, function))
{
    int rank = sweep_int(s, 1, 4);
    ac_list shape = any_shape(s, rank);
    array *src = any_input(s, shape);
    ac_slice_params *params = sweep_params(s, sizeof *params);
    int64_t firsts[AC_MAX_RANK] = {0}, steps[AC_MAX_RANK] = {1, 1, 1, 1};
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (sweep_one_in(s, 3))
            continue;
        int size = (int)shape.values[axis], first = sweep_int(s, 0, size - 1);
        int step = sweep_int(s, 1, 3), sign = sweep_one_in(s, 3) ? -1 : 1;
        int end = sign > 0 ? sweep_int(s, first, size) : sweep_int(s, -1, first);
        firsts[axis] = first;
        steps[axis] = sign * step;
        shape.values[axis] = (sign * (end - first) + step - 1) / step;
        int i = params->axes.count++;
        params->axes.values[i] = either_sign(s, axis, rank);
        params->starts.values[i] = either_sign(s, first, size);
        params->ends.values[i] = end == size ? INT64_MAX
                                 : end < 0   ? INT64_MIN
                                             : either_sign(s, end, size);
        params->steps.values[i] = steps[axis];
    }
    params->starts.count = params->ends.count = params->steps.count = params->axes.count;
    array *dst = sweep_output(s, in_shape(src, shape));
    FOR_EACH_ELEMENT (dst) {
        for (int axis = 0; axis < rank; axis++)
            at.values[axis] = firsts[axis] + at.values[axis] * steps[axis];
        copy_element(dst, element, src, element_at(src, at));
    }
}

SWEEP(reverse, 30, ac_reverse_configure(in[0], out[0], params, function))
{
    int rank = sweep_int(s, 1, 4), chosen = sweep_int(s, 0, (1 << rank) - 1);
    array *src = any_input(s, any_shape(s, rank)), *dst = sweep_output(s, src->info);
    ac_reverse_params *params = sweep_params(s, sizeof *params);
    for (int axis = 0; axis < rank; axis++)
        if (chosen >> axis & 1)
            params->axes.values[params->axes.count++] = either_sign(s, axis, rank);
    FOR_EACH_ELEMENT (dst) {
        for (int axis = 0; axis < rank; axis++)
            if (!chosen || chosen >> axis & 1)
                at.values[axis] = src->info.shape[axis] - 1 - at.values[axis];
        copy_element(dst, element, src, element_at(src, at));
    }
}

SWEEP(tile, 30, ac_tile_configure(in[0], out[0], params, function))
{
    bool is_deep = s->number == 1; /* more axes than one OpenCL launch takes */
    ac_list shape = is_deep ? AC_LIST(2, 2, 2, 2, 2, 2) : any_shape(s, s->number % 4);
    array *src = any_input(s, shape);
    ac_tile_params *params = sweep_params(s, sizeof *params);
    params->repeats.count = shape.count;
    for (int axis = 0; axis < shape.count; axis++)
        shape.values[axis] *= params->repeats.values[axis] =
            is_deep ? 2 : sweep_int(s, s->number % 7 > 0, 3);
    array *dst = sweep_output(s, in_shape(src, shape));
    FOR_EACH_ELEMENT (dst) {
        for (int axis = 0; axis < shape.count; axis++)
            at.values[axis] %= src->info.shape[axis];
        copy_element(dst, element, src, element_at(src, at));
    }
}

SWEEP(broadcast, 50, ac_broadcast_configure(in[0], out[0], params, function))
{
    ac_list shape = any_shape(s, sweep_int(s, 1, 4)), own = {0};
    ac_broadcast_params *params = sweep_params(s, sizeof *params);
    params->shape = shape;
    for (int axis = sweep_int(s, 0, shape.count); axis < shape.count; axis++) {
        int choice = sweep_int(s, 0, 2);
        own.values[own.count++] = choice == 0 ? 1 : shape.values[axis];
        if (choice == 1)
            params->shape.values[axis] = 1;
    }
    array *src = any_input(s, own), *dst = sweep_output(s, in_shape(src, shape));
    for (int64_t i = 0; i < dst->count; i++)
        copy_element(dst, i / dst->info.channels, src,
                     array_broadcast(src, dst, i) / dst->info.channels);
}

TEST(slices_and_permutations_are_views_where_they_can_be)
{
    ac_tensor *src = some_tensor(AC_TYPE_F32, AC_LIST(4, 6));
    ac_function **forwards = test_function(), **backwards = test_function(),
                **turned = test_function();
    CHECK_OK(ac_slice_configure(src, some_output(),
                                &(ac_slice_params){.steps = AC_LIST(2, INT64_MAX)}, forwards));
    CHECK_OK(ac_slice_configure(src, some_output(), &(ac_slice_params){.steps = AC_LIST(-1)},
                                backwards));
    CHECK_OK(ac_permute_configure(src, some_output(), NULL, turned));
    CHECK_TEXT(ac_function_implementation(*forwards), "view");
    CHECK_TEXT(ac_function_implementation(*turned), "view");
    CHECK(strncmp(ac_function_implementation(*backwards), "copy:", 5) == 0);
}

TEST(rearranging_names_what_is_wrong)
{
    ac_tensor *src = some_tensor(AC_TYPE_F32, AC_LIST(2, 3)), *dst = some_output();
    CHECK_ERROR(ac_permute_configure(src, dst, &(ac_permute_params){AC_LIST(1, -1)}, NULL),
                AC_ERROR_INVALID, "[1,-1] names axis 1 twice");
    CHECK_ERROR(ac_slice_configure(src, dst, &(ac_slice_params){.steps = AC_LIST(1, 0)}, NULL),
                AC_ERROR_INVALID, "none may be 0");
    CHECK_ERROR(ac_slice_configure(src, dst,
                                   &(ac_slice_params){.starts = AC_LIST(0), .ends = AC_LIST(1, 1)},
                                   NULL),
                AC_ERROR_INVALID, "differ in length");
    CHECK_ERROR(ac_tile_configure(src, dst, &(ac_tile_params){AC_LIST(1, INT64_MAX)}, NULL),
                AC_ERROR_INVALID, "too large");
    CHECK_ERROR(ac_broadcast_configure(src, dst, &(ac_broadcast_params){AC_LIST(4)}, NULL),
                AC_ERROR_INVALID, "do not broadcast");

    ac_tensor_info fine = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(4)), coarse = fine;
    fine.quantization.scale = 0.5f;
    coarse.quantization.scale = 2;
    CHECK_ERROR(ac_copy_configure(test_tensor(test_context(), fine, NULL),
                                  test_tensor(test_context(), coarse, NULL), NULL),
                AC_ERROR_UNSUPPORTED, "dst has scale 2");
}

/* The driver cuts these into pieces. */
SWEEP(transpose_large, 8, ac_transpose_configure(in[0], out[0], function))
{
    static const int64_t shapes[][2] = {{3, 11001}, {11001, 3}, {2, 9001}, {270, 133}};
    const int64_t *shape = shapes[s->number / 2];
    permute(s,
            sweep_input(s, ac_array_info(s->number % 2 ? AC_TYPE_U8 : AC_TYPE_F32,
                                         AC_LIST(shape[0], shape[1]))),
            AC_LIST(1, 0));
}

/* A kernel that suits the whole may need more columns than a piece has. */
TEST(transposing_copies_stay_inside_the_smallest_pieces)
{
    enum { PIXELS = 330 };
    FOR_EACH_CONTEXT (usual) {
        if (ac_context_target(usual) != AC_TARGET_CPU)
            test_leave_out();
        ac_context *context = test_shrunk_context(ac_context_isa(usual), 1);
        for (int64_t channels = 2; channels <= 5; channels++) {
            array pixels = array_of(ac_array_info(AC_TYPE_U8, AC_LIST(PIXELS, channels)));
            array planes = array_of(ac_array_info(AC_TYPE_U8, AC_LIST(channels, PIXELS)));
            for (int64_t i = 0; i < pixels.count; i++) {
                array_set(&pixels, i, (double)(i % 251));
                array_set(&planes, i % channels * PIXELS + i / channels, (double)(i % 251));
            }
            for (int joins = 0; joins < 2; joins++) {
                const array *from = joins ? &planes : &pixels, *to = joins ? &pixels : &planes;
                ac_tensor *dst = test_tensor(context, to->info, test_allocate((size_t)to->count));
                ac_tensor *src = test_tensor(context, from->info, from->values);
                ac_function **transpose = test_function();
                CHECK_OK(ac_transpose_configure(src, dst, transpose));
                CHECK_OK(ac_function_run(*transpose));
                array actual = array_from_tensor(dst);
                array_check(&actual, to, 0);
            }
        }
    }
}
