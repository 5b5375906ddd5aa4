#include "backends/cpu/cores.h"

#include "base/common.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* How speed is told, best first, and the percentage of the fastest below which a core is little.
 * Clock rates understate the gap, as a little core also does less in a cycle. */
static const struct measure {
    const char *file;
    int little_percent;
} measures[] = {{"cpu_capacity", 70}, {"cpufreq/cpuinfo_max_freq", 85}};

/* Cores up to this percentage of the slowest are of its kind; a middle cluster is beyond it. */
enum { SLOWEST_KIND_PERCENT = 110 };

static bool take_core(const char **text, long *core)
{
    if (**text < '0' || **text > '9')
        return false;
    char *end;
    *core = strtol(*text, &end, 10);
    *text = end;
    return *core < CPU_SETSIZE;
}

static bool parse_list(const char *text, cpu_set_t *cores)
{
    CPU_ZERO(cores);
    for (long first, last; take_core(&text, &first); text++) {
        last = first;
        if (*text == '-' && (text++, !take_core(&text, &last) || last < first))
            return false;
        for (int core = (int)first; core <= last; core++)
            CPU_SET(core, cores);
        if (*text != ',')
            return *text == '\0';
    }
    return false;
}

void ac_cores_list(const cpu_set_t *cores, char list[AC_CORE_LIST_BYTES])
{
    ac_text text = ac_text_in(list, AC_CORE_LIST_BYTES);
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, cores))
            continue;
        int first = core;
        while (core + 1 < CPU_SETSIZE && CPU_ISSET(core + 1, cores))
            core++;
        ac_text_append(&text, "%s%d", text.length ? "," : "", first);
        if (core > first)
            ac_text_append(&text, "-%d", core);
    }
}

/* Empty if the file cannot be read. Streams would add tens of KB to a static program. */
static void read_line(const char *path, char *line, size_t capacity)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, line, capacity - 1);
    line[ac_max(length, 0)] = '\0';
    line[strcspn(line, "\n")] = '\0';
    if (file >= 0)
        close(file);
}

/* False if this measure finds the cores alike. One that does not say, being offline, is left out.
 */
static bool find_little_by(const struct measure *measure, const char *sysfs,
                           const cpu_set_t *present, cpu_set_t *little)
{
    int32_t speeds[CPU_SETSIZE] = {0};
    int64_t slowest = INT32_MAX, fastest = 0;
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, present))
            continue;
        char path[512], line[32];
        snprintf(path, sizeof path, "%s/cpu%d/%s", sysfs, core, measure->file);
        read_line(path, line, sizeof line);
        speeds[core] = (int32_t)ac_clamp(strtol(line, NULL, 10), 0, INT32_MAX);
        slowest = speeds[core] ? ac_min(slowest, speeds[core]) : slowest;
        fastest = ac_max(fastest, speeds[core]);
    }
    int64_t limit = ac_min(slowest * SLOWEST_KIND_PERCENT, fastest * measure->little_percent) / 100;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (speeds[core] && speeds[core] <= limit)
            CPU_SET(core, little);
    return slowest < fastest;
}

/* Among all of the processor's, so that what a core is does not depend on which are allowed. */
static void find_little(const char *sysfs, cpu_set_t *little)
{
    char path[512], line[256];
    snprintf(path, sizeof path, "%s/present", sysfs);
    read_line(path, line, sizeof line);
    cpu_set_t present;
    if (!parse_list(line, &present))
        return;
    for (int i = 0; i < AC_COUNT(measures); i++)
        if (find_little_by(&measures[i], sysfs, &present, little))
            return;
}

static ac_status choose_listed(const char *list, const cpu_set_t *allowed, cpu_set_t *chosen)
{
    if (!parse_list(list, chosen))
        return AC_INVALID("'%.200s' is not fast, little, all or a list such as 0,4-7", list);
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, chosen) && !CPU_ISSET(core, allowed)) {
            char allowed_list[AC_CORE_LIST_BYTES];
            ac_cores_list(allowed, allowed_list);
            return AC_INVALID("core %d is not among those allowed: %s", core, allowed_list);
        }
    }
    return AC_OK;
}

ac_status ac_cores_choose(const char *wanted, int threads, const char *sysfs,
                          const cpu_set_t *allowed, cpu_set_t *chosen)
{
    *chosen = *allowed;
    if (wanted && strcasecmp(wanted, "all") == 0)
        return AC_OK;
    bool wants_little = wanted && strcasecmp(wanted, "little") == 0;
    if (wanted && !wants_little && strcasecmp(wanted, "fast") != 0)
        return choose_listed(wanted, allowed, chosen);

    cpu_set_t little;
    CPU_ZERO(&little);
    if (sysfs)
        find_little(sysfs, &little);
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (!CPU_ISSET(core, &little) == wants_little)
            CPU_CLR(core, chosen);
    /* An app in the background may be allowed little cores only, and many boards have none. */
    if (CPU_COUNT(chosen) == 0 || (!wanted && CPU_COUNT(chosen) < threads))
        *chosen = *allowed;
    return AC_OK;
}
