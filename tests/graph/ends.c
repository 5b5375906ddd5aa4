/* Natural calls on a graph's tensors either work, or are refused. */
#include "harness/contexts.h"
#include "harness/test.h"

#include <string.h>

enum { LENGTH = 4 };

static const float ones[LENGTH] = {1, 1, 1, 1};

/* y = 2 x, and z = y + x. */
typedef struct adder {
    ac_context *context;
    ac_graph *graph;
    ac_tensor_info info;
    ac_tensor *x, *y, *z;
} adder;

static ac_graph *new_graph(ac_context *context)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    return graph;
}

static adder adder_in(ac_graph *graph)
{
    adder self = {ac_graph_context(graph), graph,
                  .info = ac_array_info(AC_TYPE_F32, AC_LIST(LENGTH))};
    CHECK_OK(ac_graph_add_input(graph, "x", &self.info, &self.x));
    CHECK_OK(ac_graph_add_tensor(graph, "y", NULL, &self.y));
    CHECK_OK(ac_graph_add_tensor(graph, "z", NULL, &self.z));
    CHECK_OK(ac_arithmetic_addition_configure(self.x, self.x, self.y, NULL, ac_graph_node(graph)));
    CHECK_OK(ac_arithmetic_addition_configure(self.y, self.x, self.z, NULL, ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, self.z));
    CHECK_OK(ac_tensor_write(self.x, ones, sizeof ones));
    return self;
}

static adder new_adder(void)
{
    return adder_in(new_graph(test_context()));
}

static ac_tensor *wrapped(const adder *self, float *values)
{
    ac_tensor *tensor;
    CHECK_OK(ac_tensor_wrap(self->context, &self->info, values, sizeof ones, &tensor));
    return test_keep(tensor);
}

static float first_of(ac_tensor *tensor)
{
    return *(float *)test_values(tensor);
}

TEST(an_output_may_not_share_memory_with_an_input)
{
    static float values[3 * LENGTH] = {1};
    adder self = new_adder();
    ac_tensor *own = test_tensor(self.context, self.info, ones);
    CHECK_OK(ac_graph_bind(self.graph, self.x, own));
    CHECK_OK(ac_graph_bind(self.graph, self.z, own));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID, "'x' and 'z' share memory");
    CHECK(first_of(own) == 1);

    ac_tensor *in = wrapped(&self, values), *out = wrapped(&self, values + LENGTH);
    CHECK_OK(ac_graph_bind(self.graph, self.x, in));
    CHECK_OK(ac_graph_bind(self.graph, self.z, out));
    CHECK_OK(ac_graph_run(self.graph));
    CHECK(first_of(out) == 3);
    CHECK_OK(ac_tensor_rebind(out, values + LENGTH - 1, sizeof ones));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID, "share memory");

    CHECK_OK(ac_tensor_rebind(out, values + LENGTH, sizeof ones));
    CHECK_OK(ac_graph_add_output(self.graph, self.y));
    CHECK_OK(ac_graph_bind(self.graph, self.y, out));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID, "'z' and 'y' share memory");
}

TEST(swapping_or_binding_anew_feeds_an_output_back)
{
    adder self = new_adder();
    CHECK_OK(ac_graph_run(self.graph));
    CHECK_OK(ac_tensor_swap(self.x, self.z));
    CHECK_OK(ac_graph_run(self.graph));
    CHECK(first_of(self.z) == 9);

    ac_tensor *pair[] = {test_tensor(self.context, self.info, ones),
                         test_tensor(self.context, self.info, NULL)};
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ac_graph_bind(self.graph, self.x, pair[i]));
        CHECK_OK(ac_graph_bind(self.graph, self.z, pair[!i]));
        CHECK_OK(ac_graph_run(self.graph));
    }
    CHECK(first_of(pair[0]) == 9);
}

TEST(an_end_may_not_share_memory_with_a_nodes_operand)
{
    adder self = new_adder();
    ac_tensor *other = test_tensor(self.context, self.info, ones), *sum;
    CHECK_OK(ac_graph_add_tensor(self.graph, "sum", NULL, &sum));
    CHECK_OK(ac_arithmetic_addition_configure(self.z, other, sum, NULL, ac_graph_node(self.graph)));
    CHECK_OK(ac_graph_add_output(self.graph, sum));
    CHECK_OK(ac_graph_bind(self.graph, self.x, other)); /* both only read it */
    CHECK_OK(ac_graph_run(self.graph));
    CHECK(first_of(sum) == 4);

    ac_tensor *written = test_tensor(self.context, self.info, ones);
    CHECK_OK(ac_copy_configure(sum, written, ac_graph_node(self.graph)));
    CHECK_OK(ac_graph_bind(self.graph, self.x, written));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID,
                "'x' is bound to memory that a node writes");
    CHECK_OK(ac_graph_bind(self.graph, self.x, test_tensor(self.context, self.info, ones)));
    CHECK_OK(ac_graph_bind(self.graph, self.z, other));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID,
                "'z' is bound to memory that a node reads");
}

TEST(the_same_shape_keeps_the_binding_and_the_plan)
{
    static float values[LENGTH] = {1};
    adder self = new_adder();
    CHECK_OK(ac_graph_bind(self.graph, self.x, wrapped(&self, values)));
    CHECK_OK(ac_graph_run(self.graph));
    CHECK_OK(ac_graph_resize_input(self.graph, self.x, AC_LIST(LENGTH)));
    CHECK_EQUAL(ac_graph_checkpoints(self.graph, NULL, 0), 2); /* which needs a plan */
    values[0] = 5;
    CHECK_OK(ac_graph_run(self.graph));
    CHECK(first_of(self.z) == 15);

    CHECK_OK(ac_graph_resize_input(self.graph, self.x, AC_LIST(2)));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID, "'x' lost its binding");
    CHECK_OK(ac_tensor_write(self.x, ones, 2 * sizeof *ones));
    CHECK_OK(ac_graph_run(self.graph));
    CHECK(first_of(self.z) == 3);
}

TEST(a_mapped_end_keeps_its_memory)
{
    adder self = new_adder();
    void *address;
    CHECK_OK(ac_graph_run(self.graph));
    CHECK_OK(ac_tensor_map(self.x, AC_ACCESS_WRITE, &address));
    CHECK_ERROR(ac_graph_resize_input(self.graph, self.x, AC_LIST(9)), AC_ERROR_INVALID,
                "unmap it");
    CHECK_ERROR(ac_graph_bind(self.graph, self.x, test_tensor(self.context, self.info, NULL)),
                AC_ERROR_INVALID, "unmap it");
    CHECK_OK(ac_tensor_unmap(self.x));

    CHECK_OK(ac_tensor_map(self.z, AC_ACCESS_READ, &address));
    CHECK_OK(ac_graph_resize_input(self.graph, self.x, AC_LIST(9)));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID, "z: it is mapped");
    CHECK_OK(ac_tensor_unmap(self.z));
    CHECK_OK(ac_graph_run(self.graph));
}

TEST(an_output_is_read_only_after_a_run_that_made_it)
{
    adder self = new_adder();
    float values[LENGTH];
    CHECK_ERROR(ac_tensor_read(self.z, values, sizeof values), AC_ERROR_INVALID, "run its graph");
    CHECK_OK(ac_graph_run(self.graph));
    CHECK_OK(ac_graph_add_output(self.graph, self.y));
    CHECK_ERROR(ac_tensor_read(self.y, values, sizeof values), AC_ERROR_INVALID, "run its graph");
    CHECK(first_of(self.z) == 3);

    CHECK_OK(
        ac_graph_bind(self.graph, self.y,
                      test_tensor(self.context, ac_array_info(AC_TYPE_F32, AC_LIST(7)), NULL)));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID, "but is bound to");
    CHECK_ERROR(ac_tensor_read(self.z, values, sizeof values), AC_ERROR_INVALID, "run its graph");
}

TEST(an_inner_tensor_has_no_memory_to_use)
{
    adder self = new_adder();
    CHECK_OK(ac_graph_run(self.graph));
    const char *remedy = "make it an output";
    CHECK_ERROR(ac_tensor_allocate(self.y), AC_ERROR_INVALID, remedy);
    CHECK_ERROR(ac_tensor_mark_constant(self.y), AC_ERROR_INVALID, remedy);
    CHECK_ERROR(ac_tensor_swap(self.y, self.z), AC_ERROR_INVALID, remedy);
    struct _cl_mem *buffer;
    size_t offset;
    if (ac_context_target(self.context) == AC_TARGET_OPENCL)
        CHECK_ERROR(ac_tensor_opencl_buffer(self.y, &buffer, &offset), AC_ERROR_INVALID, remedy);
    ac_memory_group *group;
    CHECK_OK(ac_memory_group_create(self.context, &group));
    ac_status status = ac_memory_group_add_tensor(group, self.y);
    ac_memory_group_destroy(group);
    CHECK_ERROR(status, AC_ERROR_INVALID, "cannot join");
}

TEST(a_planar_tensor_of_a_graph_has_no_views_and_no_false_values)
{
    ac_graph *graph = new_graph(test_context());
    ac_tensor_info info = ac_image_info(AC_FORMAT_NV12, 2, 2);
    ac_tensor *frame, *inner, *view;
    uint8_t bytes[6];
    CHECK_OK(ac_graph_add_input(graph, "frame", &info, &frame));
    CHECK_OK(ac_graph_add_tensor(graph, "inner", &info, &inner));
    CHECK_ERROR(ac_tensor_view_plane(frame, 0, &view), AC_ERROR_INVALID, "has no views");
    CHECK_ERROR(ac_tensor_view_plane(inner, 1, &view), AC_ERROR_INVALID, "has no views");
    CHECK_ERROR(ac_tensor_read(inner, bytes, sizeof bytes), AC_ERROR_INVALID, "make it an output");
    CHECK_ERROR(ac_tensor_write(inner, bytes, sizeof bytes), AC_ERROR_INVALID, "make it an output");
}

TEST(a_function_and_a_node_are_not_mistaken_for_each_other)
{
    adder self = new_adder();
    ac_tensor *result = test_empty_tensor(self.context),
              *bound = test_tensor(self.context, self.info, NULL);
    CHECK_OK(ac_softmax_configure(self.z, result, NULL, NULL));
    CHECK_ERROR(ac_softmax_configure(self.z, result, NULL, test_function()), AC_ERROR_INVALID,
                "ac_graph_node(graph)");
    CHECK_ERROR(ac_copy_configure(bound, self.x, test_function()), AC_ERROR_INVALID,
                "bind the graph's input");

    ac_function **softmax = test_function();
    CHECK_OK(ac_graph_bind(self.graph, self.z, bound));
    CHECK_OK(ac_softmax_configure(bound, result, NULL, softmax));
    CHECK_OK(ac_graph_run(self.graph));
    CHECK_OK(ac_function_run(*softmax));
    CHECK(first_of(result) == 0.25f);

    CHECK_OK(ac_softmax_configure(bound, result, NULL, ac_graph_node(self.graph)));
    CHECK_ERROR(ac_graph_run(self.graph), AC_ERROR_INVALID, "softmax was given ac_graph_node()");
}

TEST(an_end_is_bound_only_to_its_own_quantisation)
{
    ac_graph *graph = new_graph(test_context());
    ac_tensor_info info = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(LENGTH));
    info.quantization = (ac_quantization){.scale = 0.5f, .zero_point = 3};
    ac_tensor *x;
    CHECK_OK(ac_graph_add_input(graph, "x", &info, &x));
    CHECK_OK(ac_graph_bind(graph, x, test_tensor(test_context(), info, NULL)));
    info.quantization.scale = 1;
    CHECK_ERROR(ac_graph_bind(graph, x, test_tensor(test_context(), info, NULL)), AC_ERROR_INVALID,
                "has scale 0.5 and zero point 3");
}

TEST(a_constant_that_a_plan_has_read_refuses_writes)
{
    adder self = new_adder();
    ac_tensor *slope = test_tensor(self.context, ac_array_info(AC_TYPE_F32, AC_LIST(1)), ones),
              *scaled;
    CHECK_OK(ac_tensor_mark_constant(slope));
    CHECK_OK(ac_graph_add_tensor(self.graph, "scaled", NULL, &scaled));
    CHECK_OK(ac_pixel_wise_multiplication_configure(self.z, slope, scaled, NULL,
                                                    ac_graph_node(self.graph)));
    CHECK_OK(ac_graph_add_output(self.graph, scaled));
    CHECK_OK(ac_graph_summarize(self.graph, &(ac_graph_summary){0}));
    CHECK_ERROR(ac_tensor_write(slope, ones, sizeof *ones), AC_ERROR_INVALID,
                "constant and in use");
}

/* The sanitizers see a use after free, or a leak. */
TEST(destroying_what_a_graph_or_a_pyramid_owns_does_nothing)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(test_context(), &graph));
    adder self = adder_in(graph);
    for (int i = 0; i < 3; i++) {
        ac_tensor_destroy(self.x);
        ac_tensor_destroy(self.y);
        ac_tensor_destroy(self.z);
    }
    CHECK_OK(ac_graph_run(graph));
    CHECK(first_of(self.z) == 3);
    ac_graph_destroy(graph);
    ac_tensor_destroy(self.z);

    ac_pyramid *pyramid;
    ac_pyramid_info info = {.levels = 2, .base = ac_image_info(AC_FORMAT_U8, 4, 4)};
    CHECK_OK(ac_pyramid_create(self.context, &info, &pyramid));
    ac_tensor *level = ac_pyramid_level(pyramid, 1), *plane;
    CHECK_OK(ac_tensor_view_plane(level, 0, &plane));
    ac_tensor_destroy(level);
    CHECK_OK(ac_tensor_write(level, "abcd", 4));
    ac_pyramid_destroy(pyramid);
    ac_tensor_destroy(level);
    CHECK(memcmp(test_values(test_keep(plane)), "abcd", 4) == 0);
}
