#include "ops/tensor/positions.h"

static int count_of(ac_tensor **tensors)
{
    int count = 0;
    while (tensors[count])
        count++;
    return count;
}

/* Makes the whole and its parts, as input and outputs or the other way round. Returns the axis. */
static int make_parts(sweep *s, bool joins, bool stacks, ac_list *sizes)
{
    int rank = sweep_int(s, 1, 4), axis = sweep_int(s, 0, rank - 1);
    ac_list shape = any_shape(s, rank);
    sizes->count = sweep_int(s, 1, 5);
    shape.values[axis] = 0;
    for (int i = 0; i < sizes->count; i++)
        shape.values[axis] += sizes->values[i] = stacks ? 1 : sweep_int(s, 0, 9);
    array whole = *any_input(s, shape);
    if (joins) {
        s->input_count = 0;
        *sweep_output(s, whole.info) = whole;
    }
    for (int64_t i = 0, start = 0; i < sizes->count; start += sizes->values[i++]) {
        shape.values[axis] = sizes->values[i];
        array box = array_of(in_shape(&whole, shape));
        FOR_EACH_ELEMENT (&box) {
            at.values[axis] += start;
            copy_element(&box, element, &whole, element_at(&whole, at));
        }
        box.info.rank -= stacks;
        for (int place = axis; stacks && place < rank; place++)
            box.info.shape[place] = box.info.shape[place + 1];
        *(joins ? sweep_input : sweep_output)(s, box.info) = box;
    }
    return either_sign(s, axis, rank);
}

static void make_case(sweep *s, bool joins, bool stacks)
{
    ac_concatenate_params *params = sweep_params(s, sizeof *params);
    params->axis = make_parts(s, joins, stacks, &(ac_list){0});
}

SWEEP(concatenate, 60, ac_concatenate_configure(in, count_of(in), out[0], params, function))
{
    make_case(s, true, false);
}

SWEEP(stack, 30, ac_stack_configure(in, count_of(in), out[0], params, function))
{
    make_case(s, true, true);
}

SWEEP(unstack, 30, ac_unstack_configure(in[0], out, count_of(out), params, function))
{
    make_case(s, false, true);
}

SWEEP(split, 40, ac_split_configure(in[0], out, count_of(out), params, function))
{
    ac_split_params *params = sweep_params(s, sizeof *params);
    params->axis = make_parts(s, false, false, &params->sizes);
    s->needs_output_infos = sweep_one_in(s, 3);
    if (s->needs_output_infos)
        params->sizes.count = 0;
}

TEST(hundreds_of_parts_are_split_evenly_and_joined_again)
{
    enum { PARTS = 300, LENGTH = 2 * PARTS - 1 };
    array values = array_of(ac_array_info(AC_TYPE_S32, AC_LIST(LENGTH)));
    for (int i = 0; i < LENGTH; i++)
        array_set(&values, i, i);
    ac_tensor *parts[PARTS], *dst = some_output();
    for (int i = 0; i < PARTS; i++)
        parts[i] = some_output();
    ac_function **join = test_function();
    CHECK_OK(ac_split_configure(test_tensor(test_context(), values.info, values.values), parts,
                                PARTS, NULL, test_function()));
    CHECK_EQUAL(ac_tensor_get_info(parts[PARTS - 1])->shape[0], 1);
    CHECK_OK(ac_concatenate_configure(parts, PARTS, dst, NULL, join));
    CHECK_OK(ac_function_run(*join));
    array joined = array_from_tensor(dst);
    array_check(&joined, &values, 0);
}

TEST(parts_that_do_not_fit_are_named)
{
    ac_tensor *first = some_tensor(AC_TYPE_F32, AC_LIST(2, 3)), *dst = some_output();
    ac_tensor *wider[] = {first, some_tensor(AC_TYPE_F32, AC_LIST(2, 4))};
    ac_tensor *mixed[] = {first, some_tensor(AC_TYPE_S32, AC_LIST(2, 3))};
    ac_tensor *parts[] = {some_output(), some_output()};
    CHECK_ERROR(ac_concatenate_configure(wider, 2, dst, NULL, NULL), AC_ERROR_INVALID,
                "part 1 is F32 [2,4], which does not join F32 [2,3] on axis 0");
    CHECK_ERROR(ac_stack_configure(mixed, 2, dst, NULL, NULL), AC_ERROR_INVALID, "input 1 is S32");
    CHECK_ERROR(ac_concatenate_configure(wider, 0, dst, NULL, NULL), AC_ERROR_INVALID, "missing");
    CHECK_ERROR(ac_split_configure(first, parts, 2,
                                   &(ac_split_params){.axis = 1, .sizes = AC_LIST(1, 1)}, NULL),
                AC_ERROR_INVALID, "part 1 has size 1, where 2 is left");
    CHECK_ERROR(ac_unstack_configure(first, parts, 2, &(ac_concatenate_params){1}, NULL),
                AC_ERROR_INVALID, "there are 2 parts");
}
