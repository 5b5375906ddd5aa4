/* Makes an ac_elementwise_kernel of a function of vectors. */
#pragma once

#include "backends/cpu/elementwise.h"
#include "simd/registers.h"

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

/* A short body would keep an in-order core waiting for each load and each result. */
#ifdef __aarch64__
enum { SHORT_BODY_VECTORS = 4 };
#else
enum { SHORT_BODY_VECTORS = 1 };
#endif

/* Takes `vectors` at a time, from byte `done` on. Returns the bytes that are done then. */
SIMD_INLINE size_t ac_map_vectors(char *dst, const void *const *sources, int inputs, size_t done,
                                  size_t bytes, int vectors, const void *params,
                                  vu8 (*body)(const ac_lanes *))
{
    const char *from[AC_ELEMENTWISE_MAX_INPUTS];
    ac_lanes lanes[SHORT_BODY_VECTORS] = {0};
    EACH (i, inputs)
        from[i] = sources[i];

    const size_t step = (size_t)vectors * SIMD_BYTES, whole = bytes - bytes % step;
    for (; done < whole; done += step) {
        vu8 results[SHORT_BODY_VECTORS];
        EACH (i, inputs) {
            const char *own = from[i] + done;
            if (vectors > 1)
                SIMD_FORGET(own); /* so that neighbours are loaded in pairs */
            EACH (v, vectors)
                lanes[v].inputs[i] = simd_load(own + v * SIMD_BYTES);
        }
        EACH (v, vectors) {
            lanes[v].params = params;
            results[v] = body(&lanes[v]);
        }
        char *out = dst + done;
        if (vectors > 1)
            SIMD_FORGET(out);
        EACH (v, vectors)
            simd_store(out + v * SIMD_BYTES, results[v]);
    }
    return done;
}

/* A kernel whose operands are all of one vector type. The expression sees the inputs as x, y and
 * z, and a copy of the params, which stores cannot alias, as `p`. */
#define AC_ELEMENTWISE_KERNEL_OF(vectors, name, vector, input_count, params_type, expression)      \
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
        size_t done =                                                                              \
            ac_map_vectors(dst, sources, input_count, 0, bytes, vectors, &copy, name##_body);      \
        if ((vectors) > 1)                                                                         \
            done = ac_map_vectors(dst, sources, input_count, done, bytes, 1, &copy, name##_body);  \
        if (done < bytes)                                                                          \
            ac_map_tail(name, dst, sources, input_count, done, bytes, SIMD_BYTES / size, params);  \
    }

#define AC_ELEMENTWISE_KERNEL_WITH(...) AC_ELEMENTWISE_KERNEL_OF(1, __VA_ARGS__)

/* For the few instructions that networks apply to whole tensors. */
#define AC_SHORT_ELEMENTWISE_KERNEL(...) AC_ELEMENTWISE_KERNEL_OF(SHORT_BODY_VECTORS, __VA_ARGS__)

#define AC_ELEMENTWISE_KERNEL(name, vector, input_count, expression)                               \
    AC_ELEMENTWISE_KERNEL_WITH(name, vector, input_count, char, expression)
