/* Which cores a context's threads run on. Every program links this, so it is compiled for size. */
#pragma once

#include <arm_compute/core/status.h>

#include <sched.h>

/* Holds the list of any set. */
enum { AC_CORE_LIST_BYTES = 3 * CPU_SETSIZE };

/* Narrows `allowed` as the `cores` option says; NULL is the default, which gives way to `threads`.
 * `sysfs` is the folder of cpu0 and the others, or NULL where all cores count as alike. */
__attribute__((cold)) ac_status ac_cores_choose(const char *wanted, int threads, const char *sysfs,
                                                const cpu_set_t *allowed, cpu_set_t *chosen);

/* As the kernel writes one: "0,4-7". */
__attribute__((cold)) void ac_cores_list(const cpu_set_t *cores, char list[AC_CORE_LIST_BYTES]);
