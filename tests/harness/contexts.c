#include "harness/contexts.h"

#include "backends/cpu/cpu.h"
#include "harness/test.h"

#if AC_WITH_OPENCL
#include "backends/opencl/programs.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ac_context *cpu_contexts[AC_ISA_AVX512 + 1][2], *opencl_context;

__attribute__((destructor)) static void destroy_contexts(void)
{
    for (int isa = 0; isa < COUNT(cpu_contexts); isa++)
        for (int threaded = 0; threaded < 2; threaded++)
            ac_context_destroy(cpu_contexts[isa][threaded]);
}

#if AC_WITH_OPENCL
/* Under AC_TEST_LIST_PROGRAMS, so that a run can tell whether it has built every .cl file. */
__attribute__((destructor)) static void list_programs(void)
{
    if (!opencl_context || !getenv("AC_TEST_LIST_PROGRAMS"))
        return;
    for (const ac_cl_program *each = ac_cl_context_of(opencl_context)->programs; each;
         each = each->next)
        printf("built %s\n", each->source->name);
}
#endif

static bool is_target(const char *name)
{
    const char *targets = getenv("AC_TEST_TARGETS");
    return strstr(targets ? targets : "cpu", name) != NULL;
}

void test_pretend_core(ac_context *context, int kind)
{
    ac_processor *processor = &((ac_cpu_context *)context)->processor;
    processor->has_in_order_cores = processor->works_in_order = kind != AC_CORE_OUT_OF_ORDER;
    memset(processor->kinds, kind, sizeof processor->kinds);
}

static ac_context *cpu_context(ac_isa isa, bool threaded)
{
    ac_context **context = &cpu_contexts[isa][threaded];
    if (!*context) {
        ac_context_options options = {.isa = isa, .threads = threaded ? 3 : 1};
        CHECK_OK(ac_context_create_cpu(&options, context));
        CHECK(ac_context_isa(*context) == isa);
        ((ac_cpu_context *)*context)->grain = 1;
        const char *core = getenv("AC_TEST_CORE");
        CHECK(!core || strcmp(core, "a53") == 0 || strcmp(core, "a55") == 0);
        if (core)
            test_pretend_core(*context, strcmp(core, "a53") == 0 ? AC_CORE_A53 : AC_CORE_A55);
    }
    return *context;
}

/* Under AC_TEST_POSE=mobile, any device gets the kernels of a phone's GPU. */
static void pose_as_asked(ac_context *context)
{
    const char *pose = getenv("AC_TEST_POSE");
    CHECK(context && (!pose || strcmp(pose, "mobile") == 0));
#if AC_WITH_OPENCL
    if (!pose)
        return;
    ac_cl_device *device = &ac_cl_context_of(context)->device;
    device->kind = AC_CL_MOBILE_GPU;
    if (strstr(context->device_name, "llvmpipe")) /* which has the extension, but emulates it */
        device->dot = AC_CL_KHRONOS_DOT;
#endif
}

ac_context *test_opencl_context(void)
{
    if (!is_target("opencl"))
        test_leave_out();
    if (!opencl_context) {
        CHECK_OK(ac_context_create_opencl(NULL, NULL, &opencl_context));
        pose_as_asked(opencl_context);
    }
    const char *device = getenv("AC_TEST_DEVICE");
    CHECK(!device || strstr(ac_context_device_name(opencl_context), device));
    return opencl_context;
}

ac_context *test_own_opencl_context(void)
{
    ac_context *context;
    test_opencl_context();
    CHECK_OK(ac_context_create_opencl(NULL, NULL, &context));
    test_defer(test_destroy_context, context);
    return context;
}

ac_context *test_context_at(int index, bool threaded)
{
    for (ac_isa isa = AC_ISA_PORTABLE; is_target("cpu") && isa <= AC_ISA_AVX512; isa++)
        if (ac_isa_available(isa) && index-- == 0)
            return cpu_context(isa, threaded);
    return index == 0 && is_target("opencl") ? test_opencl_context() : NULL;
}

ac_context *test_context(void)
{
    int last = 0;
    while (test_context_at(last + 1, true))
        last++;
    return test_context_at(last, true);
}

bool test_is_small(void)
{
    const char *scale = getenv("AC_TEST_SCALE");
    return scale && strcmp(scale, "small") == 0;
}

static void destroy_tensor(void *tensor)
{
    ac_tensor_destroy(tensor);
}

ac_tensor *test_keep(ac_tensor *tensor)
{
    test_defer(destroy_tensor, tensor);
    return tensor;
}

ac_tensor *test_tensor(ac_context *context, ac_tensor_info info, const void *values)
{
    ac_tensor *tensor;
    CHECK_OK(ac_tensor_create(context, &info, &tensor));
    test_keep(tensor);
    if (values)
        CHECK_OK(ac_tensor_write(tensor, values, ac_tensor_info_dense_size(&info)));
    return tensor;
}

ac_tensor *test_empty_tensor(ac_context *context)
{
    ac_tensor *tensor;
    CHECK_OK(ac_tensor_create(context, NULL, &tensor));
    return test_keep(tensor);
}

void *test_values(ac_tensor *tensor)
{
    size_t bytes = ac_tensor_info_dense_size(ac_tensor_get_info(tensor));
    void *values = test_allocate(bytes);
    CHECK_OK(ac_tensor_read(tensor, values, bytes));
    return values;
}

static void destroy_function(void *place)
{
    ac_function_destroy(*(ac_function **)place);
}

ac_function **test_function(void)
{
    ac_function **place = test_allocate(sizeof(ac_function *));
    test_defer(destroy_function, place);
    return place;
}

void test_destroy_context(void *context)
{
    ac_context_destroy(context);
}

void test_destroy_graph(void *graph)
{
    ac_graph_destroy(graph);
}

ac_context *test_shrunk_context(ac_isa isa, int threads)
{
    ac_context *context;
    setenv("AC_TEST_SHRINK", "12", 1);
    ac_status status =
        ac_context_create_cpu(&(ac_context_options){.isa = isa, .threads = threads}, &context);
    unsetenv("AC_TEST_SHRINK");
    CHECK_OK(status);
    test_defer(test_destroy_context, context);
    return context;
}
