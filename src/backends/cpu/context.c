#include "backends/cpu/copy.h"
#include "backends/cpu/cpu.h"
#include "backends/cpu/thread_pool.h"
#include "base/clock.h"

#include <sched.h>

/* A few microseconds of vector code: several times the cost of handing work over. */
enum { DEFAULT_GRAIN = 1 << 16 };

static ac_status allocate(ac_context *context, size_t bytes, bool zeroed, void **buffer)
{
    const ac_allocator *allocator = &context->options.allocator;
    *buffer = zeroed ? ac_allocate_zeroed(allocator, bytes) : ac_allocate(allocator, bytes);
    return *buffer ? AC_OK : AC_ERROR_OUT_OF_MEMORY;
}

static void release(ac_context *context, void *buffer)
{
    ac_context_delete(context, buffer);
}

static ac_status time_work(ac_context *context, ac_status (*work)(void *), void *argument,
                           double *ms)
{
    (void)context;
    double start = ac_clock_ms();
    ac_status status = work(argument);
    *ms = ac_clock_ms() - start;
    return status;
}

static void destroy(ac_context *context)
{
    ac_thread_pool_destroy(((ac_cpu_context *)context)->pool);
}

static const ac_backend cpu_backend = {
    .target = AC_TARGET_CPU,
    .allocate = allocate,
    .release = release,
    .copy = ac_cpu_copy,
    .time = time_work,
    .destroy = destroy,
};

static ac_status choose_isa(ac_isa *isa)
{
#if defined(__x86_64__)
    bool is_foreign = *isa == AC_ISA_NEON;
#else
    bool is_foreign = *isa > AC_ISA_NEON;
#endif
    if (is_foreign)
        return AC_UNSUPPORTED("%s belongs to another architecture", ac_isa_name(*isa));
    if (*isa == AC_ISA_BEST)
        *isa = AC_ISA_AVX512;
    while (!ac_isa_available(*isa))
        (*isa)--;
    return AC_OK;
}

static int allowed_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ac_status ac_context_create_cpu(const ac_context_options *options, ac_context **context)
{
    AC_REQUIRE(context);
    ac_context *base;
    AC_TRY(ac_context_allocate(&cpu_backend, options, sizeof(ac_cpu_context), &base));
    ac_cpu_context *cpu = (ac_cpu_context *)base;
    base->device_name = "cpu";
    cpu->grain = DEFAULT_GRAIN;
    if (base->options.threads == 0)
        base->options.threads = allowed_cores();

    ac_status status = choose_isa(&base->options.isa);
    if (status == AC_OK && base->options.threads > 1)
        status = ac_thread_pool_create(&base->options.allocator, base->options.threads, &cpu->pool);
    if (status == AC_OK)
        *context = base;
    else
        ac_context_destroy(base);
    return status;
}
