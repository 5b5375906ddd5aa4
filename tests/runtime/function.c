#include "harness/allocator.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <string.h>

static const ac_activation twice = {AC_ACTIVATION_LINEAR, 2, 0};

static ac_tensor *vector_of(ac_context *context, const float *values)
{
    return test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 4)), values);
}

TEST(validating_and_failing_change_nothing)
{
    ac_tensor *src = vector_of(test_context(), NULL), *dst = test_empty_tensor(test_context());
    ac_function *untouched = NULL;
    CHECK_OK(ac_activation_configure(src, dst, NULL, NULL));
    CHECK_ERROR(ac_activation_configure(src, dst, &(ac_activation){.kind = 99}, &untouched),
                AC_ERROR_INVALID, "activation: kind is 99");
    CHECK(ac_tensor_get_info(dst)->type == AC_TYPE_UNKNOWN && untouched == NULL);
}

TEST(misuse_is_named)
{
    ac_context *context = test_context(), *other;
    ac_tensor *src = vector_of(context, NULL), *dst = test_empty_tensor(context);
    ac_tensor *small = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 3)), NULL);
    CHECK_ERROR(ac_activation_configure(NULL, dst, NULL, NULL), AC_ERROR_INVALID, "src is missing");
    CHECK_ERROR(ac_activation_configure(dst, src, NULL, NULL), AC_ERROR_INVALID, "src has no info");
    CHECK_ERROR(ac_activation_configure(src, small, NULL, NULL), AC_ERROR_INVALID,
                "dst is F32 [1,3], but must be F32 [1,4]");
    CHECK_ERROR(ac_gaussian5x5_configure(src, dst, NULL, NULL), AC_ERROR_UNSUPPORTED,
                "src is F32 [1,4], but its type must be U8");
    CHECK_OK(ac_context_create_cpu(&(ac_context_options){.threads = 1}, &other));
    ac_tensor *foreign = vector_of(other, NULL);
    ac_context_destroy(other);
    CHECK_ERROR(ac_activation_configure(foreign, dst, NULL, NULL), AC_ERROR_INVALID,
                "src belongs to another context");
}

TEST(overlap_is_refused_but_neighbours_are_not)
{
    ac_tensor *image = test_tensor(test_context(), ac_image_info(AC_FORMAT_U8, 8, 16), NULL),
              *views[3];
    for (int i = 0; i < 3; i++) {
        CHECK_OK(ac_tensor_view(image, AC_LIST(0, 4 * i), AC_LIST(8, 8), &views[i]));
        test_keep(views[i]);
    }
    CHECK_OK(ac_gaussian5x5_configure(views[0], views[2], NULL, NULL));
    CHECK_ERROR(ac_gaussian5x5_configure(views[0], views[1], NULL, NULL), AC_ERROR_INVALID,
                "dst (U8 [8,8]) overlaps src (U8 [8,8])");
    CHECK_ERROR(ac_gaussian5x5_configure(image, image, NULL, NULL), AC_ERROR_INVALID,
                "does not work in place");
}

TEST(rebinding_into_an_overlap_fails_the_run)
{
    static uint8_t frames[2][16];
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 4, 4);
    ac_tensor *tensors[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ac_tensor_wrap(test_context(), &info, frames[i], 16, &tensors[i]));
        test_keep(tensors[i]);
    }
    ac_function **function = test_function();
    CHECK_OK(ac_gaussian5x5_configure(tensors[0], tensors[1], NULL, function));
    CHECK_OK(ac_function_run(*function));
    CHECK_OK(ac_tensor_rebind(tensors[1], frames[0], 16));
    CHECK_ERROR(ac_function_run(*function), AC_ERROR_INVALID, "overlaps");
}

TEST(a_constant_refuses_writes_once_it_is_packed)
{
    ac_context *context = test_context();
    const float values[] = {1, 2, 3, 4};
    ac_tensor *weights = vector_of(context, NULL), *dst = test_empty_tensor(context);
    ac_function **function = test_function();
    CHECK_OK(ac_tensor_mark_constant(weights));
    CHECK_OK(ac_fully_connected_configure(vector_of(context, values), weights, NULL, NULL, dst,
                                          NULL, function));
    CHECK_OK(ac_tensor_write(weights, values, sizeof values));
    CHECK_OK(ac_function_run(*function));
    CHECK(*(float *)test_values(dst) == 30);
    CHECK_ERROR(ac_tensor_write(weights, values, sizeof values), AC_ERROR_INVALID, "is constant");
}

TEST(runs_allocate_nothing_and_any_order_of_destruction_frees_all)
{
    static allocations counts;
    ac_context_options options = counting_options(&counts);
    ac_tensor_info info = ac_image_info(AC_FORMAT_RGB888, 300, 300);
    ac_context *context;
    ac_tensor *src, *dst;
    ac_function *function;
    CHECK_OK(ac_context_create_cpu(&options, &context));
    CHECK_OK(ac_tensor_create(context, &info, &src));
    CHECK_OK(ac_tensor_create(context, NULL, &dst));
    CHECK_OK(ac_gaussian5x5_configure(src, dst, NULL, &function));
    ac_context_destroy(context);
    ac_tensor_destroy(src);
    ac_tensor_destroy(dst);

    CHECK_OK(ac_function_prepare(function));
    int made = counts.made;
    CHECK_OK(ac_function_run(function));
    CHECK_EQUAL(counts.made, made);
    ac_function_destroy(function);
    CHECK_EQUAL(counts.live, 0);
}

static void destroy_group(void *group)
{
    ac_memory_group_destroy(group);
}

TEST(a_memory_group_reuses_what_is_dead)
{
    enum { STEPS = 6, ROWS = 256 };
    ac_context *context = test_context();
    ac_memory_group *group;
    CHECK_OK(ac_memory_group_create(context, &group));
    test_defer(destroy_group, group);
    float *ones = test_allocate(ROWS * sizeof(float));
    ones[ROWS - 1] = 1;
    ac_tensor *x = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(ROWS)), ones);
    ac_function **functions[STEPS];
    for (int i = 0; i < STEPS; i++) {
        ac_tensor *next = test_empty_tensor(context);
        CHECK_OK(ac_activation_configure(x, next, &twice, functions[i] = test_function()));
        CHECK_OK(ac_memory_group_add_function(group, *functions[i]));
        if (i + 1 < STEPS)
            CHECK_OK(ac_memory_group_add_tensor(group, next));
        x = next;
    }
    CHECK_OK(ac_memory_group_allocate(group));
    CHECK_EQUAL(ac_memory_group_size(group), ROWS * sizeof(float));
    for (int i = 0; i < STEPS; i++)
        CHECK_OK(ac_function_run(*functions[i]));
    CHECK(((float *)test_values(x))[ROWS - 1] == 1 << STEPS);
    CHECK_ERROR(ac_memory_group_add_tensor(group, x), AC_ERROR_INVALID, "already allocated");
}

/* Adds a doubled matrix to a view of itself, and then something else to that. */
static void check_overwriting(bool transposes, bool reads_later, int matrices)
{
    enum { SIDE = 8, VALUES = SIDE * SIDE };
    ac_context *context = test_context();
    ac_memory_group *group;
    CHECK_OK(ac_memory_group_create(context, &group));
    test_defer(destroy_group, group);
    float values[VALUES];
    for (int i = 0; i < VALUES; i++)
        values[i] = (float)i;
    ac_tensor *x = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(SIDE, SIDE)), values);
    ac_tensor *doubled = test_empty_tensor(context), *other = test_empty_tensor(context),
              *sum = test_empty_tensor(context), *dst = test_empty_tensor(context);
    ac_function **steps[] = {test_function(), test_function(), test_function(), test_function()};
    ac_permute_params order = {AC_LIST(transposes, !transposes)};
    CHECK_OK(ac_activation_configure(x, doubled, &twice, steps[0]));
    CHECK_OK(ac_permute_configure(doubled, other, &order, steps[1]));
    CHECK_OK(ac_arithmetic_addition_configure(doubled, other, sum, NULL, steps[2]));
    CHECK_OK(ac_arithmetic_addition_configure(sum, reads_later ? doubled : x, dst, NULL, steps[3]));
    for (int i = 0; i < COUNT(steps); i++)
        CHECK_OK(ac_memory_group_add_function(group, *steps[i]));
    for (int i = 0; i < 3; i++) /* a repeat counts once */
        CHECK_OK(ac_memory_group_add_tensor(group, i ? doubled : sum));
    CHECK_OK(ac_memory_group_allocate(group));
    CHECK_EQUAL(ac_memory_group_size(group), matrices * sizeof values);

    for (int i = 0; i < COUNT(steps); i++)
        CHECK_OK(ac_function_run(*steps[i]));
    const float *results = test_values(dst);
    for (int i = 0; i < VALUES; i++)
        CHECK_EQUAL(results[i],
                    (reads_later ? 4 : 3) * i + 2 * (transposes ? i % SIDE * SIDE + i / SIDE : i));
}

TEST(an_output_overwrites_only_a_dead_input_that_lies_alike)
{
    check_overwriting(false, false, 1);
    check_overwriting(true, false, 2);
    check_overwriting(false, true, 2);
}
