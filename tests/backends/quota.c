/* CPU quotas. The trees are made up, in the formats of the kernel's cgroup documentation. */
#include "boards.h"
#include "harness/test.h"

#include <stdlib.h>
#include <string.h>

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS(top)                                                                             \
    "31 24 0:27 " top " /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"                      \
    "32 24 0:28 " top " /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"            \
    "33 24 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
#define V1_GROUPS(group) "5:cpuset:/other\n4:cpu,cpuacct:" group "\n3:cpuacct:/other\n0::/other\n"

static const struct container {
    const char *name, *groups, *mounts;
    struct {
        const char *folder, *quota; /* v1's period is always 100000 here */
    } limits[3];
    int cores;
} containers[] = {
    {"no cgroups", "", "", {{0}}, 0},
    {"v2 without a limit", "0::/a\n", V2_MOUNT, {{"a", "max 100000"}}, 0},
    {"v2 in its own namespace", "0::/\n", V2_MOUNT, {{"", "200000 100000"}}, 2},
    {"v2 rounded up", "0::/\n", V2_MOUNT, {{"", "125000 50000"}}, 3},
    {"v2 below one core", "0::/\n", V2_MOUNT, {{"", "1000 100000"}}, 1},
    {"v2 limited by a parent",
     "0::/a/b/c\n",
     V2_MOUNT,
     {{"a", "300000 100000"}, {"a/b", "max 100000"}, {"a/b/c", "800000 100000"}},
     3},
    {"v2 limited by its own",
     "0::/a/b\n",
     V2_MOUNT,
     {{"a", "600000 100000"}, {"a/b", "400000 100000"}, {"a/sibling", "100000 100000"}},
     4},
    {"v2 with a colon", "0::/a:b\n", V2_MOUNT, {{"a:b", "200000 100000"}}, 2},
    {"v2 with nonsense", "0::/a\n", V2_MOUNT, {{"", "200000 0"}, {"a", "x"}}, 0},
    {"v2 huge", "0::/\n", V2_MOUNT, {{"", "9223372036854775807 1"}}, 0},
    {"v1 without a limit", V1_GROUPS("/a"), V1_MOUNTS("/"), {{"a", "-1"}, {"other", "100000"}}, 0},
    {"v1 limited by a parent",
     V1_GROUPS("/a/b"),
     V1_MOUNTS("/"),
     {{"", "-1"}, {"a", "150000"}, {"a/b", "-1"}},
     2},
    {"v1 in Docker", V1_GROUPS("/docker/1f"), V1_MOUNTS("/docker/1f"), {{"", "300000"}}, 3},
    {"v1 nested in Docker",
     V1_GROUPS("/docker/1f/job"),
     V1_MOUNTS("/docker/1f"),
     {{"", "600000"}, {"job", "500000"}},
     5},
    {"v1 with another's mount",
     V1_GROUPS("/docker/1f2"),
     V1_MOUNTS("/docker/1f"),
     {{"", "100000"}},
     0},
};

TEST(the_quota_is_the_least_of_a_group_and_its_parents)
{
    for (const struct container *each = containers; each < containers + COUNT(containers); each++) {
        test_note("%s", each->name);
        const char *root = test_temporary_path(each->name);
        test_write_under(root, "proc/self/cgroup", each->groups);
        test_write_under(root, "proc/self/mountinfo", each->mounts);
        for (int i = 0; i < COUNT(each->limits) && each->limits[i].folder; i++) {
            bool is_v1 = strncmp(each->name, "v1", 2) == 0;
            const char *folder = test_format("sys/fs/cgroup/%s%s", is_v1 ? "cpu,cpuacct/" : "",
                                             each->limits[i].folder);
            test_write_under(root,
                             test_format("%s/%s", folder, is_v1 ? "cpu.cfs_quota_us" : "cpu.max"),
                             test_format("%s\n", each->limits[i].quota));
            if (is_v1)
                test_write_under(root, test_format("%s/cpu.cfs_period_us", folder), "100000\n");
        }
        CHECK_EQUAL(ac_read_quota(root), each->cores);
    }
}

/* An overlay's line lists all of an image's layers. */
TEST(a_mount_is_found_after_long_lines)
{
    const int lengths[] = {100, 4050, 4094, 4095, 4096, 8190, 20000};
    for (int i = 0; i < COUNT(lengths); i++) {
        test_note("%d bytes", lengths[i]);
        const char *root = test_temporary_path(test_format("%d", i));
        char *line = memset(test_allocate((size_t)lengths[i] + 1), 'x', (size_t)lengths[i]);
        test_write_under(root, "proc/self/mountinfo", line);
        test_write_under(root, "proc/self/mountinfo", "\n - cgroup2\n" V2_MOUNT);
        test_write_under(root, "proc/self/cgroup", "\n7\n0::/\n");
        test_write_under(root, "sys/fs/cgroup/cpu.max", "200000 100000\n");
        CHECK_EQUAL(ac_read_quota(root), 2);
    }
}

static int threads_under(const char *root, int threads)
{
    ac_context *context;
    setenv("AC_TEST_ROOT", root, 1);
    ac_status status = ac_context_create_cpu(&(ac_context_options){.threads = threads}, &context);
    unsetenv("AC_TEST_ROOT");
    CHECK_OK(status);
    threads = ac_context_threads(context);
    ac_context_destroy(context);
    return threads;
}

TEST(a_quota_caps_only_the_default_number_of_threads)
{
    cpu_set_t allowed;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    const char *root = test_temporary_path("root");
    CHECK_EQUAL(threads_under(root, 0), CPU_COUNT(&allowed));
    test_write_under(root, "proc/self/cgroup", "0::/\n");
    test_write_under(root, "proc/self/mountinfo", V2_MOUNT);
    test_write_under(root, "sys/fs/cgroup/cpu.max", "50000 100000\n");
    CHECK_EQUAL(threads_under(root, 0), 1);
    CHECK_EQUAL(threads_under(root, 3), 3);
}
