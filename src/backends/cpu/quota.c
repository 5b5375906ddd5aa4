/* How much processor time the control groups of this process allow it, as in a container. */
#include "backends/cpu/system_files.h"
#include "backends/cpu/topology.h"
#include "base/common.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct search {
    const char *root;
    char groups[2][AC_SYSTEM_TEXT_BYTES]; /* this process's, in cgroup v1 and v2 */
    int64_t cores;
} search;

/* A line is "4:cpu,cpuacct:/group" in v1, and "0::/group" in v2. */
static void take_group(void *user, char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    for (const char *name; line && (name = strsep(&controllers, ","));)
        if (!*name || strcmp(name, "cpu") == 0)
            snprintf(((search *)user)->groups[!*name], AC_SYSTEM_TEXT_BYTES, "%s", line);
}

/* Without a limit, the quota is -1 in v1 and "max" in v2. */
static int64_t cores_of(const char *folder, bool is_v2)
{
    char line[AC_SYSTEM_TEXT_BYTES], *rest;
    int64_t quota =
        strtoll(ac_read_line(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", line), &rest, 10);
    int64_t period = is_v2 ? strtoll(rest, NULL, 10) : ac_read_number(folder, "cpu.cfs_period_us");
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT_MAX;
}

/* A line is "37 36 0:33 /top /mount/point rw - cgroup cgroup rw,cpu", where /top is the group that
 * the mount point shows. Each group from ours up to that one may have a quota. */
static void take_mount(void *user, char *line)
{
    search *self = user;
    const char *type = strstr(line, " - cgroup"), *top = NULL;
    bool is_v2 = type && type[strlen(" - cgroup")] == '2';
    if (!type || !(is_v2 || strstr(type, "cpu")))
        return;
    for (int field = 0; field < 4; field++)
        top = strsep(&line, " ");
    const char *point = strsep(&line, " "), *group = self->groups[is_v2];
    size_t hidden = point && strcmp(top, "/") != 0 ? strlen(top) : 0;
    if (!point || strncmp(group, top, hidden) != 0 || !strchr("/", group[hidden]))
        return;
    char folder[3 * AC_SYSTEM_TEXT_BYTES] = "";
    snprintf(folder, sizeof folder, "%s%s%s/", self->root, point, group + hidden);
    size_t least = strlen(self->root) + strlen(point);
    for (char *end; (end = strrchr(folder, '/')) && (size_t)(end - folder) >= least;) {
        *end = '\0';
        self->cores = ac_min(self->cores, cores_of(folder, is_v2));
    }
}

int ac_read_quota(const char *root)
{
    search self = {.root = root, .cores = INT_MAX};
    ac_read_lines(root, "proc/self/cgroup", take_group, &self);
    ac_read_lines(root, "proc/self/mountinfo", take_mount, &self);
    return self.cores == INT_MAX ? 0 : (int)self.cores;
}
