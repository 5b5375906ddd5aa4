/* The program cache and the tuner. tests/python/test_opencl_cache.py has what takes two processes.
 */
#include "backends/opencl/context.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VALUES = 4096, FILE_HEADER = 16, ENTRY_HEADER = 24 };

typedef struct saved {
    uint8_t *bytes;
    size_t size;
} saved;

/* A start of an application, which doubles a vector in place. */
typedef struct start {
    ac_opencl_options options;
    ac_opencl_store which;
    saved restored, *result;
    char log[4096];
} start;

static void keep_notes(void *user, const char *line)
{
    start *run = user;
    if (strstr(line, ",note,") == strchr(line, ','))
        strncat(run->log, line, sizeof run->log - strlen(run->log) - 1);
}

static ac_context *new_context(start *run)
{
    ac_context *context;
    test_opencl_context();
    ac_context_options options = {.threads = 1, .verbose = 1, .log = keep_notes, .log_user = run};
    CHECK_OK(ac_context_create_opencl(&options, &run->options, &context));
    test_defer(test_destroy_context, context);
    return context;
}

static void run_start(void *argument)
{
    start *run = argument;
    run->log[0] = '\0';
    ac_context *context = new_context(run);
    if (run->restored.bytes)
        CHECK_OK(ac_opencl_restore_from_memory(context, run->which, run->restored.bytes,
                                               run->restored.size));
    float *values = test_allocate(VALUES * sizeof *values);
    for (int i = 0; i < VALUES; i++)
        values[i] = (float)i;
    ac_tensor *vector = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(VALUES)), values);
    ac_function **function = test_function();
    CHECK_OK(ac_activation_configure(vector, vector, &(ac_activation){AC_ACTIVATION_LINEAR, 2, 0},
                                     function));
    CHECK_OK(ac_function_run(*function));
    values = test_values(vector);
    for (int i = 0; i < VALUES; i++)
        CHECK(values[i] == (float)(2 * i));

    if (run->result) {
        CHECK_OK(ac_opencl_save_to_memory(context, run->which, NULL, 0, &run->result->size));
        run->result->bytes = malloc(run->result->size);
        CHECK_OK(ac_opencl_save_to_memory(context, run->which, run->result->bytes,
                                          run->result->size, &run->result->size));
    }
}

static start *new_start(void)
{
    return test_allocate(sizeof(start));
}

static void check_start(start *run, const char *note)
{
    test_in_scope(run_start, run);
    if (!strstr(run->log, note))
        FAIL("no \"%s\" in \"%s\"", note, run->log);
}

static saved first_start(start *run, const char *note)
{
    saved result = {0};
    run->result = &result;
    check_start(run, note);
    run->result = NULL;
    test_defer(free, result.bytes);
    return result;
}

TEST(a_restored_program_is_not_compiled)
{
    start *run = new_start();
    run->restored = first_start(run, "program cache: miss: ");
    check_start(run, "program cache: hit");
    CHECK(!strstr(run->log, "miss"));
}

TEST(a_cache_cut_at_any_place_is_a_miss)
{
    start *run = new_start();
    saved whole = first_start(run, "miss");
    const size_t sizes[] = {0,
                            5,
                            10,
                            FILE_HEADER,
                            FILE_HEADER + 9,
                            FILE_HEADER + ENTRY_HEADER + 3,
                            whole.size / 2,
                            whole.size - 1};
    for (int i = 0; i < COUNT(sizes); i++) {
        test_note("%zu of %zu bytes", sizes[i], whole.size);
        run->restored = (saved){whole.bytes, sizes[i]};
        check_start(run, "program cache: damaged");
        CHECK(!strstr(run->log, "hit"));
    }
}

TEST(a_flipped_byte_never_reaches_the_driver)
{
    start *run = new_start();
    saved whole = run->restored = first_start(run, "miss");
    ac_context *context = new_context(new_start());
    ac_cl_store *store = &ac_cl_context_of(context)->cache;
    random_state random = 0;
    for (int flip = 0; flip < 1000; flip++) {
        /* Half of the flips hit the headers, the key and the stamp. */
        int place = random_int(&random, 0, flip % 2 ? 200 : (int)whole.size - 1);
        uint8_t mask = (uint8_t)random_int(&random, 1, 255);
        test_note("byte %d ^ %d", place, mask);
        whole.bytes[place] ^= mask;
        ac_cl_store_clear(store);
        CHECK_OK(
            ac_opencl_restore_from_memory(context, AC_OPENCL_PROGRAMS, whole.bytes, whole.size));
        bool only_the_count = place >= FILE_HEADER - 4 && place < FILE_HEADER;
        CHECK_EQUAL(store->entries.count, only_the_count);
        if (flip < 4 || (getenv("AC_TEST_FULL") && !test_is_small()))
            check_start(run, only_the_count ? "hit" : "miss");
        whole.bytes[place] ^= mask;
    }
}

TEST(an_entry_of_another_driver_version_is_stale)
{
    start *run = new_start();
    saved whole = first_start(run, "miss");
    ac_context *context = new_context(new_start());
    ac_cl_store *store = &ac_cl_context_of(context)->cache;
    CHECK_OK(ac_opencl_restore_from_memory(context, AC_OPENCL_PROGRAMS, whole.bytes, whole.size));
    const ac_cl_entry *entry = ac_pointer_at(&store->entries, 0);
    const char *key = test_format("%.*s", (int)entry->key.size, (const char *)entry->key.data);
    CHECK_OK(ac_cl_store_put(store, key, "an older driver", (ac_span){whole.bytes, 100}));
    run->restored.bytes = test_allocate(whole.size);
    run->restored.size = ac_cl_store_write(store, run->restored.bytes, whole.size);
    check_start(run, "miss (stale)");
}

TEST(the_automatic_cache_is_saved_and_restored)
{
    start *run = new_start();
    run->options.cache_path = test_temporary_path("cache.bin");
    check_start(run, "miss");
    check_start(run, "hit");
}

TEST(a_wait_saves_programs_only_once_they_have_run)
{
    start *run = new_start();
    const char *path = run->options.cache_path = test_temporary_path("cache.bin");
    ac_context *context = new_context(run);
    ac_tensor *value = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1)), &(float){1});
    ac_function **function = test_function();
    CHECK_OK(ac_activation_configure(value, value, &(ac_activation){AC_ACTIVATION_LINEAR, 2, 0},
                                     function));
    CHECK_OK(ac_function_prepare(*function));
    CHECK_OK(ac_context_wait(context));
    CHECK(access(path, F_OK) != 0);
    CHECK_OK(ac_function_run(*function));
    CHECK_OK(ac_context_wait(context));
    CHECK(access(path, F_OK) == 0);
}

TEST(a_foreign_or_unwritable_file_is_left_alone)
{
    start *run = new_start();
    const char *path = run->options.cache_path = test_temporary_path("notes.txt");
    CHECK_OK(ac_file_replace(path, (ac_span){(const uint8_t *)"my notes", 8}));
    check_start(run, "program cache: not saved");

    ac_context *context = test_opencl_context();
    CHECK_OK(ac_opencl_restore(context, AC_OPENCL_PROGRAMS, test_temporary_path("missing")));
    CHECK_ERROR(ac_opencl_save(context, AC_OPENCL_TUNINGS, path), AC_ERROR_FILE,
                "notes.txt: it is not a tuner file");
    CHECK_ERROR(ac_opencl_save(context, AC_OPENCL_TUNINGS, test_temporary_path("missing/file")),
                AC_ERROR_FILE, "missing/file: cannot write it: No such file");
    ac_span contents;
    CHECK_OK(ac_file_map(path, SIZE_MAX, &contents));
    bool is_untouched = contents.size == 8 && memcmp(contents.data, "my notes", 8) == 0;
    ac_file_unmap(contents);
    CHECK(is_untouched);
}

TEST(tuning_spoils_no_result_and_is_remembered)
{
    for (ac_tuner_mode mode = AC_TUNER_RAPID;
         mode <= (test_is_small() ? AC_TUNER_RAPID : AC_TUNER_EXHAUSTIVE); mode++) {
        start *run = new_start();
        run->which = AC_OPENCL_TUNINGS;
        run->options.tuner = mode;
        run->restored = first_start(run, "tuner: tuned");
        run->options.tuner = AC_TUNER_OFF;
        check_start(run, "tuner: hit");
        run->restored.bytes[run->restored.size - 2] ^= 1;
        check_start(run, "tuner file: damaged");
    }
}
