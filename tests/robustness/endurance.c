/* Long use leaves nothing behind. These use the default allocator, which maps pages for weights. */
#include "harness/contexts.h"
#include "harness/test.h"
#include "robustness/life.h"

#include <arm_compute/utils/random.h>

#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

/* Less than one block a cycle: the C library's caches of free blocks count as in use. */
enum { HEAP_SLACK = 24 << 10 };

typedef struct usage {
    int64_t heap_bytes, mapped_bytes; /* the second is all that lies outside the heap */
    int descriptors;
} usage;

static usage usage_now(void)
{
    usage now = {0};
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    while (readdir(folder))
        now.descriptors++;
    closedir(folder);

    char sizes[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(sizes, sizeof sizes, file));
    fclose(file);
    struct mallinfo2 heap = mallinfo2();
    now.heap_bytes = (int64_t)heap.uordblks;
    now.mapped_bytes = strtoll(sizes, NULL, 10) * getpagesize() - (int64_t)heap.arena;
    return now;
}

static void check_flat(usage before)
{
    usage after = usage_now();
    test_note("the heap grew by %d bytes, and the rest by %d",
              (int)(after.heap_bytes - before.heap_bytes),
              (int)(after.mapped_bytes - before.mapped_bytes));
    CHECK_EQUAL(after.descriptors, before.descriptors);
    CHECK(after.heap_bytes - before.heap_bytes <= HEAP_SLACK);
    CHECK(after.mapped_bytes <= before.mapped_bytes);
}

/* Sanitizers, emulators and drivers have growing memory of their own. */
static void require_a_plain_process(void)
{
    if (test_is_small() || ac_context_target(test_context()) != AC_TARGET_CPU)
        test_leave_out();
}

/* The model has a shape that depends on values, so that a new input may plan a stage again. */
TEST(ten_thousand_runs_leave_memory_flat)
{
    enum { WARMING = 500, RUNS = 10000 };
    require_a_plain_process();
    life model = {&workloads[3], .options.threads = 2};
    CHECK_OK(life_continue(&model));
    usage before = usage_now();
    for (int run = -WARMING; run < RUNS; run++) {
        before = run == 0 ? usage_now() : before;
        if (run % 10 == 0)
            CHECK_OK(ac_tensor_fill_random(ac_graph_input(model.graph, 0), run & 255, -2, 2));
        CHECK_OK(ac_graph_run(model.graph));
    }
    check_flat(before);
    life_end(&model);
}

TEST(a_thousand_lives_leave_memory_flat)
{
    enum { WARMING = 100, CYCLES = 1000 };
    require_a_plain_process();
    usage before = usage_now();
    for (int cycle = -WARMING; cycle < CYCLES; cycle++) {
        before = cycle == 0 ? usage_now() : before;
        life each = {&workloads[(cycle + WARMING) % (workload_count - 1)], .options.threads = 2};
        CHECK_OK(life_continue(&each));
        life_end(&each);
    }
    check_flat(before);
}
