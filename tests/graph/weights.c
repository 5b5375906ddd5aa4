/* Shedding weights and making them again. tests/python/test_weights.py has the model files. */
#include "harness/allocator.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"
#include "import/source.h"

#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 200, LAYERS = 8, LAYER_BYTES = SIZE * SIZE * sizeof(float) };

typedef enum place { IN_FILE, IN_LASTING_MEMORY, IN_PASSING_MEMORY } place;

static ac_span seeded_weights(void)
{
    float *values = test_allocate(LAYERS * (size_t)LAYER_BYTES);
    random_state random = 1;
    for (int i = 0; i < LAYERS * SIZE * SIZE; i++)
        values[i] = (float)random_int(&random, -100, 100) / 800;
    return (ac_span){(const uint8_t *)values, LAYERS * (size_t)LAYER_BYTES};
}

static ac_status load_layer(void *user, const char *name, ac_tensor *weights)
{
    (void)user, (void)name;
    float values[SIZE];
    for (int i = 0; i < SIZE; i++)
        values[i] = 0.5f + (float)i / SIZE;
    return ac_tensor_write(weights, values, sizeof values);
}

/* A product that takes in its batch normalisation, unless someone reads what lies between. */
static ac_status add_layer(ac_graph *graph, ac_import_source *source, int layer, ac_tensor **x)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(SIZE, SIZE));
    ac_span bytes = {source->contents.data + (size_t)layer * LAYER_BYTES, LAYER_BYTES};
    ac_tensor *weights = NULL, *product = NULL;
    ac_status status = ac_import_bytes(source, &info, bytes, &weights);
    status = status ? status : ac_graph_add_tensor(graph, "product", NULL, &product);
    if (status == AC_OK)
        status = ac_fully_connected_configure(*x, weights, NULL, NULL, product, NULL,
                                              ac_graph_node(graph));
    ac_tensor_destroy(weights);
    ac_layers net = {.graph = graph, .load = load_layer, .status = status};
    *x = ac_layer_batch_normalization(&net, product, "normalized", 0);
    return net.status;
}

static ac_status build(ac_graph *graph, ac_import_source source)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(2, SIZE));
    ac_tensor *x = NULL;
    source.context = ac_graph_context(graph);
    source.pages.expected = LAYERS * (size_t)LAYER_BYTES;
    ac_status status = source.path ? ac_import_source_open(&source) : AC_OK;
    status = status ? status : ac_graph_add_input(graph, "x", &info, &x);
    for (int layer = 0; status == AC_OK && layer < LAYERS; layer++)
        status = add_layer(graph, &source, layer, &x);
    status = status ? status : ac_import_source_read(&source);
    ac_import_source_close(&source);
    return status ? status : ac_graph_add_output(graph, x);
}

static ac_import_source source_in(place where)
{
    if (where != IN_FILE)
        return (ac_import_source){.contents = seeded_weights(),
                                  .outlives_graph = where == IN_LASTING_MEMORY};
    const char *path = test_temporary_path("weights");
    CHECK_OK(ac_file_replace(path, seeded_weights()));
    return (ac_import_source){.path = path};
}

static ac_graph *network(ac_context *context, place where)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    CHECK_OK(build(graph, source_in(where)));
    return graph;
}

static ac_status run(ac_graph *graph)
{
    float values[2 * SIZE];
    for (int i = 0; i < 2 * SIZE; i++)
        values[i] = (float)(i % 7 - 3);
    AC_TRY(ac_tensor_write(ac_graph_input(graph, 0), values, sizeof values));
    return ac_graph_run(graph);
}

/* The first layer then needs its weights as they were given. */
static ac_status run_unfused(ac_graph *graph)
{
    AC_TRY(ac_graph_add_output(graph, ac_graph_find(graph, "product")));
    return run(graph);
}

static array unshed_result(ac_context *context)
{
    ac_graph *graph = network(context, IN_PASSING_MEMORY);
    CHECK_OK(run_unfused(graph));
    return array_from_tensor(ac_graph_output(graph, 0));
}

static void check_result(ac_graph *graph, const array *expected)
{
    array actual = array_from_tensor(ac_graph_output(graph, 0));
    array_check(&actual, expected, 1e-5);
}

TEST(a_new_plan_makes_shed_weights_again)
{
    array expected = unshed_result(test_context());
    for (place where = IN_FILE; where <= IN_PASSING_MEMORY; where++) {
        ac_graph *graph = network(test_context(), where);
        CHECK_OK(run(graph));
        check_result(graph, &expected);
        CHECK_OK(run_unfused(graph));
        check_result(graph, &expected);
    }
}

TEST(a_file_that_changes_during_the_import_is_refused)
{
    ac_import_source source = source_in(IN_FILE);
    source.context = test_context();
    CHECK_OK(ac_import_source_open(&source));
    CHECK_EQUAL(truncate(source.path, LAYER_BYTES), 0);
    ac_status status = ac_import_source_read(&source);
    ac_import_source_close(&source);
    CHECK_ERROR(status, AC_ERROR_FILE, "it was written to while it was being read");
}

static void *run_both_ways(void *graph)
{
    return run(graph) == AC_OK && run_unfused(graph) == AC_OK ? graph : NULL;
}

TEST(clones_shed_and_make_the_same_weights_on_threads)
{
    if (strstr(ac_context_device_name(test_context()), "Oclgrind"))
        test_skip("Oclgrind is not thread-safe");
    array expected = unshed_result(test_context());
    ac_graph *graphs[4] = {network(test_context(), IN_FILE)};
    pthread_t threads[COUNT(graphs)];
    void *results[COUNT(graphs)];
    CHECK_OK(ac_graph_summarize(graphs[0], &(ac_graph_summary){0})); /* so that folds are shared */
    for (int i = 1; i < COUNT(graphs); i++) {
        CHECK_OK(ac_graph_clone(graphs[0], &graphs[i]));
        test_defer(test_destroy_graph, graphs[i]);
    }
    for (int i = 0; i < COUNT(graphs); i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, run_both_ways, graphs[i]), 0);
    for (int i = 0; i < COUNT(graphs); i++)
        pthread_join(threads[i], &results[i]);
    for (int i = 0; i < COUNT(graphs); i++) {
        CHECK(results[i]);
        check_result(graphs[i], &expected);
    }
}

/* Of buffers as large as a layer's weights. */
typedef struct meter {
    size_t now, peak;
} meter;

static size_t large_bytes(void *memory)
{
    return malloc_usable_size(memory) >= LAYER_BYTES ? malloc_usable_size(memory) : 0;
}

static void *metered_allocate(void *user, size_t bytes, size_t alignment)
{
    meter *used = user;
    void *memory;
    if (posix_memalign(&memory, alignment, bytes) != 0)
        return NULL;
    used->now += large_bytes(memory);
    used->peak = used->now > used->peak ? used->now : used->peak;
    return memory;
}

static void metered_release(void *user, void *memory)
{
    ((meter *)user)->now -= large_bytes(memory);
    free(memory);
}

TEST(weights_are_held_as_often_as_the_summary_says)
{
    static const int copies[] = {[IN_FILE] = 1, [IN_LASTING_MEMORY] = 1, [IN_PASSING_MEMORY] = 2};
    static meter meters[COUNT(copies)];
    for (place where = IN_FILE; where <= IN_PASSING_MEMORY; where++) {
        ac_context_options options = {
            .threads = 1, .allocator = {metered_allocate, metered_release, &meters[where]}};
        ac_context *context;
        ac_graph_summary before, after;
        CHECK_OK(ac_context_create_cpu(&options, &context));
        ac_graph *graph = network(context, where);
        ac_context_destroy(context);
        CHECK_OK(ac_graph_summarize(graph, &before));
        CHECK_OK(run(graph));
        CHECK_OK(ac_graph_summarize(graph, &after));

        test_note("place %d", where);
        CHECK_EQUAL(after.constant_bytes, before.constant_bytes);
        CHECK_EQUAL((after.constant_bytes + after.packed_bytes) / LAYER_BYTES,
                    copies[where] * LAYERS);
        CHECK_EQUAL(meters[where].now / LAYER_BYTES, copies[where] * LAYERS);
        CHECK((int)(meters[where].peak / LAYER_BYTES) <= copies[where] * LAYERS + 2);
    }
}

static ac_status try_network(ac_import_source source, allocations *counts)
{
    ac_context_options options = counting_options(counts);
    ac_context *context = NULL;
    ac_graph *graph = NULL;
    options.threads = 1;
    ac_status status = ac_context_create_cpu(&options, &context);
    status = status ? status : ac_graph_create(context, &graph);
    status = status ? status : build(graph, source);
    status = status ? status : run(graph);
    status = status ? status : run_unfused(graph);
    ac_graph_destroy(graph);
    ac_context_destroy(context);
    CHECK_EQUAL(counts->live, 0);
    return status;
}

TEST(any_allocation_may_fail_while_weights_are_made)
{
    ac_import_source source = source_in(IN_FILE);
    allocations all = {0};
    CHECK_OK(try_network(source, &all));
    for (int failing = 1; failing <= all.made; failing += test_is_small() ? 37 : 5) {
        test_note("allocation %d", failing);
        CHECK_EQUAL(try_network(source, &(allocations){.failing = failing}),
                    AC_ERROR_OUT_OF_MEMORY);
    }
}
