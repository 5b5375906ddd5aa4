#include "backends/cpu/cores.h"
#include "backends/cpu/cpu.h"

#include "harness/test.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_CORES = 8 };

/* cpu_capacity and cpuinfo_max_freq of each core; with 0 the file is missing. */
typedef struct topology {
    const char *name, *fast, *little;
    int count, capacities[MAX_CORES], kilohertz[MAX_CORES];
} topology;

#define TWO(value) value, value
#define FOUR(value) value, value, value, value

static const topology topologies[] = {
    /* As their owners posted them, on the kernel's mailing lists and in bug reports. */
    {"Juno r0", "1-2", "0,3-5", 6, {446, TWO(1024), 446, TWO(446)}, {0}},
    {"Pinebook Pro", "4-5", "0-3", 6, {FOUR(381), TWO(1024)}, {0}},
    {"Mac mini M1", "4-7", "0-3", 8, {FOUR(459), FOUR(1024)}, {0}},
    {"Snapdragon laptop", "4-7", "0-3", 8, {FOUR(377), FOUR(1024)}, {FOUR(1766400), FOUR(2956800)}},
    {"4+2 board", "4-5", "0-3", 6, {0}, {FOUR(1512000), TWO(2016000)}},
    /* The published clock rates of a processor with three clusters. */
    {"Pixel 6", "4-7", "0-3", 8, {0}, {FOUR(1800000), TWO(2253000), TWO(2802000)}},
    /* Made up. */
    {"slow middle cluster", "4-7", "0-3", 8, {FOUR(160), TWO(498), TWO(1024)}, {0}},
    {"only big cores", "0-7", "0-7", 8, {FOUR(765), TWO(765), TWO(1024)}, {FOUR(2), FOUR(3)}},
    {"capacities not set", "2-3", "0-1", 4, {FOUR(1024)}, {TWO(1416000), TWO(1800000)}},
    {"favoured core", "0-3", "0-3", 4, {0}, {TWO(2800000), 2800000, 3000000}},
    {"all alike", "0-3", "0-3", 4, {FOUR(1024)}, {FOUR(1500000)}},
    {"nothing to read", "0-3", "0-3", 4, {0}, {0}},
};

static void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static const char *make_sysfs(const topology *board)
{
    const char *sysfs = test_temporary_path(board->name);
    CHECK(mkdir(sysfs, 0700) == 0);
    write_text(test_format("%s/present", sysfs), test_format("0-%d\n", board->count - 1));
    for (int core = 0; core < board->count; core++) {
        const char *folder = test_format("%s/cpu%d", sysfs, core);
        CHECK(mkdir(folder, 0700) == 0 && mkdir(test_format("%s/cpufreq", folder), 0700) == 0);
        if (board->capacities[core])
            write_text(test_format("%s/cpu_capacity", folder),
                       test_format("%d\n", board->capacities[core]));
        if (board->kilohertz[core])
            write_text(test_format("%s/cpufreq/cpuinfo_max_freq", folder),
                       test_format("%d\n", board->kilohertz[core]));
    }
    return sysfs;
}

static char *list_of(const cpu_set_t *cores)
{
    char *list = test_allocate(AC_CORE_LIST_BYTES);
    ac_cores_list(cores, list);
    return list;
}

/* The list of the chosen cores, or the error. */
static const char *choose(const char *wanted, int threads, const char *sysfs, unsigned mask)
{
    cpu_set_t allowed, chosen;
    CPU_ZERO(&allowed);
    for (int core = 0; core < MAX_CORES; core++)
        if (mask >> core & 1)
            CPU_SET(core, &allowed);
    bool is_chosen = ac_cores_choose(wanted, threads, sysfs, &allowed, &chosen) == AC_OK;
    return is_chosen ? list_of(&chosen) : ac_error_message();
}

TEST(fast_and_little_cores_are_told_apart)
{
    for (const topology *board = topologies; board < topologies + COUNT(topologies); board++) {
        test_note("%s", board->name);
        const char *sysfs = make_sysfs(board);
        unsigned all = (1u << board->count) - 1;
        CHECK_TEXT(choose(NULL, 0, sysfs, all), board->fast);
        CHECK_TEXT(choose("Fast", 0, sysfs, all), board->fast);
        CHECK_TEXT(choose("LITTLE", 0, sysfs, all), board->little);
        CHECK_TEXT(choose("all", 0, sysfs, all), test_format("0-%d", board->count - 1));
    }
}

TEST(only_allowed_cores_are_chosen)
{
    const char *sysfs = make_sysfs(
        &(topology){.name = "three", .count = 8, .capacities = {FOUR(160), TWO(498), TWO(1024)}});
    CHECK_TEXT(choose(NULL, 0, sysfs, 0x5f), "4,6");
    CHECK_TEXT(choose(NULL, 0, sysfs, 0xf0), "4-7"); /* the middle cluster has not become little */
    CHECK_TEXT(choose(NULL, 0, sysfs, 0x03), "0-1");
    CHECK_TEXT(choose("little", 0, sysfs, 0x1c), "2-3");
    CHECK_TEXT(choose("little", 0, sysfs, 0xc0), "6-7");
    CHECK_TEXT(choose("all", 0, sysfs, 0x99), "0,3-4,7");
    CHECK_TEXT(choose(NULL, 0, test_temporary_path("missing"), 0x0f), "0-3");

    /* More threads than fast cores widen the default, but not a choice that was made. */
    CHECK_TEXT(choose(NULL, 4, sysfs, 0xff), "4-7");
    CHECK_TEXT(choose(NULL, 5, sysfs, 0xff), "0-7");
    CHECK_TEXT(choose("fast", 5, sysfs, 0xff), "4-7");
}

TEST(a_list_of_cores_is_checked)
{
    CHECK_TEXT(choose("7,0-1,5,6", 0, NULL, 0xff), "0-1,5-7");
    CHECK_TEXT(choose("2-4", 0, NULL, 0x8f), "core 4 is not among those allowed: 0-3,7");
    const char *wrong[] = {
        "big", "1,", ",1", "1-", "-1", "3-1", "1-2-3", "1 2", "99999999999999999999"};
    for (int i = 0; i < COUNT(wrong); i++)
        CHECK_TEXT(choose(wrong[i], 0, NULL, 0xff),
                   test_format("'%s' is not fast, little, all or a list such as 0,4-7", wrong[i]));
}

typedef struct witness {
    ac_context *context;
    pthread_t caller;
    cpu_set_t cores;
    atomic_bool has_seen;
} witness;

/* The caller waits here until the worker has come. */
static void see_worker(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)begin, (void)end, (void)scratch;
    witness *seen = (witness *)argument;
    if (!pthread_equal(pthread_self(), seen->caller)) {
        sched_getaffinity(0, sizeof seen->cores, &seen->cores);
        seen->has_seen = true;
    }
    while (!seen->has_seen)
        sched_yield();
}

static void *pin_self(void *argument)
{
    witness *seen = argument;
    seen->has_seen = ac_context_pin_caller(seen->context) == AC_OK &&
                     sched_getaffinity(0, sizeof seen->cores, &seen->cores) == 0;
    return NULL;
}

static void destroy_context(void *context)
{
    ac_context_destroy(context);
}

TEST(workers_keep_to_their_cores_and_a_caller_only_if_it_asks)
{
    cpu_set_t before, after;
    CHECK(sched_getaffinity(0, sizeof before, &before) == 0);
    const char *first = test_format("%ld", strtol(list_of(&before), NULL, 10));
    witness worker = {.caller = pthread_self()};
    CHECK_OK(ac_context_create_cpu(&(ac_context_options){.threads = 2, .cores = first},
                                   &worker.context));
    test_defer(destroy_context, worker.context);
    CHECK_TEXT(ac_context_cores(worker.context), first);

    ac_parallel_for(&(ac_call){.context = worker.context}, 2, 1 << 20, see_worker, &worker);
    CHECK_TEXT(list_of(&worker.cores), first);
    CHECK(sched_getaffinity(0, sizeof after, &after) == 0);
    CHECK_TEXT(list_of(&after), list_of(&before));

    witness other = {.context = worker.context};
    CHECK(pthread_create(&other.caller, NULL, pin_self, &other) == 0);
    pthread_join(other.caller, NULL);
    CHECK(other.has_seen);
    CHECK_TEXT(list_of(&other.cores), first);
}

TEST(the_option_of_cores_comes_before_the_environment)
{
    ac_context *refused = NULL, *context = NULL;
    setenv("AC_CORES", "big", 1);
    ac_status given = ac_context_create_cpu(&(ac_context_options){.cores = "all"}, &context);
    ac_status taken = ac_context_create_cpu(NULL, &refused);
    unsetenv("AC_CORES");
    test_defer(destroy_context, context);
    CHECK_ERROR(taken, AC_ERROR_INVALID, "AC_CORES: 'big' is not");
    CHECK_EQUAL(given, AC_OK);

    cpu_set_t allowed;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    CHECK_EQUAL(ac_context_threads(context), CPU_COUNT(&allowed));
}
