/* test_null_arguments.py has the NULLs that are arguments themselves. */
#include "harness/allocator.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

static void destroy_group(void *group)
{
    ac_memory_group_destroy(group);
}

static void destroy_pyramid(void *pyramid)
{
    ac_pyramid_destroy(pyramid);
}

TEST(objects_of_another_context_are_refused)
{
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 8, 8);
    ac_context *context = test_context(), *other;
    CHECK_OK(ac_context_create_cpu(&(ac_context_options){.threads = 1}, &other));
    test_defer(test_destroy_context, other);
    ac_tensor *own = test_tensor(context, info, NULL), *foreign = test_tensor(other, info, NULL);
    ac_tensor *shared, *input, *output;
    CHECK_ERROR(ac_copy_configure(own, foreign, NULL), AC_ERROR_INVALID, "another context");
    CHECK_ERROR(ac_copy_configure(foreign, own, NULL), AC_ERROR_INVALID, "another context");
    CHECK_ERROR(ac_tensor_swap(own, foreign), AC_ERROR_INVALID, "context");
    CHECK_ERROR(ac_tensor_share(foreign, context, &shared), AC_ERROR_INVALID, "context");

    ac_memory_group *group;
    ac_function **function = test_function();
    CHECK_OK(ac_memory_group_create(context, &group));
    test_defer(destroy_group, group);
    CHECK_OK(ac_copy_configure(foreign, test_empty_tensor(other), function));
    CHECK_ERROR(ac_memory_group_add_function(group, *function), AC_ERROR_INVALID, "context");
    CHECK_ERROR(ac_memory_group_add_tensor(group, foreign), AC_ERROR_INVALID, "context");

    ac_pyramid *pyramids[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ac_pyramid_create(i ? other : context, &(ac_pyramid_info){2, .base = info},
                                   &pyramids[i]));
        test_defer(destroy_pyramid, pyramids[i]);
    }
    CHECK_ERROR(ac_pyramid_swap(pyramids[0], pyramids[1]), AC_ERROR_INVALID, "context");
    CHECK_ERROR(ac_gaussian_pyramid_half_configure(own, pyramids[1], NULL, NULL), AC_ERROR_INVALID,
                "another context");

    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(ac_graph_add_input(graph, "input", &info, &input));
    CHECK_OK(ac_graph_add_tensor(graph, "output", NULL, &output));
    CHECK_ERROR(ac_graph_bind(graph, input, foreign), AC_ERROR_INVALID, "the graph's context");
    CHECK_ERROR(ac_graph_add_output(graph, foreign), AC_ERROR_INVALID, "not one of the graph's");
    CHECK_ERROR(ac_copy_configure(foreign, output, ac_graph_node(graph)), AC_ERROR_INVALID,
                "another context");
    foreign = test_tensor(other, ac_array_info(AC_TYPE_F32, AC_LIST(1, 3, 6, 8)), NULL);
    CHECK_ERROR(ac_graph_import(graph, test_data_path("onnx/sample.onnx"),
                                &(ac_import_params){.inputs = &foreign, .input_count = 1}),
                AC_ERROR_INVALID, "another context");
}

TEST(memory_that_is_a_byte_short_or_missing_is_refused)
{
    static _Alignas(float) uint8_t memory[48];
    ac_context *context = test_context();
    ac_tensor_info array = ac_array_info(AC_TYPE_F32, AC_LIST(3, 4));
    ac_tensor *tensor;
    CHECK_ERROR(ac_tensor_wrap(context, &array, memory, 47, &tensor), AC_ERROR_INVALID, "47");
    CHECK_ERROR(ac_tensor_wrap(context, &array, memory + 1, 48, &tensor), AC_ERROR_INVALID,
                "align");
    CHECK_OK(ac_tensor_wrap(context, &array, memory, 48, &tensor));
    CHECK_ERROR(ac_tensor_rebind(test_keep(tensor), memory, 47), AC_ERROR_INVALID, "47");
    CHECK_ERROR(ac_tensor_read(tensor, memory, 47), AC_ERROR_INVALID, "47");
    CHECK_ERROR(ac_tensor_write(tensor, memory, 47), AC_ERROR_INVALID, "47");

    ac_tensor_info frame = ac_image_info(AC_FORMAT_NV12, 4, 8);
    ac_plane whole[] = {{memory, .bytes = 32}, {memory + 32, .bytes = 16}};
    ac_plane short_of_one[] = {whole[0], {memory + 32, .bytes = 15}};
    ac_plane missing[] = {whole[0], {NULL, .bytes = 16}};
    CHECK_ERROR(ac_tensor_wrap(context, &frame, memory, 47, &tensor), AC_ERROR_INVALID, "47");
    CHECK_ERROR(ac_tensor_wrap_planes(context, &frame, short_of_one, &tensor), AC_ERROR_INVALID,
                "15");
    CHECK_ERROR(ac_tensor_wrap_planes(context, &frame, missing, &tensor), AC_ERROR_INVALID, "NULL");
    CHECK_OK(ac_tensor_wrap_planes(context, &frame, whole, &tensor));
    CHECK_ERROR(ac_tensor_rebind_planes(test_keep(tensor), short_of_one), AC_ERROR_INVALID, "15");
    CHECK_ERROR(ac_tensor_rebind_planes(tensor, missing), AC_ERROR_INVALID, "NULL");

    CHECK_ERROR(ac_concatenate_configure((ac_tensor *[]){tensor, NULL}, 2,
                                         test_empty_tensor(context), NULL, NULL),
                AC_ERROR_INVALID, "missing");
    CHECK_EQUAL(ac_print_list(ac_to_buffer(NULL, 64), AC_LIST(1, 2)), 5);
}

enum { CONTEXT, SRC, VIEW, MIDDLE, PYRAMID, FIRST, SECOND, GROUP, GRAPH, CLONE, OBJECTS };

/* src's view -> middle, in a group -> a pyramid's base; and a graph that is bound to src. */
static void create_objects(void *objects[OBJECTS], allocations *counts)
{
    ac_context_options options = counting_options(counts);
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 8, 8);
    ac_context *context;
    ac_tensor *src, *view, *middle, *input, *output;
    ac_pyramid *pyramid;
    ac_function *first, *second;
    ac_memory_group *group;
    ac_graph *graph, *clone;
    options.threads = 1;
    CHECK_OK(ac_context_target(test_context()) == AC_TARGET_CPU
                 ? ac_context_create_cpu(&options, &context)
                 : ac_context_create_opencl(&options, NULL, &context));
    CHECK_OK(ac_tensor_create(context, &info, &src));
    CHECK_OK(ac_tensor_view(src, AC_LIST(0, 0), AC_LIST(8, 8), &view));
    CHECK_OK(ac_tensor_create(context, &info, &middle));
    CHECK_OK(ac_pyramid_create(context, &(ac_pyramid_info){2, .base = info}, &pyramid));
    CHECK_OK(ac_copy_configure(view, middle, &first));
    CHECK_OK(ac_copy_configure(middle, ac_pyramid_level(pyramid, 0), &second));
    CHECK_OK(ac_memory_group_create(context, &group));
    CHECK_OK(ac_memory_group_add_function(group, first));
    CHECK_OK(ac_memory_group_add_function(group, second));
    CHECK_OK(ac_memory_group_add_tensor(group, middle));
    CHECK_OK(ac_memory_group_allocate(group));
    CHECK_OK(ac_graph_create(context, &graph));
    CHECK_OK(ac_graph_add_input(graph, "input", &info, &input));
    CHECK_OK(ac_graph_add_tensor(graph, "output", &info, &output));
    CHECK_OK(ac_copy_configure(input, output, ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, output));
    CHECK_OK(ac_graph_bind(graph, input, src));
    CHECK_OK(ac_graph_clone(graph, &clone));
    void *all[] = {context, src, view, middle, pyramid, first, second, group, graph, clone};
    for (int i = 0; i < OBJECTS; i++)
        objects[i] = all[i];
}

static void use_or_destroy(int kind, void *object, bool destroys)
{
    uint8_t pixels[64];
    switch (kind) {
    case CONTEXT: destroys ? ac_context_destroy(object) : CHECK_OK(ac_context_wait(object)); break;
    case PYRAMID:
        destroys ? ac_pyramid_destroy(object)
                 : CHECK_OK(ac_tensor_read(ac_pyramid_level(object, 0), pixels, sizeof pixels));
        break;
    case FIRST:
    case SECOND: destroys ? ac_function_destroy(object) : CHECK_OK(ac_function_run(object)); break;
    case GROUP:
        destroys ? ac_memory_group_destroy(object) : CHECK(ac_memory_group_size(object));
        break;
    case GRAPH:
    case CLONE: destroys ? ac_graph_destroy(object) : CHECK_OK(ac_graph_run(object)); break;
    default:
        destroys ? ac_tensor_destroy(object)
                 : CHECK_OK(ac_tensor_read(object, pixels, sizeof pixels));
    }
}

TEST(what_is_left_works_in_any_order_of_destruction)
{
    random_state random = 1;
    int rounds = ac_context_target(test_context()) == AC_TARGET_CPU ? 200 : 3;
    for (int round = 0; round < rounds; round++) {
        allocations counts = {0};
        void *objects[OBJECTS];
        create_objects(objects, &counts);
        for (int left = OBJECTS; left > 0;) {
            int kind = random_int(&random, 0, OBJECTS - 1);
            bool destroys = random_int(&random, 0, 2) == 0;
            test_note("round %d, object %d", round, kind);
            if (!objects[kind])
                continue;
            use_or_destroy(kind, objects[kind], destroys);
            objects[kind] = destroys ? NULL : objects[kind];
            left -= destroys;
        }
        CHECK_EQUAL(counts.live, 0);
    }
}
