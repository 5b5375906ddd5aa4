/* SME2 must leave alone what an application holds in it. The sweeps check its results. */
#include "harness/contexts.h"
#include "harness/test.h"

#include <stdlib.h>
#include <string.h>

#ifdef __aarch64__
enum { SIZE = 20, ROW_BYTES = 64 };

/* AC_TEST_SME2 says that the emulated processor has it. */
static ac_context *sme2_context(void)
{
    if (!getenv("AC_TEST_SME2"))
        test_leave_out();
    return test_context_at(1, false);
}

/* With `groups` of 1 it is a product, and with SIZE depthwise. Each result is the depth. */
static ac_function *configure_ones(int groups, ac_tensor *dst)
{
    float *ones = test_allocate(9 * SIZE * SIZE * sizeof *ones);
    for (int i = 0; i < 9 * SIZE * SIZE; i++)
        ones[i] = 1;
    ac_context *context = ac_tensor_context(dst);
    ac_tensor *src =
        test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 3, SIZE, SIZE)), ones);
    ac_tensor *weights =
        test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(SIZE, 3, 3, SIZE / groups)), ones);
    ac_function **function = test_function();
    CHECK_OK(ac_convolution_configure(src, weights, NULL, NULL, dst,
                                      &(ac_convolution_params){.groups = groups}, function));
    CHECK(strstr(ac_function_implementation(*function), "+sme2"));
    return *function;
}

static void check_all(ac_tensor *dst, int expected)
{
    const float *values = test_values(dst);
    for (int i = 0; i < (SIZE - 2) * SIZE; i++)
        CHECK(values[i] == (float)expected);
}

/* As the calling convention has it: ZA stays on, and TPIDR2_EL0 says where it could be saved. */
static ac_status run_holding(ac_function *function, uint8_t *row)
{
    static const uint64_t where_to_save[2];
    __asm__ volatile(".inst 0xd503457f\n" /* smstart za */
                     "mov w12, #0\nmov x9, %0\n"
                     ".inst 0xe1000120\n" /* ldr za[w12, 0], [x9] */
                     "msr s3_3_c13_c0_5, %1"
                     :
                     : "r"(row), "r"(where_to_save)
                     : "x9", "x12", "memory");
    memset(row, 0, ROW_BYTES);
    ac_status status = ac_function_run(function);
    __asm__ volatile("mov w12, #0\nmov x9, %0\n"
                     ".inst 0xe1200120\n" /* str za[w12, 0], [x9] */
                     "msr s3_3_c13_c0_5, xzr\n"
                     ".inst 0xd503447f" /* smstop za */
                     :
                     : "r"(row)
                     : "x9", "x12", "memory");
    return status;
}

TEST(a_thread_that_holds_values_in_za_keeps_them)
{
    CHECK_TEXT(ac_context_device_name(sme2_context()), "cpu+sme2");
    for (int groups = 1; groups <= SIZE; groups *= SIZE) {
        ac_tensor *dst = test_empty_tensor(sme2_context());
        ac_function *function = configure_ones(groups, dst);
        uint8_t row[ROW_BYTES];
        memset(row, 7, sizeof row);
        CHECK_OK(run_holding(function, row));
        CHECK(row[0] == 7 && memcmp(row, row + 1, sizeof row - 1) == 0);
        check_all(dst, 9 * SIZE / groups);
    }
}

/* Entering streaming mode clears every vector register. */
TEST(a_caller_keeps_its_floating_point_registers)
{
    ac_tensor *dst = test_empty_tensor(sme2_context());
    ac_function *function = configure_ones(1, dst);
    CHECK_OK(ac_function_prepare(function));
    register double first __asm__("d8") = 1.5, last __asm__("d15") = 2.5;
    __asm__ volatile("" : "+w"(first), "+w"(last));
    ac_status status = ac_function_run(function);
    __asm__ volatile("" : "+w"(first), "+w"(last));
    CHECK(status == AC_OK && first == 1.5 && last == 2.5);
    check_all(dst, 9 * SIZE);
}
#endif
