/* `selftest --bench`: checks and times large cases on each kind of core, with one thread. */
#include "peaks.h"
#include "selftest.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A kernel and its peak take turns, so that both see the same clock rate on a board that throttles.
 * The fastest run of each counts. */
enum { TURNS = 3, KERNEL_TURN_MS = 8, PEAK_TURN_MS = 2, PEAK_STEPS = 2000, WARM_UP_MS = 200 };

/* To learn an implementation's name, only lists and matrices need their values. */
enum { SMALL_OPERAND_BYTES = 64 };

typedef struct bench {
    selftest *test;
    FILE *out;
    ac_context *contexts[SELFTEST_MAX_TARGETS]; /* with the features of each target, on one core */
    double operations;                          /* of the last run */
    int rows;
} bench;

typedef struct work {
    ac_function *function;
    const selftest_peak *peak; /* or else the peak is a copy */
    void *from, *to;
    size_t bytes; /* of all operands; the copy reads half as many, and writes half */
} work;

static ac_status run_kernel(const work *job)
{
    return ac_function_run(job->function);
}

static ac_status run_peak(const work *job)
{
    if (job->peak)
        job->peak->loop(PEAK_STEPS);
    else
        memcpy(job->to, job->from, job->bytes / 2);
    return AC_OK;
}

static ac_status take_turn(const bench *self, ac_status (*run)(const work *), const work *job,
                           double turn_ms, double *fastest_ms)
{
    double now = ac_timings_elapsed_ms(&self->test->clock), end = now + turn_ms;
    while (now < end) {
        double start = now;
        AC_TRY(run(job));
        now = ac_timings_elapsed_ms(&self->test->clock);
        if (now > start) /* a coarse clock may not have moved */
            *fastest_ms = fmin(*fastest_ms, now - start);
    }
    return AC_OK;
}

/* The multiply instruction of the build that an implementation names, as in "gemm:neon+dotprod".
 * F16 without half arithmetic is computed in F32. */
static const selftest_peak *peak_of(const char *implementation, ac_data_type type)
{
    unsigned features = 0;
    for (int bit = 0; ac_feature_name(bit); bit++)
        features |= strstr(strchr(implementation, ':'), ac_feature_name(bit)) ? 1u << bit : 0;
    if (ac_data_type_size(type) == 1)
        type = AC_TYPE_S8;
    else if (type != AC_TYPE_F16 || !(features & AC_FP16))
        type = AC_TYPE_F32;
    const selftest_peak *peak = selftest_peaks;
    while (peak->type != type || (peak->needs & ~features))
        peak++;
    return peak;
}

static size_t bytes_of(ac_tensor *const *tensors, int count)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += tensors[i] ? ac_tensor_info_dense_size(ac_tensor_get_info(tensors[i])) : 0;
    return bytes;
}

/* The operands without what follows their colons. */
static void print_shapes(FILE *out, const char *operands)
{
    for (; *operands; operands += *operands == ':' ? strcspn(operands, " ") : 1)
        if (*operands != ':')
            fputc(*operands, out);
}

static void print_row(bench *self, const selftest_case *each, const work *job, double ms,
                      double peak_ms)
{
    double amount = job->peak ? self->operations : (double)job->bytes;
    double peak_amount = job->peak ? (double)job->peak->operations * PEAK_STEPS : amount;
    double rate = amount / ms / 1e6, peak = peak_amount / peak_ms / 1e6;
    const char *function = ac_registry_signature(each->op).name,
               *implementation = ac_function_implementation(job->function),
               *unit = job->peak ? "GOP/s" : "GB/s",
               *limit = job->peak ? job->peak->instruction : "copy";
    if (self->test->json)
        fprintf(self->out,
                "%s{\"function\":\"%s\",\"implementation\":\"%s\",\"type\":\"%s\",\"bytes\":%zu,"
                "\"operations\":%.0f,\"ms\":%.6g,\"unit\":\"%s\",\"rate\":%.5g,\"peak\":%.5g,"
                "\"peak_of\":\"%s\",\"share\":%.4g,\"params\":\"%s\",\"operands\":\"",
                self->rows++ ? "," : "", function, implementation, each->type, job->bytes,
                self->operations, ms, unit, rate, peak, limit, rate / peak, each->params);
    else
        fprintf(self->out, "%-26s %-27s %8.3f %7.2f %-5s %5.1f%% of %6.1f %-12s T=%s %s%s",
                function, implementation, ms, rate, unit, 100 * rate / peak, peak, limit,
                each->type, each->params, *each->params ? " " : "");
    print_shapes(self->out, each->row->operands);
    fputs(self->test->json ? "\"}" : "\n", self->out);
    fflush(self->out);
}

/* A copy is fastest between whole cache lines. One to just after the same place in another page can
 * be ten times slower, since loads then wait for stores that only seem to overlap them. */
static ac_status allocate_copy(work *job)
{
    enum { PAGE = 4096 };
    size_t distance = (job->bytes / 2 / PAGE + 1) * PAGE + PAGE / 2;
    if (posix_memalign(&job->from, PAGE, 2 * distance) != 0)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "there is no memory to copy %zu bytes", job->bytes);
    memset(job->from, 1, 2 * distance); /* untouched pages would all be one page of zeros */
    job->to = (char *)job->from + distance;
    return AC_OK;
}

static ac_status time_run(bench *self, const selftest_case *each, const selftest_run *run)
{
    work job = {
        .function = run->function,
        .bytes =
            bytes_of(run->inputs, run->input_count) + bytes_of(run->outputs, run->output_count),
    };
    if (self->operations > 0)
        job.peak = peak_of(ac_function_implementation(run->function),
                           ac_tensor_get_info(run->inputs[0])->type);
    else
        AC_TRY(allocate_copy(&job));
    double ms = INFINITY, peak_ms = INFINITY;
    ac_status status = AC_OK;
    for (int turn = 0; turn < TURNS && status == AC_OK; turn++) {
        take_turn(self, run_peak, &job, PEAK_TURN_MS, &peak_ms);
        status = take_turn(self, run_kernel, &job, KERNEL_TURN_MS, &ms);
    }
    free(job.from);
    if (status == AC_OK)
        print_row(self, each, &job, ms, peak_ms);
    return status;
}

static ac_status check_and_time(bench *self, const selftest_case *each, ac_context *context,
                                const selftest_run *reference)
{
    selftest_run run;
    ac_status status =
        selftest_configure(each, context, *each->only ? each->only : NULL, reference, &run);
    if (status == AC_OK)
        status = ac_function_run(run.function);
    if (status == AC_OK)
        status = selftest_compare(each, &run, reference);
    if (status == AC_OK)
        status = time_run(self, each, &run);
    selftest_release(&run);
    return status;
}

/* Whether a target would run the case with other code than the targets before it. */
static bool has_own_kernel(bench *self, const selftest_case *each, int target,
                           const selftest_run *reference, selftest_names *seen)
{
    selftest_case empty = *each;
    empty.most_filled_bytes = SMALL_OPERAND_BYTES;
    selftest_run run;
    bool is_new = true; /* a failure will be reported when it comes again */
    if (selftest_configure(&empty, self->contexts[target], *each->only ? each->only : NULL,
                           reference, &run) == AC_OK) {
        is_new = selftest_add_name(seen, ac_function_implementation(run.function));
        int chosen = ac_registry_chosen(run.function);
        self->test->timed.ran[self->test->operator_index] |= chosen < 0 ? 0 : (uint64_t)1 << chosen;
    }
    selftest_release(&run);
    return is_new;
}

static ac_status bench_case(void *user, const selftest_case *given)
{
    bench *self = user;
    selftest *test = self->test;
    selftest_case each = *given;
    each.most_filled_bytes = test->dry_run ? SMALL_OPERAND_BYTES : 0;
    selftest_run reference;
    bool has_reference = selftest_run_reference(test, &each, &reference);
    selftest_names seen = {0};
    for (int t = 0; has_reference && t < test->target_count; t++) {
        selftest_start_case(&each, *each.only ? each.only : "default", test->targets[t].features);
        if (has_own_kernel(self, &each, t, &reference, &seen) && !test->dry_run)
            selftest_count_case(test, &test->timed,
                                check_and_time(self, &each, self->contexts[t], &reference));
    }
    selftest_release(&reference);
    return AC_OK;
}

static void note_operations(void *user, const ac_profile_event *event)
{
    ((bench *)user)->operations = event->operations;
}

static void print_core(const bench *self, int number, const ac_core *core)
{
    char name[CLI_NAME_BYTES];
    cli_name_core(core, name);
    bool json = self->test->json;
    fprintf(self->out, json ? "{\"core\":%d,\"model\":" : "\nbench      one thread on core %d, ",
            number);
    (json ? ac_print_json_string : ac_print_text)(ac_to_stream(self->out), name);
    if (json)
        fputs(",\"kernels\":[", self->out);
    else
        fprintf(self->out, "\n%-26s %-27s %8s %13s  %-28s %s\n", "function", "implementation", "ms",
                "rate", "share of the peak", "case");
}

static ac_status bench_here(bench *self, const ac_options *options)
{
    selftest *test = self->test;
    for (int t = 0; t < test->target_count; t++) {
        ac_context_options wanted = {
            .threads = 1,
            .verbose = -1,
            .cores = "all",
            .without = test->targets[t].without,
            .profile = note_operations,
            .profile_user = self,
        };
        AC_TRY(ac_context_create_cpu(&wanted, &self->contexts[t]));
    }
    /* A core that was idle takes a while to reach its full clock rate. */
    work busy = {.peak = peak_of(":", AC_TYPE_F32)};
    take_turn(self, run_peak, &busy, test->dry_run ? 0 : WARM_UP_MS, &(double){0});
    const struct ac_operator *op;
    for (test->operator_index = 0; (op = ac_registry_at(test->operator_index));
         test->operator_index++)
        if (selftest_is_wanted(options, ac_registry_signature(op).name))
            AC_TRY(selftest_each_case_of(selftest_timed, op, bench_case, self));
    return AC_OK;
}

static ac_status bench_core(selftest *test, const ac_options *options, int number, FILE *out)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(number, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return ac_fail(AC_ERROR_UNSUPPORTED, "cannot move to core %d: %s", number, strerror(errno));
    bench self = {.test = test, .out = out};
    print_core(&self, number, ac_core_at(ac_context_topology(options->context), number));
    ac_status status = bench_here(&self, options);
    fputs(test->json ? "]}" : "", out);
    for (int t = 0; t < test->target_count; t++)
        ac_context_destroy(self.contexts[t]);
    return status;
}

/* Clusters of one model that differ only in their clocks would give the same shares. */
static bool is_same_kind(const ac_core *a, const ac_core *b)
{
    return a->midr == b->midr && a->is_little == b->is_little &&
           a->caches[0].kibibytes == b->caches[0].kibibytes &&
           a->caches[1].kibibytes == b->caches[1].kibibytes;
}

/* The fastest core stands for its kind; of equal ones the last, as core 0 takes most interrupts. */
static bool stands_for_its_kind(const ac_topology *topology, const cpu_set_t *cores, int number)
{
    const ac_core *core = ac_core_at(topology, number);
    for (int i = 0; i < CPU_SETSIZE; i++) {
        const ac_core *other = ac_core_at(topology, i);
        if (CPU_ISSET(i, cores) && is_same_kind(core, other) &&
            (other->kilohertz == core->kilohertz ? i > number : other->kilohertz > core->kilohertz))
            return false;
    }
    return true;
}

ac_status selftest_bench(selftest *test, const ac_options *options, FILE *out)
{
    const ac_topology *topology = ac_context_topology(options->context);
    cpu_set_t cores = test->allowed, chosen;
    const char *variable = getenv("AC_CORES");
    if ((options->context_options.cores || (variable && *variable)) &&
        ac_cores_parse(ac_context_cores(options->context), &chosen))
        CPU_AND(&cores, &cores, &chosen);
    test->timed.context = options->context;
    for (int number = 0, count = 0; number < CPU_SETSIZE; number++) {
        if (CPU_ISSET(number, &cores) && stands_for_its_kind(topology, &cores, number)) {
            fputs(test->json && count++ ? "," : "", out);
            AC_TRY(bench_core(test, options, number, out));
        }
    }
    return AC_OK;
}
