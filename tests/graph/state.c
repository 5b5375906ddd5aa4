/* States and caches, against the same sums done by hand. */
#include "harness/contexts.h"
#include "harness/test.h"

enum { HEADS = 2, CAPACITY = 6 };

typedef struct machine {
    ac_graph *graph;
    ac_tensor *x, *past, *present, *sum;
} machine;

static ac_tensor *add_input(ac_graph *graph, const char *name, ac_list shape)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, shape);
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_input(graph, name, &info, &tensor));
    return tensor;
}

static ac_tensor *add_tensor(ac_graph *graph, const char *name)
{
    ac_tensor *tensor;
    CHECK_OK(ac_graph_add_tensor(graph, name, NULL, &tensor));
    return tensor;
}

static machine machine_of(ac_graph *graph)
{
    return (machine){graph, ac_graph_find(graph, "x"), ac_graph_find(graph, "past"),
                     ac_graph_find(graph, "present"), ac_graph_find(graph, "sum")};
}

typedef enum update { ADD, APPEND, PREPEND } update;

/* present = past updated with x, and sum = each head's total of that. */
static machine new_machine(ac_context *context, update how)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    ac_tensor *x = add_input(graph, "x", AC_LIST(HEADS, 1)),
              *past = add_input(graph, "past", AC_LIST(HEADS, 1));
    ac_tensor *present = add_tensor(graph, "present"), *sum = add_tensor(graph, "sum");
    ac_tensor *parts[] = {past, x, past};
    CHECK_OK(how == ADD
                 ? ac_arithmetic_addition_configure(past, x, present, NULL, ac_graph_node(graph))
                 : ac_concatenate_configure(parts + (how == PREPEND), 2, present,
                                            &(ac_concatenate_params){1}, ac_graph_node(graph)));
    ac_reduction_operation_params total = {.kind = AC_REDUCTION_SUM, .axes = AC_LIST(1)};
    CHECK_OK(ac_reduction_operation_configure(present, sum, &total, ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, present));
    CHECK_OK(ac_graph_add_output(graph, sum));
    CHECK_OK(how == ADD ? ac_graph_add_state(graph, past, present)
                        : ac_graph_add_cache(graph, past, present, -1, CAPACITY));
    return machine_of(graph);
}

static machine clone_of(const machine *self)
{
    ac_graph *clone;
    CHECK_OK(ac_graph_clone(self->graph, &clone));
    test_defer(test_destroy_graph, clone);
    return machine_of(clone);
}

/* The second head gets ten times the first's value. Returns the first's total. */
static float step(const machine *self, float value)
{
    float values[HEADS] = {value, 10 * value};
    CHECK_OK(ac_tensor_write(self->x, values, sizeof values));
    CHECK_OK(ac_graph_run(self->graph));
    const float *sums = test_values(self->sum);
    CHECK(sums[1] == 10 * sums[0]);
    return sums[0];
}

TEST(a_state_lasts_until_it_is_reset)
{
    FOR_EACH_CONTEXT (context) {
        for (update how = ADD; how <= PREPEND; how++) {
            machine self = new_machine(context, how);
            for (int round = 0; round < 2; round++) {
                CHECK_EQUAL(ac_graph_state_length(self.graph), 0);
                for (int i = 1; i <= CAPACITY; i++)
                    CHECK(2 * step(&self, (float)i) == (float)(i * (i + 1)));
                CHECK_EQUAL(ac_graph_state_length(self.graph), how == ADD ? 0 : CAPACITY);
                CHECK_OK(ac_graph_reset_state(self.graph));
            }
        }
    }
}

TEST(a_cache_that_is_appended_to_grows_in_place)
{
    machine self = new_machine(test_context_at(0, false), APPEND);
    step(&self, 1);
    step(&self, 2);
    void *past, *present;
    CHECK_OK(ac_tensor_map(self.past, AC_ACCESS_READ, &past));
    CHECK_OK(ac_tensor_map(self.present, AC_ACCESS_READ, &present));
    CHECK(past == present);
    CHECK_OK(ac_tensor_unmap(self.past));
    CHECK_OK(ac_tensor_unmap(self.present));
    const float *values = test_values(self.present);
    CHECK(values[0] == 1 && values[1] == 2 && values[2] == 10 && values[3] == 20);
}

TEST(a_full_cache_is_an_error_that_loses_nothing)
{
    for (update how = APPEND; how <= PREPEND; how++) {
        machine self = new_machine(test_context(), how);
        for (int i = 0; i < CAPACITY; i++)
            step(&self, 1);
        CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID,
                    "the cache 'past' is full: its capacity is 6, and 7 positions are needed");
        CHECK_EQUAL(ac_graph_state_length(self.graph), CAPACITY);
        CHECK_OK(ac_graph_truncate_state(self.graph, 2));
        CHECK(step(&self, 5) == 7);
    }
}

TEST(a_copied_state_goes_its_own_way)
{
    for (update how = ADD; how <= PREPEND; how++) {
        machine self = new_machine(test_context(), how);
        step(&self, 1);
        step(&self, 2);
        machine other = clone_of(&self);
        CHECK(step(&other, 4) == 4);
        CHECK_OK(ac_graph_copy_state(other.graph, self.graph));
        CHECK(step(&other, 8) == 11);
        CHECK(step(&self, 16) == 19);
        CHECK(step(&other, 32) == 43);
    }
}

TEST(a_saved_state_is_restored_by_writing_the_input)
{
    machine self = new_machine(test_context(), APPEND), other = clone_of(&self);
    step(&self, 1);
    step(&self, 2);
    step(&other, 7);
    CHECK_OK(ac_graph_resize_input(other.graph, other.past, AC_LIST(HEADS, 2)));
    CHECK_OK(ac_tensor_write(other.past, test_values(self.past), 4 * sizeof(float)));
    CHECK(step(&other, 4) == 7);
}

TEST(misuse_of_state_is_refused)
{
    machine self = new_machine(test_context(), APPEND), plain = new_machine(test_context(), ADD);
    ac_graph *graph = self.graph;
    CHECK_ERROR(ac_graph_add_state(graph, self.past, self.sum), AC_ERROR_INVALID,
                "'past' belongs to a state already");
    CHECK_ERROR(ac_graph_add_state(graph, self.sum, self.sum), AC_ERROR_INVALID, "not an input");
    CHECK_ERROR(ac_graph_add_state(graph, self.x, self.x), AC_ERROR_INVALID, "not an output");
    CHECK_ERROR(ac_graph_add_cache(graph, self.x, self.sum, 2, 4), AC_ERROR_INVALID, "axis");
    CHECK_ERROR(ac_graph_add_cache(graph, self.x, self.sum, 1, 0), AC_ERROR_INVALID, "capacity");
    CHECK_ERROR(ac_graph_resize_input(graph, self.past, AC_LIST(HEADS, 7)), AC_ERROR_INVALID,
                "capacity of 6");
    CHECK_ERROR(ac_graph_resize_input(graph, self.past, AC_LIST(HEADS)), AC_ERROR_INVALID, "takes");
    CHECK_ERROR(ac_graph_truncate_state(graph, 1), AC_ERROR_INVALID, "cannot be cut to 1");
    ac_tensor *memory = test_tensor(test_context(), *ac_tensor_get_info(self.x), NULL);
    CHECK_ERROR(ac_graph_bind(graph, self.past, memory), AC_ERROR_INVALID, "cannot be bound");

    CHECK_OK(ac_graph_resize_input(plain.graph, plain.past, AC_LIST(3, 1)));
    CHECK_ERROR(ac_graph_copy_state(graph, plain.graph), AC_ERROR_INVALID,
                "cannot become the state 'past'");
    CHECK(step(&self, 3) == 3);

    CHECK_OK(ac_graph_add_cache(graph, self.x, self.sum, 1, 4));
    CHECK_ERROR(ac_graph_truncate_state(graph, 1), AC_ERROR_INVALID, "'x' has length 0");
    CHECK_ERROR(ac_graph_copy_state(graph, plain.graph), AC_ERROR_INVALID, "2 states");
    CHECK_ERROR(ac_graph_run(graph), AC_ERROR_INVALID, "cannot become the state 'x'");
}
