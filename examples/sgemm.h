/* dst = alpha x A x B + beta x C, on NPY files or on random matrices. neon_sgemm and cl_sgemm are
 * this one program: only the context differs. */
#pragma once

#include "utils/harness/example.h"

#include <math.h>
#include <stdlib.h>

enum { A, B, C, RESULT, MATRICES };

typedef struct sgemm {
    const char *paths[MATRICES];
    int size;
    ac_gemm_params params;
    ac_tensor *matrices[MATRICES];
    ac_function *gemm;
} sgemm;

static ac_status take_factor(void *factor, const char *text)
{
    char *end;
    *(float *)factor = strtof(text, &end);
    return *end || !isfinite(*(float *)factor)
               ? ac_fail(AC_ERROR_INVALID, "'%s' is not a number", text)
               : AC_OK;
}

static ac_status configure(void *state, ac_options *options)
{
    const sgemm *self = state;
    (void)options;
    if (self->paths[A] && self->size)
        return ac_fail(AC_ERROR_INVALID, "--size is for random matrices; it does not go with --a");
    if (!self->paths[A] != !self->paths[B])
        return ac_fail(AC_ERROR_INVALID, "give both --a and --b, or neither");
    return self->params.alpha != 0 ? AC_OK : ac_fail(AC_ERROR_INVALID, "--alpha must not be 0");
}

static ac_status setup(void *state, ac_context *context)
{
    sgemm *self = state;
    ac_tensor **matrices = self->matrices;
    int size = self->size ? self->size : 256;
    ac_tensor_info square = ac_array_info(AC_TYPE_F32, AC_LIST(size, size));
    for (int i = A; i <= C; i++) {
        if (self->paths[i]) {
            AC_TRY(ac_npy_load(context, self->paths[i], &(ac_npy_params){.type = AC_TYPE_F32},
                               &matrices[i]));
        } else if (!self->paths[A]) {
            AC_TRY(ac_tensor_create(context, &square, &matrices[i]));
            AC_TRY(ac_tensor_fill_random(matrices[i], (uint64_t)i, -1, 1));
        }
    }
    AC_TRY(ac_tensor_mark_constant(matrices[B]));
    AC_TRY(ac_tensor_create(context, NULL, &matrices[RESULT]));
    return ac_gemm_configure(matrices[A], matrices[B], self->params.beta != 0 ? matrices[C] : NULL,
                             matrices[RESULT], &self->params, &self->gemm);
}

static ac_status run(void *state)
{
    const sgemm *self = state;
    AC_TRY(ac_function_run(self->gemm));
    printf("\nMultiplied %s matrices with %s.\n", self->paths[A] ? "the given" : "random",
           ac_function_implementation(self->gemm));
    return self->paths[RESULT] ? ac_npy_save(self->paths[RESULT], self->matrices[RESULT])
                               : ac_context_wait(ac_tensor_context(self->matrices[RESULT]));
}

static void teardown(void *state)
{
    sgemm *self = state;
    ac_function_destroy(self->gemm);
    for (int i = 0; i < MATRICES; i++)
        ac_tensor_destroy(self->matrices[i]);
}

static int sgemm_main(int argc, char **argv, example_target target)
{
    sgemm self = {.params = {.alpha = 1, .beta = 1}};
    const ac_option options[] = {
        {"a", "FILE", "an [M,K] NPY matrix", .text = &self.paths[A]},
        {"b", "FILE", "a [K,N] one", .text = &self.paths[B]},
        {"c", "FILE", "an [M,N] one to add", .text = &self.paths[C]},
        {"output", "FILE", "where to save the result", .text = &self.paths[RESULT]},
        {"alpha", "X", "1 by default", .take = take_factor, .user = &self.params.alpha},
        {"beta", "X", "1 by default", .take = take_factor, .user = &self.params.beta},
        {"size", "N", "of the random matrices; 256 by default", .integer = &self.size,
         .minimum = 1},
        {0},
    };
    example program = {"Computes alpha x A x B + beta x C.",
                       options,
                       &self,
                       configure,
                       setup,
                       run,
                       teardown,
                       target};
    return example_main(argc, argv, &program);
}
