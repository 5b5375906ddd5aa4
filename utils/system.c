#include <arm_compute/utils/system.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t ac_available_memory(void)
{
    static const char key[] = "MemAvailable:";
    FILE *meminfo = fopen("/proc/meminfo", "re");
    if (!meminfo)
        return 0;
    uint64_t kibibytes = 0;
    for (char line[128]; kibibytes == 0 && fgets(line, sizeof line, meminfo);)
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoull(line + strlen(key), NULL, 10);
    fclose(meminfo);
    return kibibytes * 1024;
}
