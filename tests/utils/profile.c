#include "support.h"

#include <pthread.h>
#include <string.h>

static void destroy_profile(void *profile)
{
    ac_profile_destroy(profile);
}

static ac_profile *new_profile(void)
{
    ac_profile *profile;
    CHECK_OK(ac_profile_create(&profile));
    test_defer(destroy_profile, profile);
    return profile;
}

static void record(ac_profile *profile, const char *layer, double ms, double operations)
{
    ac_profile_record(profile, &(ac_profile_event){layer, "gemm", "gemm:neon", AC_TARGET_CPU, 1.5,
                                                   ms, operations});
}

static const char *table_of(ac_profile *profile)
{
    char *text = test_allocate(4096);
    FILE *stream = fmemopen(text, 4095, "w");
    ac_status status = ac_profile_print(profile, stream);
    fclose(stream);
    CHECK_OK(status);
    return text;
}

TEST(the_table_adds_up_the_runs_of_each_layer)
{
    ac_profile *profile = new_profile();
    record(profile, "warming", 100, 0);
    ac_profile_clear(profile);
    record(profile, "fc1", 2, 6e6);
    record(profile, "\x1b[2J", 2, 0);
    record(profile, "fc1", 4, 6e6);
    CHECK_TEXT(table_of(profile),
               "layer    function    runs     ms/run   share  GFLOP/s  implementation\n"
               "fc1      gemm           2     3.0000   75.0%     2.00  gemm:neon\n"
               "\\x1b[2J  gemm           1     2.0000   25.0%        -  gemm:neon\n"
               "total: 8.0000 ms in 3 runs\n");
}

TEST(the_trace_has_microseconds_and_escaped_names)
{
    ac_profile *profile = new_profile();
    record(profile, "\"},\n\xff", 0.002005, 0);
    const char *path = test_temporary_path("trace.json");
    CHECK_OK(ac_profile_save(profile, path));
    ac_bytes file = files_read(path);
    const char *text = test_format("%.*s", (int)file.size, (const char *)file.data);
    CHECK(strstr(text, ",\"ts\":"));
    CHECK_TEXT(strstr(text, ",\"ts\":"),
               ",\"ts\":1500.000,\"dur\":2.005,\"name\":\"\\\"},\\u000a\\ufffd\",\"cat\":\"cpu\","
               "\"args\":{\"function\":\"gemm\",\"implementation\":\"gemm:neon\"}}\n]}\n");
    CHECK_ERROR(ac_profile_save(profile, test_temporary_path("no/trace.json")), AC_ERROR_FILE,
                "no/trace.json: cannot create");
}

static void *record_many(void *profile)
{
    for (int i = 0; i < 3000; i++)
        record(profile, (const char *[]){"a", "b", "c"}[i % 3], 1, 0);
    return NULL;
}

TEST(threads_lose_no_run)
{
    ac_profile *profile = new_profile();
    pthread_t threads[4];
    for (int i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, record_many, profile) == 0);
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    const char *table = table_of(profile);
    CHECK(strstr(table, "\nc      gemm        4000 ") &&
          strstr(table, "12000.0000 ms in 12000 runs"));
}
