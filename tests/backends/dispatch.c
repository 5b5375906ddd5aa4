#include "backends/cpu/gemm.h"
#include "harness/contexts.h"
#include "harness/kernels.h"
#include "harness/test.h"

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
    ac_context context = {.host = &context, .options.isa = AC_ISA_AVX512};
    CHECK_EQUAL(AC_KERNEL(&(ac_call){.context = &context}, ac_gemm_f32)->lanes, 16);
}
#endif
