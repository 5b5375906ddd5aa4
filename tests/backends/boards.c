#include "boards.h"

#include "harness/test.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

void test_write_under(const char *root, const char *path, const char *text)
{
    char *whole = test_format("%s/%s", root, path);
    for (char *slash = whole + strlen(root); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(whole, 0700);
        *slash = '/';
    }
    FILE *file = fopen(whole, "a");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void write_core_file(const char *root, int core, const char *name, const char *line)
{
    test_write_under(root, test_format("sys/devices/system/cpu/cpu%d/%s", core, name),
                     test_format("%s\n", line));
}

static void write_cache(const char *root, int core, int index, int kib, int sharers)
{
    static const char *const types[] = {"Data", "Instruction", "Unified"};
    const char *folder = test_format("cache/index%d", index);
    int first = core / sharers * sharers;
    write_core_file(root, core, test_format("%s/level", folder), index < 2 ? "1" : "2");
    write_core_file(root, core, test_format("%s/type", folder), types[index]);
    write_core_file(root, core, test_format("%s/size", folder), test_format("%dK", kib));
    write_core_file(root, core, test_format("%s/shared_cpu_list", folder),
                    test_format("%d-%d", first, first + sharers - 1));
}

static void write_midr_fields(const char *root, unsigned midr)
{
    test_write_under(root, "proc/cpuinfo",
                     test_format("Features\t: fp asimd\nCPU implementer\t: 0x%02x\n"
                                 "CPU architecture: 8\nCPU variant\t: 0x%x\nCPU part\t: 0x%03x\n"
                                 "CPU revision\t: %u\n\n",
                                 midr >> 24, midr >> 20 & 15, midr >> 4 & 0xfff, midr & 15));
}

static void write_core(const char *root, test_layout layout, const test_cluster *cluster, int first,
                       int core)
{
    if (layout != WITHOUT_NUMBER)
        test_write_under(root, "proc/cpuinfo",
                         test_format("processor\t: %d\nBogoMIPS\t: 26.00\n", core));
    if (cluster->midr && layout <= IN_CPUINFO)
        write_midr_fields(root, cluster->midr);
    if (cluster->midr && layout == IN_SYSFS)
        write_core_file(root, core, "regs/identification/midr_el1",
                        test_format("0x%016x", (unsigned)cluster->midr));
    if (cluster->capacity)
        write_core_file(root, core, "cpu_capacity", test_format("%d", cluster->capacity));
    if (cluster->kilohertz) {
        write_core_file(root, core, "cpufreq/cpuinfo_max_freq",
                        test_format("%d", cluster->kilohertz));
        const char *related = "";
        for (int i = first; i < first + cluster->count; i++)
            related = test_format("%s%s%d", related, *related ? " " : "", i);
        write_core_file(root, core, "cpufreq/related_cpus", related);
    }
    if (cluster->l1_kib) {
        int threads = cluster->threads_a_core ? cluster->threads_a_core : 1;
        write_cache(root, core, 0, cluster->l1_kib, threads);
        write_cache(root, core, 1, 4, threads);
        write_cache(root, core, 2, cluster->l2_kib, cluster->l2_sharers);
    }
}

const char *test_make_board(const test_board *board)
{
    const char *root = test_temporary_path(board->name), *online = "";
    test_write_under(root, "proc/cpuinfo", "Processor\t: AArch64 Processor rev 2 (aarch64)\n");
    int first = 0;
    for (int c = 0; c < COUNT(board->clusters); first += board->clusters[c++].count) {
        const test_cluster *cluster = &board->clusters[c];
        int end = first + cluster->count - cluster->offline;
        for (int core = first; core < end; core++)
            write_core(root, board->layout, cluster, first, core);
        if (end > first)
            online = test_format("%s%s%d-%d", online, *online ? "," : "", first, end - 1);
    }
    if (board->layout >= ONCE_AT_END)
        write_midr_fields(root, board->clusters[board->reading_cluster].midr);
    test_write_under(root, "proc/cpuinfo", "Hardware\t: A board\n");
    test_write_under(root, "sys/devices/system/cpu/present", test_format("0-%d\n", first - 1));
    test_write_under(root, "sys/devices/system/cpu/online", test_format("%s\n", online));
    if (board->is_android)
        test_write_under(root, "system/bin/sh", "");
    return root;
}
