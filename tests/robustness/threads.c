/* Several threads, and several processes. scripts/test --full runs these under ThreadSanitizer. */
#include "harness/contexts.h"
#include "harness/test.h"
#include "robustness/life.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, LONGER_THAN_WORKERS_SPIN_US = 3000 };

typedef struct job {
    life own;
    char error[256];
} job;

static void *live(void *argument)
{
    job *self = argument;
    if (life_continue(&self->own) != AC_OK)
        snprintf(self->error, sizeof self->error, "%s", ac_error_message());
    life_end(&self->own);
    return NULL;
}

/* The clone is planned, packed, run and destroyed while its siblings are. */
static void *use_clone(void *argument)
{
    job *self = argument;
    ac_graph *clone = self->own.clone;
    ac_status status = AC_OK;
    for (int round = 0; round < 2 && status == AC_OK; round++) {
        status = life_feed(self->own.work, clone);
        status = status ? status : ac_graph_run(clone);
        status = status ? status : life_hash_outputs(clone, &self->own.results);
        usleep(LONGER_THAN_WORKERS_SPIN_US);
    }
    if (status != AC_OK)
        snprintf(self->error, sizeof self->error, "%s", ac_error_message());
    ac_graph_destroy(clone);
    return NULL;
}

/* The last job runs alone, and gives the answer. */
static void check_side_by_side(job jobs[THREADS + 1], void *(*work)(void *))
{
    pthread_t threads[THREADS];
    test_note("workload %d", (int)(jobs->own.work - workloads));
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, work, &jobs[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    work(&jobs[THREADS]);
    for (int i = 0; i <= THREADS; i++) {
        CHECK_TEXT(jobs[i].error, "");
        CHECK(jobs[i].own.results == jobs[THREADS].own.results);
    }
}

static ac_context *shared_context(void)
{
    if (strstr(ac_context_device_name(test_context()), "Oclgrind"))
        test_skip("Oclgrind is not thread-safe");
    return test_context();
}

/* Under OpenCL the others would take long to compile, and show nothing more. */
static int workloads_to_try(void)
{
    return ac_context_target(test_context()) == AC_TARGET_CPU ? workload_count - 1 : 1;
}

TEST(graphs_share_a_context)
{
    for (int w = 0; w < workloads_to_try(); w++) {
        job jobs[THREADS + 1];
        for (int i = 0; i < COUNT(jobs); i++)
            jobs[i] =
                (job){.own = {&workloads[w], .borrows_context = true, .context = shared_context()}};
        check_side_by_side(jobs, live);
    }
}

TEST(clones_share_weights_however_far_their_graph_has_come)
{
    static const char *const moments[] = {"plan", "clone_graph"};
    for (int trial = 0; trial < workloads_to_try() * COUNT(moments); trial++) {
        life parent = {&workloads[trial / COUNT(moments)], .borrows_context = true,
                       .context = shared_context()};
        while (strcmp(life_step_name(&parent), moments[trial % COUNT(moments)]) != 0)
            CHECK_OK(life_step(&parent));
        job jobs[THREADS + 1];
        for (int i = 0; i < COUNT(jobs); i++) {
            jobs[i] = (job){.own.work = parent.work};
            CHECK_OK(ac_graph_clone(parent.graph, &jobs[i].own.clone));
        }
        life_end(&parent);
        check_side_by_side(jobs, use_clone);
    }
}

TEST(contexts_live_side_by_side)
{
    for (int w = 0; w < workloads_to_try(); w++) {
        job jobs[THREADS + 1];
        for (int i = 0; i < COUNT(jobs); i++)
            jobs[i] = (job){.own = {&workloads[w], .options.threads = 2}};
        check_side_by_side(jobs, live);
    }
}

TEST(a_forked_child_makes_its_own_context)
{
    if (test_is_small())
        test_leave_out(); /* neither qemu nor ThreadSanitizer starts threads after a fork */
    life parent = {&workloads[workload_count - 1], .options.threads = 3}, own = parent;
    CHECK_OK(life_continue(&parent));
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        bool agrees = life_continue(&own) == AC_OK && own.results == parent.results;
        life_end(&own);
        _exit(!agrees);
    }
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_OK(ac_graph_run(parent.graph));
    life_end(&parent);
    CHECK_EQUAL(status, 0);
}
