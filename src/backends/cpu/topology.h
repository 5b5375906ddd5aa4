/* The whole description of the processor, which a context reads once. Kernels need only the part in
 * processor.h. The tool sees this header through ops/registry.h. A figure that is unknown is 0. */
#pragma once

#include "runtime/features.h"

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

enum { AC_MOST_DESCRIBED_CORES = 64, AC_CACHE_LEVELS = 3 };

typedef struct ac_core {
    uint32_t midr; /* Arm's ID register: the maker, the model and its revision */
    int kind;      /* an ac_core_kind */
    int capacity, kilohertz, is_little;
    struct ac_cache {
        int kibibytes, sharers; /* each thread of a core counts as a sharer */
    } caches[AC_CACHE_LEVELS];  /* of data */
} ac_core;

typedef struct ac_topology {
    unsigned features, false_features; /* those that are claimed, and those that some cores lack */
    cpu_set_t present, online;
    bool wakes_cores; /* Android takes idle cores offline, and brings them back under load */
    int quota;        /* the cores' worth of time that cgroups allow, rounded up */

    /* A machine with more cores than this holds is a server. Its first core stands for them all,
     * which saves opening thousands of files. */
    int described;
    ac_core cores[AC_MOST_DESCRIBED_CORES];
} ac_topology;

/* `root` is the folder that holds proc/ and sys/: empty, but in tests. */
void ac_topology_read(const char *root, bool is_arm, ac_topology *topology);
unsigned ac_read_features(void);
int ac_read_quota(const char *root);

static inline const ac_core *ac_core_at(const ac_topology *topology, int core)
{
    return &topology->cores[core < topology->described ? core : 0];
}

/* Sets of cores, as the kernel writes them: "0,4-7". */
enum { AC_CORE_LIST_BYTES = 3 * CPU_SETSIZE };
bool ac_cores_parse(const char *list, cpu_set_t *cores);
void ac_cores_list(const cpu_set_t *cores, char list[AC_CORE_LIST_BYTES]);

struct ac_context;
const ac_topology *ac_context_topology(const struct ac_context *context);
