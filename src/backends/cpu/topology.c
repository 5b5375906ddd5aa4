#include "backends/cpu/topology.h"

#include "backends/cpu/processor.h"
#include "backends/cpu/system_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The model in a MIDR, as 0xMMPPP: the maker and the part. */
static uint32_t model_of(uint32_t midr)
{
    return midr >> 24 << 12 | (midr >> 4 & 0xfff);
}

/* The cores that issue in order. Those up to Armv8.0 load 64 bits a cycle, as the A53 does. The
 * A510 and its successors load more, but still stall on a late value, as the A55 does. */
static ac_core_kind kind_of(uint32_t midr)
{
    /* Cortex-A5, A7, A8, A32, A34, A53 and A35, Kryo 2xx Silver, and Brahma-B53. */
    static const uint32_t as_a53[] = {0x41c05, 0x41c07, 0x41c08, 0x41d01, 0x41d02,
                                      0x41d03, 0x41d04, 0x51801, 0x42100};
    /* Cortex-A55, A510, A520, A520AE and A320, and Kryo 3xx and 4xx Silver. */
    static const uint32_t as_a55[] = {0x41d05, 0x41d46, 0x41d80, 0x41d88,
                                      0x41d8f, 0x51803, 0x51805};
    for (int i = 0; i < AC_COUNT(as_a53); i++)
        if (model_of(midr) == as_a53[i])
            return AC_CORE_A53;
    for (int i = 0; i < AC_COUNT(as_a55); i++)
        if (model_of(midr) == as_a55[i])
            return AC_CORE_A55;
    return AC_CORE_OUT_OF_ORDER;
}

static void read_caches(const char *core_folder, ac_core *core)
{
    char folder[2 * AC_SYSTEM_TEXT_BYTES], line[AC_SYSTEM_TEXT_BYTES];
    for (int index = 0; index <= AC_CACHE_LEVELS; index++) { /* level 1 has two */
        snprintf(folder, sizeof folder, "%s/cache/index%d", core_folder, index);
        int64_t level = ac_read_number(folder, "level");
        if (level < 1 || level > AC_CACHE_LEVELS || *ac_read_line(folder, "type", line) == 'I')
            continue;
        cpu_set_t sharers;
        ac_cores_parse(ac_read_line(folder, "shared_cpu_list", line), &sharers);
        core->caches[level - 1] =
            (struct ac_cache){(int)ac_read_number(folder, "size"), CPU_COUNT(&sharers)};
    }
}

static void read_core(const char *folder, bool is_arm, const ac_core *previous, ac_core *core)
{
    core->midr = is_arm ? (uint32_t)ac_read_number(folder, "regs/identification/midr_el1") : 0;
    core->capacity = (int)ac_read_number(folder, "cpu_capacity");
    core->kilohertz = (int)ac_read_number(folder, "cpufreq/cpuinfo_max_freq");
    if (previous && memcmp(previous, core, offsetof(ac_core, caches)) == 0)
        *core = *previous;          /* which saves a dozen files */
    else if (core->midr || !is_arm) /* under qemu-user sysfs is the host's, and has no MIDR */
        read_caches(folder, core);
}

typedef struct cpuinfo {
    ac_topology *topology;
    uint32_t midr, shared_midr;
    unsigned long core, cores_named;
} cpuinfo;

/* The fields of a MIDR follow each "processor" line. Old kernels list the processors first, or
 * none, and then give one MIDR: that of whichever core is reading the file. */
static void take_cpuinfo(void *user, char *line)
{
    cpuinfo *self = user;
    const char *key = strsep(&line, ":");
    uint32_t value = line ? (uint32_t)strtoll(line, NULL, 0) : 0;
    if (strncmp(key, "processor", 9) == 0)
        self->core = value, self->cores_named++;
    else if (strncmp(key, "CPU implementer", 15) == 0)
        self->midr = value << 24 | 0xf << 16;
    else if (strncmp(key, "CPU variant", 11) == 0)
        self->midr |= value << 20;
    else if (strncmp(key, "CPU part", 8) == 0)
        self->midr |= value << 4;
    else if (strncmp(key, "CPU revision", 12) == 0) {
        if (self->cores_named != 1)
            self->shared_midr = self->midr | value;
        else if (self->core < AC_MOST_DESCRIBED_CORES)
            self->topology->cores[self->core].midr = self->midr | value;
        self->cores_named = 0;
    }
}

static int64_t capacity_of(const ac_core *core)
{
    return core->capacity;
}

/* A core that issues out of order does about twice as much in a cycle. */
static int64_t rate_per_cycle(const ac_core *core)
{
    return !core->midr ? 0 : kind_of(core->midr) == AC_CORE_OUT_OF_ORDER ? 2 : 1;
}

static int64_t rate_by_clock(const ac_core *core)
{
    return core->kilohertz * ac_max(rate_per_cycle(core), 1);
}

typedef struct range {
    int64_t slowest, fastest;
} range;

/* Of the cores whose speed is known. */
static range range_of(const ac_topology *topology, int64_t (*speed_of)(const ac_core *))
{
    range found = {0};
    for (int i = 0; i < topology->described; i++) {
        int64_t speed = speed_of(&topology->cores[i]);
        if (speed > 0)
            found = (range){found.slowest ? ac_min(found.slowest, speed) : speed,
                            ac_max(found.fastest, speed)};
    }
    return found;
}

static void identify_by_cpuinfo(const char *root, ac_topology *topology)
{
    cpuinfo found = {.topology = topology};
    ac_read_lines(root, "proc/cpuinfo", take_cpuinfo, &found);
    /* If cores differ, a lone MIDR is that of the slowest or of the fastest, by its kind. */
    range clocks = range_of(topology, rate_by_clock);
    int64_t clock = kind_of(found.shared_midr) ? clocks.slowest : clocks.fastest;
    for (int i = 0; i < topology->described; i++)
        if (!topology->cores[i].midr && topology->cores[i].kilohertz == clock)
            topology->cores[i].midr = found.shared_midr;
}

/* A core is little if it is within 110% of the slowest, which leaves out a middle cluster, and well
 * below the fastest. The first measure that tells the cores apart decides. */
static void mark_little(ac_topology *topology)
{
    static const struct {
        int64_t (*speed_of)(const ac_core *);
        int percent_of_fastest;
    } measures[] = {{capacity_of, 70}, {rate_by_clock, 85}, {rate_per_cycle, 85}};
    range all = {0};
    for (int m = 0; m < AC_COUNT(measures) && all.slowest == all.fastest; m++) {
        all = range_of(topology, measures[m].speed_of);
        int64_t limit = ac_min(all.slowest * 110, all.fastest * measures[m].percent_of_fastest);
        for (ac_core *core = topology->cores; core < topology->cores + topology->described; core++)
            core->is_little =
                measures[m].speed_of(core) > 0 && measures[m].speed_of(core) * 100 <= limit;
    }
}

/* An offline core says nothing of itself, but is like an online one that shares its clock. */
static void describe_offline(const char *sysfs, ac_topology *topology, int online)
{
    char name[64], line[AC_SYSTEM_TEXT_BYTES], *end;
    snprintf(name, sizeof name, "cpu%d/cpufreq/related_cpus", online);
    for (char *next = ac_read_line(sysfs, name, line);; next = end) {
        long core = strtol(next, &end, 10);
        if (end == next || core < 0 || core >= topology->described)
            return;
        if (!CPU_ISSET((size_t)core, &topology->online))
            topology->cores[core] = topology->cores[online];
    }
}

/* The Exynos 9810 claims the extensions of its Cortex-A55 r0p1, which its M3 cores lack. Those may
 * all be offline, and so unknown. */
static unsigned false_features_of(const ac_topology *topology)
{
    for (int i = 0; i < topology->described; i++) {
        uint32_t midr = topology->cores[i].midr;
        if (model_of(midr) == 0x53002 || (!midr && topology->cores[0].midr == 0x410fd051))
            return AC_EXTENSIONS;
    }
    return 0;
}

void ac_topology_read(const char *root, bool is_arm, ac_topology *topology)
{
    *topology = (ac_topology){.features = ac_read_features(), .quota = ac_read_quota(root)};
    char sysfs[AC_SYSTEM_TEXT_BYTES / 2], text[AC_SYSTEM_TEXT_BYTES];
    snprintf(text, sizeof text, "%s/system/bin", root);
    topology->wakes_cores = access(text, F_OK) == 0;
    snprintf(sysfs, sizeof sysfs, "%s/sys/devices/system/cpu", root);
    if (!ac_cores_parse(ac_read_line(sysfs, "present", text), &topology->present))
        sched_getaffinity(0, sizeof topology->present, &topology->present);
    if (!ac_cores_parse(ac_read_line(sysfs, "online", text), &topology->online))
        topology->online = topology->present;
    for (int i = 0; i < CPU_SETSIZE; i++)
        if (CPU_ISSET(i, &topology->present))
            topology->described = i < AC_MOST_DESCRIBED_CORES ? i + 1 : 1;

    for (int i = 0; i < topology->described; i++) {
        snprintf(text, sizeof text, "%s/cpu%d", sysfs, i);
        read_core(text, is_arm, i ? &topology->cores[i - 1] : NULL, &topology->cores[i]);
    }
    /* x86's efficiency cores are worth using, and clock rates differ between cores of one kind. */
    if (!is_arm)
        return;
    if (!topology->cores[0].midr)
        identify_by_cpuinfo(root, topology);
    for (int i = 0; i < topology->described; i++)
        if (CPU_ISSET(i, &topology->online) && !CPU_EQUAL(&topology->online, &topology->present))
            describe_offline(sysfs, topology, i);
    for (int i = 0; i < topology->described; i++)
        topology->cores[i].kind = kind_of(topology->cores[i].midr);
    mark_little(topology);
    topology->false_features = false_features_of(topology);
}
