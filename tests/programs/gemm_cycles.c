/* Marks one GEMM 256^3 with packed weights as a region for scripts/armcycles. */
#include <arm_compute/arm_compute.h>

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIZE = 256, REGION_MARK = 0xC0DE };

static ac_status multiply(ac_context *context, ac_tensor **matrices, ac_function **gemm)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(SIZE, SIZE));
    for (int i = 0; i < 3; i++)
        AC_TRY(ac_tensor_create(context, &info, &matrices[i]));
    AC_TRY(ac_tensor_mark_constant(matrices[1]));
    AC_TRY(ac_gemm_configure(matrices[0], matrices[1], NULL, matrices[2], NULL, gemm));
    AC_TRY(ac_function_prepare(*gemm));
    syscall(SYS_getpid, REGION_MARK, 1);
    ac_status status = ac_function_run(*gemm);
    syscall(SYS_getpid, REGION_MARK, 0);
    return status;
}

int main(void)
{
    ac_context *context = NULL;
    ac_tensor *matrices[3] = {0};
    ac_function *gemm = NULL;
    ac_status status = ac_context_create_cpu(&(ac_context_options){.threads = 1}, &context);
    if (status == AC_OK)
        status = multiply(context, matrices, &gemm);
    if (status != AC_OK)
        fprintf(stderr, "%s\n", ac_error_message());
    ac_function_destroy(gemm);
    for (int i = 0; i < 3; i++)
        ac_tensor_destroy(matrices[i]);
    ac_context_destroy(context);
    return status != AC_OK;
}
