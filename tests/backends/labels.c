/* A function's implementation says "scalar" exactly if it runs no vector code.
 *
 * The processor steps through a run one instruction at a time. Only the AVX builds of kernels have
 * VEX or EVEX prefixes, so meeting one of those in this program shows that such a kernel ran. */
#include "harness/contexts.h"
#include "harness/test.h"
#include "runtime/function.h"
#include "utils/cli/selftest/selftest.h"

#include <signal.h>
#include <string.h>
#include <ucontext.h>

#if defined(__x86_64__) && !defined(AC_SANITIZE)

/* A step takes microseconds, so scalar code is only followed through its first loops. */
enum { TRAP_FLAG = 0x100, SCALAR_STEPS = 3000, MOST_STEPS = 1000000 };

extern const uint8_t __executable_start[], etext[]; // NOLINT(bugprone-reserved-identifier)
static volatile sig_atomic_t steps_left, has_met_vectors;

static void step(int number, siginfo_t *info, void *state)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)state)->uc_mcontext.gregs;
    const uint8_t *code = (const uint8_t *)registers[REG_RIP]; // NOLINT(performance-no-int-to-ptr)
    if (code >= __executable_start && code < etext &&
        (*code == 0xc4 || *code == 0xc5 || *code == 0x62))
        has_met_vectors = true;
    bool goes_on = !has_met_vectors && steps_left-- > 0;
    registers[REG_EFL] = goes_on ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
}

static bool runs_vector_code(ac_function *function, int most_steps)
{
    CHECK_OK(ac_function_prepare(function));
    has_met_vectors = false;
    steps_left = most_steps;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGTRAP);
    ac_status status = ac_function_run(function);
    steps_left = 0;
    CHECK_OK(status);
    return has_met_vectors;
}

/* Copying through scratch memory is vector code, but not the implementation's. */
static bool is_copied(const ac_function *function)
{
    for (int i = 0; i < function->binding_count; i++)
        if (function->bindings[i].is_copied)
            return true;
    return false;
}

static void release_run(void *run)
{
    selftest_release(run);
}

static ac_status check_case(void *context, const selftest_case *each)
{
    selftest_run *run = test_allocate(sizeof *run);
    test_defer(release_run, run);
    CHECK_OK(selftest_configure(each, context, NULL, NULL, run));
    const char *label = strchr(ac_function_implementation(run->function), ':');
    if (!label || strcmp(label, ":cpu") == 0 || is_copied(run->function))
        return AC_OK;
    test_note("%s by %s, with '%s' on %s", each->op->name,
              ac_function_implementation(run->function), each->params, each->type);
    bool is_scalar = strcmp(label, ":scalar") == 0;
    if (is_scalar && strcmp(each->type, "F16") == 0) /* vectors widen its values */
        return AC_OK;
    CHECK(runs_vector_code(run->function, is_scalar ? SCALAR_STEPS : MOST_STEPS) != is_scalar);
    return AC_OK;
}

TEST(scalar_code_is_labelled_so)
{
    ac_context *context = test_context_at(1, false);
    if (!context || ac_context_isa(context) != AC_ISA_AVX2)
        test_leave_out();
    const ac_operator *op;
    for (int i = 0; (op = ac_registry_at(i)); i++)
        CHECK_OK(selftest_each_case(op, check_case, context));
}

#endif
