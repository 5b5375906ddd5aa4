/* The public OpenCL calls that need no driver. */
#include "harness/contexts.h"
#include "harness/test.h"

TEST(a_missing_driver_is_an_error_and_never_a_cpu_run)
{
    ac_opencl_options options = {.library = test_temporary_path("libnothing.so")};
    ac_status status = AC_WITH_OPENCL ? AC_ERROR_DEVICE : AC_ERROR_UNSUPPORTED;
    const char *text = AC_WITH_OPENCL ? test_format("tried\n  %s: ", options.library) : "opencl=0";
    ac_context *context = NULL;
    int count = -1;
    CHECK_ERROR(ac_context_create_opencl(NULL, &options, &context), status, text);
    CHECK_ERROR(ac_opencl_devices(&options, NULL, 0, &count), status, text);
    CHECK(!context);
    CHECK_EQUAL(count, -1);
}

#if AC_WITH_OPENCL
TEST(a_cpu_context_has_no_opencl_objects)
{
    ac_context *host = ac_context_host(test_context());
    ac_opencl_handles handles;
    CHECK_ERROR(ac_context_opencl_handles(host, &handles), AC_ERROR_INVALID, "not OpenCL's");
    ac_tensor *tensor = test_tensor(host, ac_array_info(AC_TYPE_U8, AC_LIST(3)), NULL);
    struct _cl_mem *buffer;
    size_t offset;
    CHECK_ERROR(ac_tensor_opencl_buffer(tensor, &buffer, &offset), AC_ERROR_INVALID, "host memory");
}
#endif
