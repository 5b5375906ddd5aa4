#include "backends/cpu/cores.h"
#include "backends/cpu/cpu.h"

#include "boards.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { A7 = 0x410fc073, A15 = 0x412fc0f3, A53 = 0x410fd034, A55 = 0x411fd050, A57 = 0x411fd071 };
enum { A72 = 0x410fd083, A73 = 0x410fd092, A76 = 0x414fd0b1, N1 = 0x413fd0c1 };

/* `kinds` has a character for each core: 3 for the A53's kind, 5 for the A55's, o for out of order,
 * and ? for a core that is not identified. */
typedef struct known_board {
    test_board board;
    const char *kinds, *fast, *little;
    unsigned false_features;
} known_board;

/* clang-format off */
#define CLUSTER(cores, ...) {.count = cores, __VA_ARGS__}
#define BOARD(label, where, ...) {.name = label, .layout = where, .clusters = {__VA_ARGS__}}
#define PHONE(label, where, ...) \
    {.name = label, .layout = where, .clusters = {__VA_ARGS__}, .is_android = true}
#define ID(value) .midr = value
#define KHZ(value) .kilohertz = value
#define CAPACITY(value) .capacity = value

static const known_board boards[] = {
    /* From the dumps of phones in test/mock and test/cpuinfo of https://github.com/pytorch/cpuinfo.
     * A phone without clock rates here is one of which only /proc/cpuinfo was taken. */
    {PHONE("Galaxy S9, Exynos", IN_SYSFS, CLUSTER(4, ID(0x410fd051), KHZ(1794000)),
           CLUSTER(4, ID(0x531f0020), KHZ(2704000))), "5555oooo", "4-7", "0-3", AC_EXTENSIONS},
    {PHONE("Galaxy S9, Snapdragon", IN_CPUINFO, CLUSTER(4, ID(0x517f803c)), CLUSTER(4, ID(0x516f802d))),
     "5555oooo", "4-7", "0-3", 0},
    {PHONE("Mate 20", IN_CPUINFO, CLUSTER(4, ID(0x411fd050), KHZ(1805000)),
           CLUSTER(2, ID(0x481fd400), KHZ(1901000)), CLUSTER(2, ID(0x481fd400), KHZ(2600000))),
     "5555oooo", "4-7", "0-3", 0},
    {PHONE("Galaxy S7, Snapdragon", IN_CPUINFO, CLUSTER(2, ID(0x511f2112)), CLUSTER(2, ID(0x511f2052))),
     "oooo", "0-3", "0-3", 0},
    {PHONE("Galaxy S5, Exynos", IN_CPUINFO, CLUSTER(4, ID(A7)), CLUSTER(4, ID(A15))),
     "3333oooo", "4-7", "0-3", 0},
    {PHONE("Xperia C4 Dual", IN_CPUINFO, CLUSTER(8, ID(0x410fd032), KHZ(1690000), .offline = 7)),
     "33333333", "0-7", "0-7", 0},
    {PHONE("Oppo R9", IN_CPUINFO, CLUSTER(8, ID(0x410fd032), .offline = 6)), "33??????", "0-7", "0-7", 0},
    {PHONE("Moto G, 2014", ONCE_AT_END, CLUSTER(4, ID(A7))), "3333", "0-3", "0-3", 0},
    {PHONE("Nexus 4", ONCE_AT_END, CLUSTER(4, ID(0x510f06f2))), "oooo", "0-3", "0-3", 0},
    {PHONE("Nexus S", WITHOUT_NUMBER, CLUSTER(1, ID(0x412fc082))), "3", "0", "0", 0},

    /* As their owners posted them, on the kernel's mailing lists and in bug reports. */
    {BOARD("Juno r0", IN_SYSFS, CLUSTER(1, CAPACITY(446)), CLUSTER(2, CAPACITY(1024)),
           CLUSTER(3, CAPACITY(446))), "??????", "1-2", "0,3-5", 0},
    {BOARD("Pinebook Pro", IN_SYSFS, CLUSTER(4, CAPACITY(381)), CLUSTER(2, CAPACITY(1024))),
     "??????", "4-5", "0-3", 0},
    {BOARD("Mac mini M1", IN_SYSFS, CLUSTER(4, CAPACITY(459)), CLUSTER(4, CAPACITY(1024))),
     "????????", "4-7", "0-3", 0},
    {BOARD("Snapdragon laptop", IN_SYSFS, CLUSTER(4, CAPACITY(377), KHZ(1766400)),
           CLUSTER(4, CAPACITY(1024), KHZ(2956800))), "????????", "4-7", "0-3", 0},
    {BOARD("4+2 board", IN_SYSFS, CLUSTER(4, KHZ(1512000)), CLUSTER(2, KHZ(2016000))),
     "??????", "4-5", "0-3", 0},
    /* The published clock rates of a processor with three clusters. */
    {BOARD("Pixel 6", IN_SYSFS, CLUSTER(4, KHZ(1800000)), CLUSTER(2, KHZ(2253000)),
           CLUSTER(2, KHZ(2802000))), "????????", "4-7", "0-3", 0},

    /* Made up. */
    {BOARD("slow middle cluster", IN_SYSFS, CLUSTER(4, CAPACITY(160)), CLUSTER(2, CAPACITY(498)),
           CLUSTER(2, CAPACITY(1024))), "????????", "4-7", "0-3", 0},
    {BOARD("only big cores", IN_SYSFS, CLUSTER(4, CAPACITY(765), KHZ(2)), CLUSTER(2, CAPACITY(765), KHZ(3)),
           CLUSTER(2, CAPACITY(1024), KHZ(3))), "????????", "0-7", "0-7", 0},
    {BOARD("capacities not set", IN_SYSFS, CLUSTER(2, CAPACITY(1024), KHZ(1416000)),
           CLUSTER(2, CAPACITY(1024), KHZ(1800000))), "????", "2-3", "0-1", 0},
    {BOARD("favoured core", IN_SYSFS, CLUSTER(3, KHZ(2800000)), CLUSTER(1, KHZ(3000000))),
     "????", "0-3", "0-3", 0},
    {BOARD("all alike", IN_SYSFS, CLUSTER(4, ID(A72), CAPACITY(1024), KHZ(1500000))), "oooo", "0-3", "0-3", 0},
    {BOARD("nothing to read", IN_SYSFS, {.count = 4}), "????", "0-3", "0-3", 0},
    {BOARD("little cores with the higher clock", IN_SYSFS, CLUSTER(2, ID(A53), KHZ(1900000)),
           CLUSTER(4, ID(A73), KHZ(1800000))), "33oooo", "2-5", "0-1", 0},
    {BOARD("two clusters of A53", IN_SYSFS, CLUSTER(4, ID(A53), KHZ(1400000)),
           CLUSTER(4, ID(A53), KHZ(1850000)), CLUSTER(2, ID(A72), KHZ(2300000))),
     "33333333oo", "4-9", "0-3", 0},
    {BOARD("Kryo Silver", IN_SYSFS, CLUSTER(1, ID(0x51af8014)), CLUSTER(1, ID(0x51df805e)),
           CLUSTER(1, ID(0x51af8001))), "35o", "2", "0-1", 0},
    {BOARD("A35, A510 and A520", IN_SYSFS, CLUSTER(1, ID(0x410fd042)), CLUSTER(1, ID(0x411fd461)),
           CLUSTER(1, ID(0x410fd801))), "355", "0-2", "0-2", 0},
    {BOARD("another maker's part d03", IN_SYSFS, CLUSTER(2, ID(0x480fd030))), "oo", "0-1", "0-1", 0},
    {PHONE("one MIDR, read on a little core", ONCE_AT_END, CLUSTER(4, ID(A53), KHZ(1440000)),
           CLUSTER(2, ID(A57), KHZ(1824000))), "3333??", "4-5", "0-3", 0},
    {{"one MIDR, read on a big core", ONCE_AT_END, {CLUSTER(4, ID(A53), KHZ(1440000)),
      CLUSTER(2, ID(A57), KHZ(1824000))}, true, .reading_cluster = 1}, "????oo", "4-5", "0-3", 0},
    {PHONE("some of each cluster offline", IN_SYSFS, CLUSTER(4, ID(A53), KHZ(1500000), .offline = 2),
           CLUSTER(4, ID(A57), KHZ(2100000), .offline = 3)), "3333oooo", "4-7", "0-3", 0},
    {PHONE("big cores offline", IN_SYSFS, CLUSTER(4, ID(A55), KHZ(1800000)),
           CLUSTER(4, ID(A76), KHZ(2600000), .offline = 4)), "5555????", "0-7", "0-7", 0},
    {PHONE("Exynos M3 offline", IN_SYSFS, CLUSTER(4, ID(0x410fd051), KHZ(1794000)),
           CLUSTER(4, ID(0x531f0020), .offline = 4)), "5555????", "0-7", "0-7", AC_EXTENSIONS},
    {BOARD("cores that an owner turned off", IN_SYSFS, CLUSTER(6, ID(A57), KHZ(2000000), .offline = 2)),
     "oooooo", "0-3", "0-3", 0},
};
/* clang-format on */

static char *list_of(const cpu_set_t *cores)
{
    char *list = test_allocate(AC_CORE_LIST_BYTES);
    ac_cores_list(cores, list);
    return list;
}

static ac_topology *read_board(const test_board *board, bool is_arm)
{
    ac_topology *topology = test_allocate(sizeof *topology);
    ac_topology_read(test_make_board(board), is_arm, topology);
    return topology;
}

static ac_topology *read_clusters(test_cluster first, test_cluster second, bool is_arm)
{
    static int serial;
    return read_board(&(test_board){test_format("%d", serial++), .clusters = {first, second}},
                      is_arm);
}

/* The list of the chosen cores, or the error. A mask of 0 allows those that are online. */
static const char *choose(const char *wanted, int threads, const ac_topology *topology,
                          unsigned mask)
{
    cpu_set_t allowed = topology->online;
    for (int core = 0; mask && core < 32; core++)
        mask >> core & 1 ? (void)CPU_SET(core, &allowed) : (void)CPU_CLR(core, &allowed);
    ac_core_choice choice;
    bool is_chosen = ac_cores_choose(wanted, threads, topology, allowed, &choice) == AC_OK;
    return is_chosen ? list_of(&choice.cores) : ac_error_message();
}

static ac_core_choice choice_of(const char *wanted, const ac_topology *topology)
{
    ac_core_choice choice;
    CHECK_OK(ac_cores_choose(wanted, 0, topology, topology->online, &choice));
    return choice;
}

static void check_board(void *argument)
{
    const known_board *known = argument;
    const ac_topology *topology = read_board(&known->board, true);
    char *kinds = test_allocate(CPU_SETSIZE);
    int core = 0;
    for (const test_cluster *cluster = known->board.clusters; cluster < known->board.clusters + 3;
         cluster++) {
        for (int i = 0; i < cluster->count; i++, core++) {
            const ac_core *found = ac_core_at(topology, core);
            kinds[core] = (found->midr ? "o35" : "?!!")[found->kind];
            CHECK(!found->midr || found->midr == cluster->midr);
        }
    }
    CHECK_TEXT(kinds, known->kinds);
    CHECK_EQUAL(topology->false_features, known->false_features);
    CHECK_TEXT(choose(NULL, 0, topology, 0), known->fast);
    CHECK_TEXT(choose("Fast", 0, topology, 0), known->fast);
    CHECK_TEXT(choose("LITTLE", 0, topology, 0), known->little);
    CHECK_TEXT(choose("all", 0, topology, 0),
               list_of(known->board.is_android ? &topology->present : &topology->online));
}

TEST(the_cores_of_phones_and_boards_are_told_apart)
{
    for (int i = 0; i < COUNT(boards); i++) {
        test_note("%s", boards[i].board.name);
        test_in_scope(check_board, (void *)&boards[i]);
    }
}

TEST(only_allowed_cores_are_chosen)
{
    const ac_topology *three =
        read_board(&(test_board)BOARD("three", IN_SYSFS, CLUSTER(4, CAPACITY(160)),
                                      CLUSTER(2, CAPACITY(498)), CLUSTER(2, CAPACITY(1024))),
                   true);
    CHECK_TEXT(choose(NULL, 0, three, 0x5f), "4,6");
    CHECK_TEXT(choose(NULL, 0, three, 0xf0), "4-7"); /* the middle cluster has not become little */
    CHECK_TEXT(choose(NULL, 0, three, 0x03), "0-1");
    CHECK_TEXT(choose("little", 0, three, 0x1c), "2-3");
    CHECK_TEXT(choose("little", 0, three, 0xc0), "6-7");
    CHECK_TEXT(choose("all", 0, three, 0x99), "0,3-4,7");

    /* More threads than fast cores widen the default, but not a choice that was made. */
    CHECK_TEXT(choose(NULL, 4, three, 0xff), "4-7");
    CHECK_TEXT(choose(NULL, 5, three, 0xff), "0-7");
    CHECK_TEXT(choose("fast", 5, three, 0xff), "4-7");

    ac_topology *missing = test_allocate(sizeof *missing);
    ac_topology_read(test_temporary_path("missing"), true, missing);
    CHECK_TEXT(choose(NULL, 0, missing, 0x0f), "0-3");
}

TEST(a_phones_sleeping_cores_get_threads_unless_a_mask_leaves_some_out)
{
    const ac_topology *phone = read_board(
        &(test_board)PHONE("phone", IN_SYSFS, CLUSTER(8, ID(A53), KHZ(1500000), .offline = 5)),
        true);
    ac_core_choice choice = choice_of(NULL, phone);
    CHECK_EQUAL(choice.threads, 8);
    CHECK(!choice.is_confined);
    CHECK_TEXT(choose(NULL, 0, phone, 0x3), "0-1");
}

/* Linux refuses an affinity mask in which no core is online. */
TEST(threads_are_never_confined_to_offline_cores)
{
    const ac_topology *phone =
        read_board(&(test_board)PHONE("phone", IN_SYSFS, CLUSTER(2, CAPACITY(400)),
                                      CLUSTER(2, CAPACITY(1024))),
                   true);
    ac_topology sleeping = *phone;
    CHECK(ac_cores_parse("0-1", &sleeping.online));
    CHECK_TEXT(choose(NULL, 0, &sleeping, 0), "0-3");
}

#define CACHES(l1, l2, sharers) .l1_kib = l1, .l2_kib = l2, .l2_sharers = sharers

static const char *blocks_of(const char *wanted, const ac_topology *topology)
{
    ac_caches caches = choice_of(wanted, topology).caches;
    return test_format("%d %d", (int)(caches.l1 >> 10), (int)(caches.l2 >> 10));
}

static const char *blocks_of_cluster(test_cluster cluster, bool is_arm)
{
    return blocks_of(NULL, read_clusters(cluster, (test_cluster){0}, is_arm));
}

/* The sizes are made up. */
TEST(blocks_fit_the_smallest_share_among_the_chosen_cores)
{
    const ac_topology *mixed =
        read_clusters((test_cluster)CLUSTER(4, ID(A53), CACHES(16, 1024, 4)),
                      (test_cluster)CLUSTER(2, ID(A76), CACHES(64, 2048, 1)), true);
    CHECK_TEXT(blocks_of("fast", mixed), "32 512");
    CHECK_TEXT(blocks_of("little", mixed), "16 256");
    CHECK_TEXT(blocks_of("3-4", mixed), "16 256");
    CHECK_EQUAL(ac_core_at(mixed, 5)->caches[0].kibibytes, 64);
    CHECK_EQUAL(ac_core_at(mixed, 5)->caches[1].kibibytes, 2048);
    CHECK_EQUAL(ac_core_at(mixed, 3)->caches[1].sharers, 4);

    CHECK_TEXT(blocks_of_cluster((test_cluster)CLUSTER(4, ID(A7), CACHES(8, 128, 4)), true),
               "16 128");
    CHECK_TEXT(blocks_of_cluster((test_cluster)CLUSTER(4, ID(A53)), true), "32 512");
    /* Two threads of one x86 core. */
    CHECK_TEXT(
        blocks_of_cluster((test_cluster)CLUSTER(4, CACHES(32, 256, 2), .threads_a_core = 2), false),
        "32 256");
}

/* Some versions of qemu-user emulate /proc/cpuinfo, but none does sysfs. */
TEST(an_emulators_host_does_not_size_the_blocks)
{
    CHECK_TEXT(blocks_of_cluster((test_cluster)CLUSTER(2, CACHES(16, 256, 1)), true), "32 512");
    const ac_topology *emulated = read_board(
        &(test_board)BOARD("qemu", IN_CPUINFO, CLUSTER(2, ID(A53), CACHES(16, 256, 1))), true);
    CHECK_EQUAL(ac_core_at(emulated, 1)->kind, AC_CORE_A53);
    CHECK_TEXT(blocks_of(NULL, emulated), "32 512");
}

TEST(no_x86_core_is_little)
{
    const ac_topology *hybrid =
        read_clusters((test_cluster)CLUSTER(2, CAPACITY(1024), KHZ(5000000)),
                      (test_cluster)CLUSTER(4, CAPACITY(500), KHZ(3000000)), false);
    CHECK_TEXT(choose(NULL, 0, hybrid, 0), "0-5");
}

TEST(a_servers_first_core_stands_for_all)
{
    const char *root = test_make_board(
        &(test_board)BOARD("server", IN_SYSFS, CLUSTER(1, ID(N1), CACHES(64, 1024, 1))));
    test_write_under(root, "sys/devices/system/cpu/cpu1/cpu_capacity", "1\n");
    const char *const lists[] = {"present", "online"};
    for (int i = 0; i < COUNT(lists); i++) {
        const char *path = test_format("sys/devices/system/cpu/%s", lists[i]);
        CHECK(remove(test_format("%s/%s", root, path)) == 0);
        test_write_under(root, path, "0-255\n");
    }
    ac_topology *server = test_allocate(sizeof *server);
    ac_topology_read(root, true, server);
    CHECK_EQUAL(ac_core_at(server, 1)->capacity, 0); /* its files were not read */
    CHECK_EQUAL(ac_core_at(server, 255)->midr, N1);
    CHECK_EQUAL(ac_core_at(server, 255)->caches[1].kibibytes, 1024);
    CHECK_EQUAL(choice_of(NULL, server).threads, 256);
}

#if !defined(__x86_64__)
TEST(a_context_gives_its_kernels_the_kinds_the_caches_and_only_true_features)
{
    test_board board = boards[0].board;
    board.clusters[0] = (test_cluster)CLUSTER(60, ID(0x410fd051), CACHES(16, 256, 1));
    board.is_android = false;
    ac_context *context;
    setenv("AC_TEST_ROOT", test_make_board(&board), 1);
    ac_status status = ac_context_create_cpu(&(ac_context_options){1, .cores = "little"}, &context);
    unsetenv("AC_TEST_ROOT");
    CHECK_OK(status);
    ac_cpu_context cpu = *(ac_cpu_context *)context;
    ac_context_destroy(context);
    CHECK_EQUAL(cpu.base.features, AC_NEON);
    CHECK_EQUAL(cpu.base.caches.l2, (256 << 10) >> cpu.base.threshold_shift);
    CHECK(cpu.processor.has_in_order_cores && cpu.processor.works_in_order);
    CHECK_EQUAL(cpu.processor.kinds[59], AC_CORE_A55);
    CHECK_EQUAL(cpu.processor.kinds[60], AC_CORE_OUT_OF_ORDER);
}
#endif

TEST(a_list_of_cores_is_checked)
{
    static const ac_topology unknown;
    CHECK_TEXT(choose("7,0-1,5,6", 0, &unknown, 0xff), "0-1,5-7");
    CHECK_TEXT(choose("2-4", 0, &unknown, 0x8f), "core 4 is not among those allowed: 0-3,7");
    const char *wrong[] = {
        "big", "1,", ",1", "1-", "-1", "3-1", "1-2-3", "1 2", "99999999999999999999"};
    for (int i = 0; i < COUNT(wrong); i++)
        CHECK_TEXT(choose(wrong[i], 0, &unknown, 0xff),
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

TEST(workers_keep_to_their_cores_and_a_caller_only_if_it_asks)
{
    cpu_set_t before, after;
    CHECK(sched_getaffinity(0, sizeof before, &before) == 0);
    const char *first = test_format("%ld", strtol(list_of(&before), NULL, 10));
    witness worker = {.caller = pthread_self()};
    CHECK_OK(ac_context_create_cpu(&(ac_context_options){.threads = 2, .cores = first},
                                   &worker.context));
    test_defer(test_destroy_context, worker.context);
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
    test_defer(test_destroy_context, context);
    CHECK_ERROR(taken, AC_ERROR_INVALID, "AC_CORES: 'big' is not");
    CHECK_EQUAL(given, AC_OK);

    cpu_set_t allowed;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    int quota = ac_read_quota("");
    CHECK_EQUAL(ac_context_threads(context),
                ac_min(CPU_COUNT(&allowed), quota ? quota : CPU_SETSIZE));
}
