#include "backends/cpu/product/product.h"
#include "harness/contexts.h"
#include "harness/kernels.h"
#include "harness/test.h"

#include <stdlib.h>
#include <string.h>

TEST(each_context_runs_the_kernels_of_its_instruction_set)
{
    FOR_EACH_CONTEXT (context) {
        ac_context *host = ac_context_host(context);
        CHECK_TEXT(test_observed_isa(host), ac_isa_name(ac_context_isa(host)));
    }
}

#if defined(__x86_64__)
/* Nothing runs, so this needs no such processor. */
TEST(an_avx512_context_gets_the_widest_kernels)
{
    ac_context context = {.host = &context, .features = AC_AVX2 | AC_AVX512};
    CHECK_EQUAL(AC_KERNEL(&(ac_call){.context = &context}, ac_product_f32)->column_step, 16);
}
#endif

static ac_context *context_without(const char *features)
{
    ac_context *context;
    CHECK_OK(
        ac_context_create_cpu(&(ac_context_options){.threads = 1, .without = features}, &context));
    test_defer(test_destroy_context, context);
    return context;
}

/* What follows the colon in the name of a 1x1 convolution's implementation. */
static const char *code_of(ac_context *context, ac_data_type type, int groups)
{
    ac_tensor_info info = ac_array_info(type, AC_LIST(1, 2, 2, 16));
    info.quantization.scale = type == AC_TYPE_QASYMM8 ? 1 : 0;
    ac_tensor *src = test_tensor(context, info, NULL), *dst = test_tensor(context, info, NULL);
    info.shape[0] = 16, info.shape[1] = info.shape[2] = 1, info.shape[3] = 16 / groups;
    ac_function **function = test_function();
    CHECK_OK(ac_convolution_configure(src, test_tensor(context, info, NULL), NULL, NULL, dst,
                                      &(ac_convolution_params){.groups = groups}, function));
    CHECK_OK(ac_function_run(*function));
    return strchr(ac_function_implementation(*function), ':') + 1;
}

/* AC_TEST_INT8 is the extension that an emulated processor must get, or "neon" for none. */
TEST(the_int8_kernel_suits_the_processor_and_the_mask)
{
    const char *best = getenv("AC_TEST_INT8");
    if (!best)
        test_leave_out();
    const char *dots = strcmp(best, "neon") == 0 ? "neon" : "neon+dotprod";
    CHECK_TEXT(code_of(context_without(""), AC_TYPE_QASYMM8, 1),
               strcmp(best, "i8mm") == 0 ? "neon+i8mm" : dots);
    CHECK_TEXT(code_of(context_without(""), AC_TYPE_QASYMM8, 16), dots);
    CHECK_TEXT(code_of(context_without("I8MM"), AC_TYPE_QASYMM8, 1), dots);
    CHECK_TEXT(code_of(context_without("dotprod"), AC_TYPE_QASYMM8, 1), "neon");
    CHECK_TEXT(code_of(context_without("i8mm, dotprod"), AC_TYPE_QASYMM8, 16), "neon");
    CHECK_TEXT(code_of(context_without("fp16"), AC_TYPE_F16, 1), "neon");
    if (strcmp(best, "neon") != 0)
        CHECK_TEXT(code_of(context_without("dotprod"), AC_TYPE_F16, 1), "neon+fp16");
}

TEST(an_instruction_set_takes_its_extensions_with_it)
{
    ac_context *context = context_without("neon,avx2");
    CHECK_TEXT(test_observed_isa(context), "portable");
    CHECK_EQUAL(ac_context_isa(context), AC_ISA_PORTABLE);
    CHECK_TEXT(ac_context_device_name(context), "cpu");
    CHECK_TEXT(code_of(context, AC_TYPE_QASYMM8, 1), "portable");
    CHECK_TEXT(code_of(context, AC_TYPE_F16, 1), "portable");
}

static void unset(void *name)
{
    unsetenv(name);
}

TEST(the_option_of_the_mask_comes_before_the_environment)
{
    ac_context *refused = NULL;
    setenv("AC_WITHOUT", "i8mm,sve9", 1);
    ac_status taken = ac_context_create_cpu(NULL, &refused);
    test_defer(unset, "AC_WITHOUT");
    CHECK_ERROR(taken, AC_ERROR_INVALID, "AC_WITHOUT: 'sve9' is not neon,");
    context_without("vnni");
}
