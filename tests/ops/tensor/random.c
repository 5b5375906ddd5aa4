#include "harness/sweep.h"

#include <math.h>

/* Threefry-2x32 with 20 rounds, as its paper gives it. */
static void threefry(uint32_t x[2], uint32_t seed, uint32_t stream)
{
    const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    const uint32_t keys[] = {seed, stream, seed ^ stream ^ 0x1bd11bda};
    for (uint32_t round = 0; round <= 20; round++) {
        if (round % 4 == 0) {
            x[0] += keys[round / 4 % 3];
            x[1] += keys[(round / 4 + 1) % 3] + round / 4;
        }
        if (round < 20) {
            x[0] += x[1];
            x[1] = (x[1] << rotations[round % 8] | x[1] >> (32 - rotations[round % 8])) ^ x[0];
        }
    }
}

TEST(random_reference_gives_the_published_words)
{
    uint32_t zeros[2] = {0}, digits[] = {0x243f6a88, 0x85a308d3};
    threefry(zeros, 0, 0);
    threefry(digits, 0x13198a2e, 0x03707344);
    CHECK(zeros[0] == 0x6b200159 && zeros[1] == 0x99ba4efe);
    CHECK(digits[0] == 0xc4923a9c && digits[1] == 0x483df7a0);
}

static float sample(const ac_random_params *params, uint32_t counter, int64_t index)
{
    uint32_t x[] = {(uint32_t)(index / 2), counter};
    threefry(x, (uint32_t)params->seed, (uint32_t)params->stream);
    double u = (x[0] >> 8) / 0x1p24, v = (x[1] >> 8) / 0x1p24, value = index % 2 ? v : u;
    if (params->distribution == AC_DISTRIBUTION_NORMAL)
        value = sqrt(-2 * log(1 - u)) * (index % 2 ? sin : cos)(2 * M_PI * v);
    float scaled = (float)value * (params->scale != 0 ? params->scale : 1);
    return params->offset + scaled;
}

SWEEP(random, 60, ac_random_configure(in[0], out[0], out[1], params, function))
{
    ac_random_params *params = sweep_params(s, sizeof *params);
    params->distribution = sweep_one_in(s, 2) ? AC_DISTRIBUTION_NORMAL : AC_DISTRIBUTION_UNIFORM;
    params->seed = sweep_int(s, -1000000000, 1000000000);
    params->stream = sweep_int(s, -9, 9);
    if (sweep_one_in(s, 2)) {
        params->offset = sweep_real(s, -2, 2);
        params->scale = sweep_real(s, 1, 3);
    }
    params->shape = sweep_shape(s, sweep_int(s, 1, 4));
    if (s->number % 20 == 9)
        params->shape = AC_LIST(s->small ? 301 : 20001);

    ac_tensor_info one = ac_array_info(AC_TYPE_S32, (ac_list){0});
    array *given = sweep_one_in(s, 4) ? sweep_no_input(s) : sweep_input(s, one);
    uint32_t counter = given ? (uint32_t)(int32_t)array_get(given, 0) : 0;
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_F32, params->shape));
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i, sample(params, counter, i));
    if (sweep_one_in(s, 2))
        array_set(sweep_output(s, one), 0, (int32_t)(counter + 1));
    else
        sweep_no_output(s);
    s->tolerance = params->distribution == AC_DISTRIBUTION_NORMAL ? 2e-6 : 0;
    s->implementation = "threefry";
}

TEST(random_advances_its_counter_in_place)
{
    ac_context *context = test_context();
    ac_tensor *counter =
        test_tensor(context, ac_array_info(AC_TYPE_S32, AC_LIST(1)), (int32_t[]){5});
    ac_tensor *dst = test_empty_tensor(context);
    ac_random_params params = {.seed = 3, .shape = AC_LIST(99)};
    ac_function *function;
    CHECK_OK(ac_random_configure(counter, dst, counter, &params, &function));
    for (uint32_t run = 0; run < 3; run++) {
        float values[99];
        CHECK_OK(ac_function_run(function));
        CHECK_OK(ac_tensor_read(dst, values, sizeof values));
        for (int i = 0; i < 99; i++)
            CHECK(values[i] == sample(&params, 5 + run, i));
    }
    ac_function_destroy(function);
}

TEST(random_says_what_it_cannot_make)
{
    ac_context *context = test_context();
    ac_tensor *two = test_tensor(context, ac_array_info(AC_TYPE_S32, AC_LIST(2)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_random_configure(two, dst, NULL, NULL, NULL), AC_ERROR_INVALID,
                "must be one value");
    CHECK_ERROR(ac_random_configure(NULL, two, NULL, NULL, NULL), AC_ERROR_UNSUPPORTED,
                "must be F16 or F32");
    CHECK_ERROR(ac_random_configure(NULL, dst, NULL,
                                    &(ac_random_params){.shape = AC_LIST(1 << 16, 1 << 15)}, NULL),
                AC_ERROR_UNSUPPORTED, "more than 2^31 - 1 values");
}
