/* Each allocation of a graph's life fails in turn. */
#include "harness/allocator.h"
#include "harness/contexts.h"
#include "harness/test.h"
#include "robustness/life.h"

#include <string.h>

static life counted_life(const workload *work, allocations *counts)
{
    life result = {work, .options = counting_options(counts)};
    result.options.threads = work == workloads ? 2 : 1;
    return result;
}

static void fail_once(const workload *work, int failing, bool goes_on, uint64_t expected)
{
    allocations counts = {.failing = failing};
    life trial = counted_life(work, &counts);
    ac_fail(AC_OK, "nothing");
    ac_status status = life_continue(&trial);
    test_note("workload %d, allocation %d, in %s: %s", (int)(work - workloads), failing,
              life_step_name(&trial), ac_error_message());
    CHECK_ERROR(status, AC_ERROR_OUT_OF_MEMORY, " bytes");
    if (goes_on) {
        CHECK_OK(life_continue(&trial));
        CHECK(trial.results == expected);
    }
    life_end(&trial);
    CHECK_EQUAL(counts.live, 0);
}

TEST(any_allocation_may_fail_and_the_call_be_made_again)
{
    if (ac_context_target(test_context()) != AC_TARGET_CPU)
        test_leave_out();
    bool is_full = getenv("AC_TEST_FULL");
    for (int i = 0; i < workload_count; i++) {
        allocations counts = {0};
        life whole = counted_life(&workloads[i], &counts);
        test_note("workload %d", i);
        CHECK_OK(life_continue(&whole));
        life_end(&whole);
        int stride = test_is_small() ? (is_full ? 11 : 199) : is_full ? 1 : 17;
        for (int failing = 1; failing <= counts.made; failing += failing < 8 ? 1 : stride) {
            fail_once(&workloads[i], failing, false, whole.results);
            fail_once(&workloads[i], failing, true, whole.results);
        }
    }
}

TEST(the_tall_workload_has_a_chain)
{
    char plan[4096];
    life tall = {&workloads[workload_count - 1], .options.threads = 1};
    CHECK_OK(life_continue(&tall));
    ac_print_graph(ac_to_buffer(plan, sizeof plan), tall.graph);
    life_end(&tall);
    CHECK(strstr(plan, "convolution_chain"));
}
