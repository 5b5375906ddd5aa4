/* What needs C, the sanitizers or another architecture. tests/python checks the operators. */
#include "base/file.h"
#include "harness/allocator.h"
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

#include <pthread.h>
#include <string.h>

enum { HEIGHT = 6, WIDTH = 8, VALUES = 3 * HEIGHT * WIDTH };

/* See onnx_sample.py and tflite_sample.py in tests/python. */
static const char onnx_sample[] = "onnx/sample.onnx", tflite_sample[] = "tflite/sample.tflite";

/* See quantized_samples.py. */
static const char *const quantized_samples[] = {"onnx/quantized.onnx", "tflite/quantized.tflite"};

static const char *sample_path(void)
{
    return test_data_path(onnx_sample);
}

static ac_graph *new_graph(ac_context *context)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(context, &graph));
    test_defer(test_destroy_graph, graph);
    return graph;
}

static ac_bytes sample_in_memory(const char *name)
{
    ac_span file;
    CHECK_OK(ac_file_map(test_data_path(name), SIZE_MAX, &file));
    uint8_t *odd_address = (uint8_t *)test_allocate(file.size + 1) + 1;
    ac_bytes memory = {memcpy(odd_address, file.data, file.size), file.size};
    ac_file_unmap(file);
    return memory;
}

static uint8_t sample_pixel(int index)
{
    return (uint8_t)(index * 37);
}

static void fill_sample_input(float *values)
{
    for (int i = 0; i < VALUES; i++)
        values[i % 3 * HEIGHT * WIDTH + i / 3] = (float)(sample_pixel(i) - 128) / 64;
}

static ac_status run_sample(ac_graph *graph)
{
    float values[VALUES];
    fill_sample_input(values);
    AC_TRY(ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(1, 3, HEIGHT, WIDTH)));
    AC_TRY(ac_tensor_write(ac_graph_input(graph, 0), values, sizeof values));
    return ac_graph_run(graph);
}

static void check_sample_result(ac_graph *graph)
{
    array result = array_from_tensor(ac_graph_output(graph, 0));
    array expected = array_from_tensor(ac_graph_output(graph, 1));
    CHECK(expected.count > 0);
    array_check(&result, &expected, 1e-5);
}

static void check_from_memory(const char *name)
{
    FOR_EACH_CONTEXT (context) {
        ac_graph *graph = new_graph(context);
        ac_import_params params = {.memory = sample_in_memory(name)};
        CHECK_OK(ac_graph_import(graph, NULL, &params));
        memset((void *)params.memory.data, 0xff, params.memory.size);
        CHECK_OK(run_sample(graph));
        check_sample_result(graph);
    }
}

TEST(a_model_in_memory_is_not_needed_after_the_import)
{
    check_from_memory(onnx_sample);
    check_from_memory(tflite_sample);
}

TEST(quantised_models_give_their_answers)
{
    FOR_EACH_CONTEXT (context) {
        for (int i = 0; i < COUNT(quantized_samples); i++) {
            ac_graph *graph = new_graph(context);
            CHECK_OK(ac_graph_import(graph, test_data_path(quantized_samples[i]), NULL));
            CHECK_OK(run_sample(graph));
            array result = array_from_tensor(ac_graph_output(graph, 0));
            array expected = array_from_tensor(ac_graph_output(graph, 1));
            array_check(&result, &expected, 0.03); /* about a step */
        }
    }
}

TEST(preprocess_feeds_a_model)
{
    uint8_t pixels[VALUES];
    for (int i = 0; i < VALUES; i++)
        pixels[i] = sample_pixel(i);
    ac_graph *graph = new_graph(test_context());
    ac_tensor_info info = ac_image_info(AC_FORMAT_RGB888, HEIGHT, WIDTH);
    ac_preprocess_params params = {HEIGHT, WIDTH, .layout = AC_LAYOUT_NCHW, .mean = {128, 128, 128},
                                   .deviation = {64, 64, 64}};
    ac_tensor *photo, *fed;
    CHECK_OK(ac_graph_add_input(graph, "photo", &info, &photo));
    CHECK_OK(ac_graph_add_tensor(graph, "fed", NULL, &fed));
    CHECK_OK(ac_preprocess_configure(photo, NULL, fed, &params, ac_graph_node(graph)));

    CHECK_ERROR(ac_graph_import(graph, sample_path(),
                                &(ac_import_params){.inputs = &photo, .input_count = 1}),
                AC_ERROR_INVALID, "it is F32 [1,3,-1,8], but is given RGB888 [6,8]");
    CHECK_OK(ac_graph_import(graph, sample_path(),
                             &(ac_import_params){.inputs = &fed, .input_count = 1}));
    CHECK_EQUAL(ac_graph_input_count(graph), 1);
    CHECK_OK(ac_tensor_write(photo, pixels, sizeof pixels));
    CHECK_OK(ac_graph_run(graph));
    check_sample_result(graph);
}

TEST(ends_bind_to_the_callers_memory)
{
    ac_context *context = test_context();
    ac_graph *graph = new_graph(context);
    CHECK_OK(ac_graph_import(graph, sample_path(), NULL));
    CHECK_OK(run_sample(graph));
    array expected = array_from_tensor(ac_graph_output(graph, 0)), result = array_of(expected.info);

    float *frames = test_allocate(2 * sizeof(float[VALUES]));
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(1, 3, HEIGHT, WIDTH));
    ac_tensor *frame, *found;
    fill_sample_input(frames + VALUES);
    CHECK_OK(ac_tensor_wrap(context, &info, frames, sizeof(float[VALUES]), &frame));
    CHECK_OK(ac_tensor_wrap(context, &result.info, result.values,
                            ac_tensor_info_dense_size(&result.info), &found));
    CHECK_OK(ac_graph_bind(graph, ac_graph_find(graph, "input0"), test_keep(frame)));
    CHECK_OK(ac_graph_bind(graph, ac_graph_output(graph, 0), test_keep(found)));
    CHECK_OK(ac_graph_prepare(graph));
    CHECK_OK(ac_tensor_rebind(frame, frames + VALUES, sizeof(float[VALUES])));
    CHECK_OK(ac_graph_run(graph));
    CHECK_OK(ac_context_wait(context));
    array_check(&result, &expected, 0);
}

static void *run_often(void *graph)
{
    for (int i = 0; i < 5; i++)
        if (run_sample(graph) != AC_OK)
            return NULL;
    return graph;
}

TEST(clones_plan_and_run_on_threads)
{
    if (strstr(ac_context_device_name(test_context()), "Oclgrind"))
        test_skip("Oclgrind is not thread-safe");
    ac_graph *graphs[3] = {new_graph(test_context())};
    pthread_t threads[COUNT(graphs)];
    void *results[COUNT(graphs)];
    CHECK_OK(ac_graph_import(graphs[0], sample_path(), NULL));
    CHECK_OK(run_sample(graphs[0]));
    for (int i = 1; i < COUNT(graphs); i++) {
        CHECK_OK(ac_graph_clone(graphs[0], &graphs[i]));
        test_defer(test_destroy_graph, graphs[i]);
    }
    for (int i = 0; i < COUNT(graphs); i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, run_often, graphs[i]), 0);
    for (int i = 0; i < COUNT(graphs); i++)
        pthread_join(threads[i], &results[i]);
    for (int i = 0; i < COUNT(graphs); i++) {
        CHECK(results[i]);
        check_sample_result(graphs[i]);
    }
}

TEST(files_that_are_no_models_say_what_they_are)
{
    static const char *const cases[][2] = {
        {"empty", "empty"},         {"html_404", "HTML"},  {"html_leading_newlines", "HTML"},
        {"lfs_pointer", "Git LFS"}, {"really_npz", "zip"},
    };
    ac_graph *graph = new_graph(test_context());
    for (int i = 0; i < COUNT(cases); i++) {
        const char *path = test_data_path(test_format("formats/bad/%s.onnx", cases[i][0]));
        CHECK_ERROR(ac_graph_import(graph, path, NULL), AC_ERROR_INVALID, "not a model");
        CHECK(strstr(strstr(ac_error_message(), "not a model"), cases[i][1]));
    }
    CHECK_ERROR(ac_graph_import(graph, test_data_path("absent.onnx"), NULL), AC_ERROR_FILE,
                "absent.onnx");
}

/* Runs the model if it loads and stays small. Nothing may be left behind. */
static ac_status try_model(const ac_import_params *params, allocations *counts)
{
    ac_context_options options = counting_options(counts);
    ac_context *context = NULL;
    ac_graph *graph = NULL;
    ac_graph_summary summary;
    options.threads = 1;
    ac_status status = ac_context_create_cpu(&options, &context);
    status = status ? status : ac_graph_create(context, &graph);
    status = status ? status : ac_graph_import(graph, NULL, params);
    int ends = status ? ac_graph_input_count(graph) + ac_graph_output_count(graph) : 0;
    size_t imported = counts->bytes;
    if (status == AC_OK && ac_graph_input_count(graph) == 1)
        status =
            ac_graph_resize_input(graph, ac_graph_input(graph, 0), AC_LIST(1, 3, HEIGHT, WIDTH));
    status = status ? status : ac_graph_summarize(graph, &summary);
    if (status == AC_OK && summary.arena_bytes + summary.end_bytes < 1 << 20)
        status = run_sample(graph);
    ac_graph_destroy(graph);
    ac_context_destroy(context);
    CHECK_EQUAL(ends, 0);
    CHECK(imported < 70 << 20);
    CHECK_EQUAL(counts->live, 0);
    return status;
}

static void check_damage(const char *name)
{
    ac_bytes whole = sample_in_memory(name);
    uint8_t *bytes = test_allocate(whole.size);
    random_state random = 1;
    int refused = 0, rounds = test_is_small() ? 400 : 2000;
    for (int round = 0; round < rounds; round++) {
        /* A truncated copy ends where the memory does, for the sanitizers to see. */
        size_t size = round % 10 ? whole.size : (size_t)random_int(&random, 1, (int)whole.size - 1);
        uint8_t *copy = memcpy(bytes + whole.size - size, whole.data, size);
        for (int changes = random_int(&random, 1, 2); changes > 0; changes--) {
            uint8_t *byte = &copy[random_int(&random, 0, (int)size - 1)];
            *byte = (uint8_t)(round % 2 ? random_int(&random, 0, 255)
                                        : *byte + random_int(&random, -2, 2));
        }
        test_note("%s, round %d", name, round);
        ac_status status =
            try_model(&(ac_import_params){.memory = {copy, size}}, &(allocations){0});
        CHECK(status != AC_OK || size == whole.size);
        refused += status != AC_OK;
    }
    CHECK(refused > rounds / 4 && refused < rounds);
}

TEST(damaged_models_are_refused_or_run)
{
    check_damage(onnx_sample);
    check_damage(tflite_sample);
    for (int i = 0; i < COUNT(quantized_samples); i++)
        check_damage(quantized_samples[i]);
}
