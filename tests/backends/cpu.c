#include "backends/cpu/cpu.h"

#include "harness/contexts.h"
#include "harness/test.h"

#include <pthread.h>
#include <stdlib.h>

enum { ITEMS = 1000, JOBS = 200, CALLERS = 3 };

typedef struct visits {
    ac_context *context;
    int counts[ITEMS];
} visits;

static void visit(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    for (int64_t i = begin; i < end; i++)
        ((visits *)argument)->counts[i]++;
}

static void *run_jobs(void *argument)
{
    visits *own = argument;
    for (int job = 0; job < JOBS; job++)
        ac_parallel_for(&(ac_call){.context = own->context}, ITEMS, 1 << 20, visit, own);
    return NULL;
}

TEST(callers_that_share_a_pool_each_get_every_item_once)
{
    visits *all = test_allocate(CALLERS * sizeof *all);
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        all[i].context = ac_context_host(test_context());
    for (int i = 0; i < CALLERS; i++)
        CHECK(pthread_create(&callers[i], NULL, run_jobs, &all[i]) == 0);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
    for (int i = 0; i < CALLERS * ITEMS; i++)
        CHECK_EQUAL(all[i / ITEMS].counts[i % ITEMS], JOBS);
}

static ac_status create_with_variable(const char *name, const char *value, ac_isa *isa)
{
    ac_context *context = NULL;
    setenv(name, value, 1);
    ac_status status = ac_context_create_cpu(NULL, &context);
    unsetenv(name);
    *isa = context ? ac_context_isa(context) : AC_ISA_BEST;
    ac_context_destroy(context);
    return status;
}

TEST(the_best_instruction_set_is_chosen_unless_capped)
{
    ac_isa isa;
    CHECK_OK(create_with_variable("AC_ISA", "best", &isa));
    for (ac_isa better = isa + 1; better <= AC_ISA_AVX512; better++)
        CHECK(!ac_isa_available(better));
#if defined(__arm__) || defined(__aarch64__)
    CHECK_EQUAL(isa, AC_ISA_NEON);
    CHECK_ERROR(create_with_variable("AC_ISA", "avx2", &isa), AC_ERROR_UNSUPPORTED, "architecture");
#else
    CHECK_ERROR(create_with_variable("AC_ISA", "neon", &isa), AC_ERROR_UNSUPPORTED, "architecture");
#endif
    CHECK_OK(create_with_variable("AC_ISA", "Portable", &isa));
    CHECK_EQUAL(isa, AC_ISA_PORTABLE);
    CHECK_ERROR(create_with_variable("AC_ISA", "sse", &isa), AC_ERROR_INVALID, "AC_ISA: 'sse'");
    CHECK_ERROR(create_with_variable("AC_THREADS", "two", &isa), AC_ERROR_INVALID,
                "AC_THREADS: 'two'");
}
