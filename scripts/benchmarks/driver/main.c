/* Runs each workload once as a region for armbench, or with RUNS, prints its least time.
 *
 *     driver LIST [RUNS]
 *
 * A line of LIST has a name, parameters and operands, between tabs. An operand is
 * "ROLE TYPE FILE BYTES SCALE ZERO_POINT SIZE...". */
#include "driver.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { REGION_MARK = 0xC0DE, FIELDS_BEFORE_SHAPE = 6 };

static void transfer(const operand *each, bool writes)
{
    FILE *file = fopen(each->file, writes ? "wb" : "rb");
    if (!file)
        err(1, "%s", each->file);
    size_t moved =
        writes ? fwrite(each->data, 1, each->bytes, file) : fread(each->data, 1, each->bytes, file);
    if (fclose(file) || moved != each->bytes)
        errx(1, "%s does not hold %zu bytes", each->file, each->bytes);
}

static bool is_output(const operand *each)
{
    return !strcmp(each->role, "out");
}

static void parse(char *line, workload *work)
{
    *work = (workload){.name = strsep(&line, "\t")};
    work->params = strsep(&line, "\t");
    while (line && work->count < MOST_OPERANDS) {
        operand *each = &work->operands[work->count++];
        int64_t *shape = each->shape;
        // NOLINTNEXTLINE(cert-err34-c): a script writes these numbers
        int fields = sscanf(strsep(&line, "\t"),
                            "%15s %15s %31s %zu %f %d %" SCNd64 " %" SCNd64 " %" SCNd64 " %" SCNd64,
                            each->role, each->type, each->file, &each->bytes, &each->scale,
                            &each->zero_point, &shape[0], &shape[1], &shape[2], &shape[3]);
        each->rank = fields - FIELDS_BEFORE_SHAPE;
        if (!(each->data = calloc(each->bytes + 1, 1)))
            err(1, "%s", work->name);
        if (each->bytes && !is_output(each))
            transfer(each, false);
    }
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double least_ms(long runs)
{
    double least = INFINITY;
    for (long run = 0; run < runs; run++) {
        double start = now_ms();
        driver_run();
        least = fmin(least, now_ms() - start);
    }
    return least;
}

int main(int count, char **arguments)
{
    FILE *list = count > 1 ? fopen(arguments[1], "r") : NULL;
    if (!list)
        errx(2, "usage: driver LIST [RUNS]");
    static char line[128 * MOST_OPERANDS];
    while (fgets(line, sizeof line, list)) {
        workload work;
        parse(line, &work);
        driver_prepare(&work);
        if (count > 2) {
            printf("%.6f\n", least_ms(strtol(arguments[2], NULL, 10)));
        } else {
            syscall(SYS_getpid, REGION_MARK, 1);
            driver_run();
            syscall(SYS_getpid, REGION_MARK, 0);
        }
        driver_finish(&work);
        for (int i = 0; i < work.count; i++) {
            if (is_output(&work.operands[i]))
                transfer(&work.operands[i], true);
            free(work.operands[i].data);
        }
    }
    return fclose(list);
}
