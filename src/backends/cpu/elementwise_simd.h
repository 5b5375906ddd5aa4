/* Makes an ac_elementwise_kernel of a function of vectors. */
#pragma once

#include "backends/cpu/elementwise.h"
#include "simd/simd.h"

/* What the body of a kernel gets: a vector of each input, and the kernel's params. */
typedef struct ac_lanes {
    vu8 inputs[AC_ELEMENTWISE_MAX_INPUTS];
    const void *params;
} ac_lanes;

/* Runs a kernel on one vector that holds what is left after `done` bytes. Sharing this halves the
 * size of every kernel. */
__attribute__((noinline, unused)) static void ac_map_tail(ac_elementwise_kernel *kernel, char *dst,
                                                          const void *const *sources, int inputs,
                                                          size_t done, size_t bytes, size_t lanes,
                                                          const void *params)
{
    vu8 values[AC_ELEMENTWISE_MAX_INPUTS], result;
    for (int i = 0; i < inputs; i++)
        values[i] = simd_load_bytes(ac_advance(sources[i], (ptrdiff_t)done), bytes - done);
    kernel(&result, (const void *[]){&values[0], &values[1], &values[2]}, lanes, params);
    simd_store_bytes(dst + done, result, bytes - done);
}

/* Returns the bytes that it did. */
SIMD_INLINE size_t ac_map_vectors(char *dst, const void *const *sources, int inputs, size_t bytes,
                                  const void *params, vu8 (*body)(const ac_lanes *))
{
    const char *from[AC_ELEMENTWISE_MAX_INPUTS];
    ac_lanes lanes = {.params = params};
    EACH (i, inputs)
        from[i] = sources[i];

    size_t whole = bytes - bytes % SIMD_BYTES;
    for (size_t done = 0; done < whole; done += SIMD_BYTES) {
        EACH (i, inputs)
            lanes.inputs[i] = simd_load(from[i] + done);
        simd_store(dst + done, body(&lanes));
    }
    return whole;
}

/* A kernel whose operands are all of one vector type. The expression sees the inputs as x, y and
 * z, and a copy of the params, which stores cannot alias, as `p`. */
#define AC_ELEMENTWISE_KERNEL_WITH(name, vector, input_count, params_type, expression)             \
    SIMD_INLINE vu8 name##_body(const ac_lanes *lanes)                                             \
    {                                                                                              \
        __attribute__((unused)) const params_type p = *(const params_type *)lanes->params;         \
        __attribute__((unused)) vector x = (vector)lanes->inputs[0], y = (vector)lanes->inputs[1], \
                                       z = (vector)lanes->inputs[2];                               \
        return (vu8)(expression);                                                                  \
    }                                                                                              \
    static void name(void *dst, const void *const *sources, size_t count, const void *params)      \
    {                                                                                              \
        const params_type copy = params ? *(const params_type *)params : (params_type){0};         \
        size_t size = sizeof((vector){0})[0], bytes = count * size;                                \
        size_t done = ac_map_vectors(dst, sources, input_count, bytes, &copy, name##_body);        \
        if (done < bytes)                                                                          \
            ac_map_tail(name, dst, sources, input_count, done, bytes, SIMD_BYTES / size, params);  \
    }

#define AC_ELEMENTWISE_KERNEL(name, vector, input_count, expression)                               \
    AC_ELEMENTWISE_KERNEL_WITH(name, vector, input_count, char, expression)
