/* The caller's rounding and flushing to zero change no result, and no call changes them. */
#include "base/float_mode.h"

#include "harness/contexts.h"
#include "harness/test.h"
#include "robustness/life.h"

#include <arm_compute/utils/random.h>

#include <fenv.h>
#include <string.h>

#if defined(__x86_64__)
enum { FLUSH_TO_ZERO = 0x8040 };
#else
enum { FLUSH_TO_ZERO = 1 << 24 };
#endif

static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

static ac_float_mode mode_now(void)
{
    ac_float_mode mode = ac_float_mode_set(AC_FLOAT_DEFAULT);
    ac_float_mode_set(mode);
    return mode;
}

static void leave_mode(void *unused)
{
    (void)unused;
    fesetenv(FE_DFL_ENV);
}

/* The first is the default one. */
static ac_float_mode enter_mode(int index)
{
    leave_mode(NULL);
    CHECK_EQUAL(mode_now(), AC_FLOAT_DEFAULT);
    fesetround(roundings[index]);
    ac_float_mode_set(mode_now() | (index % 2 ? FLUSH_TO_ZERO : 0));
    return mode_now();
}

static uint64_t live_in_mode(const workload *work, int index)
{
    life trial = {work, .borrows_context = true, .context = test_context()};
    while (!life_is_over(&trial)) {
        /* These make the test's own values. */
        const char *step = life_step_name(&trial);
        bool is_seeding = !strcmp(step, "feed") || (!work->model && !strcmp(step, "build"));
        int used = is_seeding ? 0 : index;
        ac_float_mode mode = enter_mode(used);
        CHECK_OK(life_step(&trial));
        CHECK_EQUAL(mode_now(), mode);
        CHECK_EQUAL(fegetround(), roundings[used]);
    }
    life_end(&trial);
    return trial.results;
}

TEST(graphs_give_the_same_bytes_in_every_mode)
{
    test_defer(leave_mode, NULL);
    int count = ac_context_target(test_context()) == AC_TARGET_CPU ? workload_count - 1 : 1;
    for (int w = 0; w < count; w++) {
        test_note("workload %d", w);
        uint64_t expected = live_in_mode(&workloads[w], 0);
        for (int index = 1; index < COUNT(roundings); index++)
            CHECK(live_in_mode(&workloads[w], index) == expected);
    }
}

/* Workers and drivers' threads start in the mode of the thread that makes them. */
TEST(a_context_that_is_made_in_any_mode_rounds_to_nearest)
{
    enum { VALUES = 1 << 18 };
    test_defer(leave_mode, NULL);
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(VALUES));
    ac_quantization_params params = {AC_TYPE_QASYMM8, 0.1f, 128};
    ac_context_options options = {.threads = 3};
    const void *expected = NULL;
    for (int index = 0; index < COUNT(roundings); index++) {
        ac_context *context;
        ac_float_mode mode = enter_mode(index);
        CHECK_OK(ac_context_target(test_context()) == AC_TARGET_CPU
                     ? ac_context_create_cpu(&options, &context)
                     : ac_context_create_opencl(&options, NULL, &context));
        CHECK_EQUAL(mode_now(), mode);
        ac_tensor *src = test_tensor(context, info, NULL), *dst = test_empty_tensor(context);
        ac_context_destroy(context);
        enter_mode(0);
        CHECK_OK(ac_tensor_fill_random(src, 1, -12, 12));

        enter_mode(index);
        ac_function **function = test_function();
        CHECK_OK(ac_quantization_configure(src, dst, &params, function));
        for (int run = 0; run < 3; run++)
            CHECK_OK(ac_function_run(*function));
        const void *actual = test_values(dst);
        CHECK_EQUAL(mode_now(), mode);
        expected = expected ? expected : actual;
        CHECK(memcmp(actual, expected, VALUES) == 0);
    }
}
