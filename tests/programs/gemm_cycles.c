/* Marks one GEMM 256^3 with packed weights as a region for scripts/armcycles. It is in F32, or with
 * any argument from signed bytes to S32. */
#include <arm_compute/arm_compute.h>

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIZE = 256, REGION_MARK = 0xC0DE };

static ac_status multiply(ac_context *context, bool is_int8, ac_tensor **matrices,
                          ac_function **gemm)
{
    ac_tensor_info info =
        ac_array_info(is_int8 ? AC_TYPE_QASYMM8_SIGNED : AC_TYPE_F32, AC_LIST(SIZE, SIZE));
    info.quantization.scale = is_int8 ? 1 : 0;
    for (int i = 0; i < 3; i++)
        AC_TRY(ac_tensor_create(context, i < 2 ? &info : NULL, &matrices[i]));
    AC_TRY(ac_tensor_mark_constant(matrices[1]));
    AC_TRY(is_int8 ? ac_gemm_lowp_matrix_multiply_core_configure(matrices[0], matrices[1], NULL,
                                                                 matrices[2], gemm)
                   : ac_gemm_configure(matrices[0], matrices[1], NULL, matrices[2], NULL, gemm));
    AC_TRY(ac_function_prepare(*gemm));
    syscall(SYS_getpid, REGION_MARK, 1);
    ac_status status = ac_function_run(*gemm);
    syscall(SYS_getpid, REGION_MARK, 0);
    return status;
}

int main(int count, char **arguments)
{
    (void)arguments;
    ac_context *context = NULL;
    ac_tensor *matrices[3] = {0};
    ac_function *gemm = NULL;
    ac_status status = ac_context_create_cpu(&(ac_context_options){.threads = 1}, &context);
    if (status == AC_OK)
        status = multiply(context, count > 1, matrices, &gemm);
    if (status != AC_OK)
        fprintf(stderr, "%s\n", ac_error_message());
    ac_function_destroy(gemm);
    for (int i = 0; i < 3; i++)
        ac_tensor_destroy(matrices[i]);
    ac_context_destroy(context);
    return status != AC_OK;
}
