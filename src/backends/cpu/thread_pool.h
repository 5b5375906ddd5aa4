#pragma once

#include <arm_compute/runtime/context.h>

#include <sched.h>

typedef struct ac_thread_pool ac_thread_pool;

/* `threads` counts the caller, who takes part in every job. The workers keep to `cores`, unless
 * that is NULL. It and the allocator must outlive the pool. */
ac_status ac_thread_pool_create(const ac_allocator *allocator, int threads, const cpu_set_t *cores,
                                ac_thread_pool **pool);
void ac_thread_pool_destroy(ac_thread_pool *pool);

/* Calls `work` on the caller, as thread 0, and on each worker that comes before that call ends.
 * If the pool is busy, the caller works alone. */
void ac_thread_pool_run(ac_thread_pool *pool, void (*work)(void *job, int thread), void *job);
