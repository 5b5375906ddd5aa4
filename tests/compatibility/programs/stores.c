/* A user's program of release 0.1: restores a program cache and a tuner's file, saves copies of
 * them, and then runs a function on OpenCL and saves the originals.
 *
 *     stores CACHE TUNINGS CACHE_COPY TUNINGS_COPY
 */
#include <arm_compute/arm_compute.h>

static ac_status add(ac_context *context)
{
    enum { COUNT = 256 };
    float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i;
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(COUNT));
    ac_tensor *x;
    ac_function *doubling = NULL;
    AC_TRY(ac_tensor_wrap(context, &info, values, sizeof values, &x));
    ac_status status = ac_arithmetic_addition_configure(x, x, x, NULL, &doubling);
    if (status == AC_OK)
        status = ac_function_run(doubling);
    printf("%g\n", values[COUNT - 1]);
    ac_function_destroy(doubling);
    ac_tensor_destroy(x);
    return status;
}

static ac_status work(ac_context *context, char **paths)
{
    AC_TRY(ac_opencl_restore(context, AC_OPENCL_PROGRAMS, paths[0]));
    AC_TRY(ac_opencl_restore(context, AC_OPENCL_TUNINGS, paths[1]));
    AC_TRY(ac_opencl_save(context, AC_OPENCL_PROGRAMS, paths[2]));
    AC_TRY(ac_opencl_save(context, AC_OPENCL_TUNINGS, paths[3]));
    AC_TRY(add(context));
    AC_TRY(ac_opencl_save(context, AC_OPENCL_PROGRAMS, paths[0]));
    return ac_opencl_save(context, AC_OPENCL_TUNINGS, paths[1]);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    ac_context *context = NULL;
    ac_status status =
        ac_context_create_opencl(&(ac_context_options){.verbose = 1},
                                 &(ac_opencl_options){.tuner = AC_TUNER_RAPID}, &context);
    if (status != AC_OK || (status = work(context, argv + 1)) != AC_OK)
        puts(ac_error_message());
    ac_context_destroy(context);
    return status;
}
