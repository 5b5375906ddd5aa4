/* Times SGEMM on OpenCL beside CLBlast's, in turns and on the same queue and buffers, and checks
 * both against the CPU. Neither factor is constant, so each of our runs also packs B.
 *
 *     sgemm_benchmark [SIZE [RUNS]]
 */
#include <arm_compute/arm_compute.h>
#include <arm_compute/utils/utils.h>

#include "base/clock.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLBLAST_ROW_MAJOR = 101, CLBLAST_NO_TRANSPOSE = 111 };

/* Opened at run time, so that the tests build without CLBlast. */
typedef int clblast_sgemm(int layout, int transpose_a, int transpose_b, size_t m, size_t n,
                          size_t k, float alpha, struct _cl_mem *a, size_t a_offset,
                          size_t a_stride, struct _cl_mem *b, size_t b_offset, size_t b_stride,
                          float beta, struct _cl_mem *c, size_t c_offset, size_t c_stride,
                          struct _cl_command_queue **queue, void *event);

enum { A, B, DST, EXPECTED, TENSORS };

typedef struct bench {
    size_t size;
    ac_context *context;
    ac_tensor *tensors[TENSORS], *on_host[TENSORS];
    ac_function *ours, *reference;
    clblast_sgemm *clblast;
} bench;

static ac_status set_up(bench *self)
{
    AC_TRY(ac_context_create_opencl(NULL, NULL, &self->context));
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(self->size, self->size));
    for (int i = 0; i < TENSORS; i++) {
        AC_TRY(ac_tensor_create(self->context, &info, &self->tensors[i]));
        AC_TRY(
            ac_tensor_share(self->tensors[i], ac_context_host(self->context), &self->on_host[i]));
        AC_TRY(ac_tensor_fill_random(self->tensors[i], i, -1, 1));
    }
    AC_TRY(ac_gemm_configure(self->on_host[A], self->on_host[B], NULL, self->on_host[EXPECTED],
                             NULL, &self->reference));
    AC_TRY(ac_function_run(self->reference));
    return ac_gemm_configure(self->tensors[A], self->tensors[B], NULL, self->tensors[DST], NULL,
                             &self->ours);
}

static ac_status run_ours(bench *self)
{
    return ac_function_run(self->ours);
}

static ac_status run_clblast(bench *self)
{
    ac_opencl_handles handles;
    struct _cl_mem *buffers[TENSORS];
    size_t offset, n = self->size;
    AC_TRY(ac_context_opencl_handles(self->context, &handles));
    for (int i = A; i <= DST; i++)
        AC_TRY(ac_tensor_opencl_buffer(self->tensors[i], &buffers[i], &offset));
    int code = self->clblast(CLBLAST_ROW_MAJOR, CLBLAST_NO_TRANSPOSE, CLBLAST_NO_TRANSPOSE, n, n, n,
                             1, buffers[A], 0, n, buffers[B], 0, n, 0, buffers[DST], 0, n,
                             &handles.queue, NULL);
    return code ? ac_fail(AC_ERROR_DEVICE, "CLBlastSgemm failed with %d", code) : AC_OK;
}

static ac_status compare(bench *self, int runs)
{
    struct {
        const char *name;
        ac_status (*run)(bench *);
        double least_ms;
    } rivals[] = {{"ours", run_ours, INFINITY}, {"CLBlast", run_clblast, INFINITY}};
    int count = self->clblast ? 2 : 1;
    for (int i = 0; i < count; i++) {
        AC_TRY(ac_tensor_fill_random(self->tensors[DST], DST, -1, 1));
        AC_TRY(rivals[i].run(self));
        AC_TRY(ac_tensor_check_close(self->tensors[DST], self->tensors[EXPECTED], 1e-4));
    }
    for (int turn = 0; turn < runs * count; turn++) {
        double start = ac_clock_ms();
        AC_TRY(rivals[turn % count].run(self));
        AC_TRY(ac_context_wait(self->context));
        rivals[turn % count].least_ms = fmin(rivals[turn % count].least_ms, ac_clock_ms() - start);
    }
    printf("SGEMM %zu^3 on %s, least of %d runs\n", self->size,
           ac_context_device_name(self->context), runs);
    for (int i = 0; i < count; i++)
        printf("%-8s %9.3f ms %9.1f GFLOP/s\n", rivals[i].name, rivals[i].least_ms,
               2e-6 * pow((double)self->size, 3) / rivals[i].least_ms);
    return AC_OK;
}

int main(int argc, char **argv)
{
    long size = argc > 1 ? strtol(argv[1], NULL, 10) : 1024,
         runs = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
    if (argc > 3 || size < 1 || runs < 1 || runs > 1000000) {
        fputs("usage: sgemm_benchmark [SIZE [RUNS]]\n", stderr);
        return 2;
    }
    bench self = {.size = (size_t)size};
    void *library = dlopen("libclblast.so.1", RTLD_NOW);
    if (!library || !(self.clblast = dlsym(library, "CLBlastSgemm")))
        fprintf(stderr, "leaving CLBlast out: %s\n", dlerror());

    bool failed = set_up(&self) || compare(&self, (int)runs);
    if (failed)
        fprintf(stderr, "%s\n", ac_error_message());
    ac_function_destroy(self.ours);
    ac_function_destroy(self.reference);
    for (int i = 0; i < TENSORS; i++) {
        ac_tensor_destroy(self.tensors[i]);
        ac_tensor_destroy(self.on_host[i]);
    }
    ac_context_destroy(self.context);
    return failed;
}
