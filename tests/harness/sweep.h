/* Checks a function against its naive reference, on seeded cases:
 *
 *     SWEEP(negate, 50, ac_negate_configure(in[0], out[0], params, function))
 *     {
 *         array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(sweep_length(s))));
 *         array *dst = sweep_output(s, src->info);
 *         for (int64_t i = 0; i < dst->count; i++)
 *             array_set(dst, i, -array_get(src, i));
 *     }
 *
 * Each case runs on every instruction set and target, on one thread or on three. Its tensors are
 * dense, padded, strided, views or next to guard pages; inputs are constant or change between runs;
 * outputs are given, inferred or in place. The sweep checks the values, that integers are the same
 * bytes everywhere, that no other byte is written, and which implementation ran. */
#pragma once

#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/random.h"
#include "harness/test.h"

enum { SWEEP_MAX_TENSORS = 16 };

typedef struct sweep {
    int number; /* of the case, from 0 */
    bool small; /* see test_is_small() */
    random_state random;

    /* A case may set these. */
    double tolerance;           /* see array_check() */
    const char *implementation; /* the name that a CPU must choose */
    bool in_place;              /* output 0 may be input 0, where they are alike */
    bool needs_output_infos;    /* they decide a size or a type, so they cannot be inferred */
    bool passes_through_floats; /* integer results may differ between targets */
    bool runs_on_host;          /* also under OpenCL */

    array inputs[SWEEP_MAX_TENSORS], outputs[SWEEP_MAX_TENSORS];
    int input_count, output_count;
    void *params;
} sweep;

/* Both ends are included. Draw one number a statement: C leaves the order of arguments open. */
int sweep_int(sweep *s, int low, int high);
float sweep_real(sweep *s, double low, double high);
bool sweep_one_in(sweep *s, int times);

/* 1 for the first case, and then a walk through every tail of every vector size, up to 131. */
int sweep_length(const sweep *s);

/* A shape of this rank, with small outer axes and sweep_length() as the last. */
ac_list sweep_shape(sweep *s, int rank);

/* The next input: floats from -1 to 1, or integers over their whole range. Change them at will. */
array *sweep_input(sweep *s, ac_tensor_info info);
void sweep_fill(sweep *s, array *values, double low, double high);

/* The next output, zeroed, for the reference to fill. */
array *sweep_output(sweep *s, ac_tensor_info info);

/* The next optional input or output is left out. Both return NULL. */
array *sweep_no_input(sweep *s);
array *sweep_no_output(sweep *s);

/* Zeroed parameters, which the call gets as `params`. Without this it gets NULL. */
void *sweep_params(sweep *s, size_t size);

typedef ac_status sweep_configure(ac_tensor **in, ac_tensor **out, const void *params,
                                  ac_function **function);
void sweep_run(int cases, void (*make_case)(sweep *), sweep_configure *configure);

#define SWEEP(name, cases, call)                                                                   \
    static ac_status name##_call(ac_tensor **in, ac_tensor **out, const void *params,              \
                                 ac_function **function)                                           \
    {                                                                                              \
        (void)in, (void)params;                                                                    \
        return call;                                                                               \
    }                                                                                              \
    static void name##_case(sweep *s);                                                             \
    TEST(name)                                                                                     \
    {                                                                                              \
        sweep_run(cases, name##_case, name##_call);                                                \
    }                                                                                              \
    static void name##_case(sweep *s)
