#include "core/numbers.h"
#include "ops/math/numbers.h"

#include <math.h>

static void expect_cast(const array *src, array *dst, int64_t i, const ac_cast_params *params)
{
    ac_data_type from = src->info.type, to = dst->info.type;
    double value = array_get(src, i);
    if (ac_is_float(from) || ac_is_float(to)) {
        bool truncates = !ac_is_float(to) && to != AC_TYPE_BOOL && !params->round;
        array_set(dst, i, truncates ? trunc(value) : value);
        return;
    }
    uint64_t bits = (uint64_t)integer_get(src, i);
    if (ac_data_type_size(to) > ac_data_type_size(from))
        bits <<= params->shift;
    else
        bits = value < 0 ? ~(~bits >> params->shift) : bits >> params->shift;
    bool saturates = params->saturate && to != AC_TYPE_BOOL;
    integer_set(dst, i, saturates ? integer_limited(bits, from == AC_TYPE_U64, to) : bits);
}

static void make_case(sweep *s, ac_data_type from, ac_data_type to)
{
    ac_cast_params *params = sweep_params(s, sizeof *params);
    s->needs_output_infos = sweep_one_in(s, 2);
    params->type = s->needs_output_infos ? AC_TYPE_UNKNOWN : to;
    params->saturate = sweep_one_in(s, 2);
    params->round = sweep_one_in(s, 2);
    if (ac_type_in(from, AC_INTEGER_TYPES) && ac_type_in(to, AC_INTEGER_TYPES) &&
        ac_data_type_size(from) != ac_data_type_size(to) && sweep_one_in(s, 2))
        params->shift = sweep_int(s, 1, 15);

    array *src = sweep_numbers(s, from, sweep_shape(s, sweep_int(s, 1, 3)));
    for (int64_t i = 0; ac_is_float(from) && i < src->count; i++) {
        double size = ldexp(array_get(src, i), sweep_int(s, -26, 66));
        array_set(src, i, sweep_one_in(s, 3) ? sweep_int(s, -600, 600) / 2. : size);
    }
    sweep_specials(s, src);
    array *dst = sweep_output(s, ac_array_info(to, ac_tensor_info_shape(&src->info)));
    for (int64_t i = 0; i < dst->count; i++)
        expect_cast(src, dst, i, params);
    s->implementation = "elementwise";
}

SWEEP(cast, 4 * 11 * 11, ac_cast_configure(in[0], out[0], params, function))
{
    make_case(s, number_types[s->number % 11], number_types[s->number / 11 % 11]);
}

SWEEP(cast_of_pixels, 48, ac_cast_configure(in[0], out[0], params, function))
{
    ac_data_type other = s->number % 4 < 2 ? AC_TYPE_S16 : AC_TYPE_F32;
    make_case(s, s->number % 2 ? other : AC_TYPE_U8, s->number % 2 ? AC_TYPE_U8 : other);
}

TEST(cast_takes_f64_on_the_cpu)
{
    static const double values[] = {-2.7, 0x1p53 + 2, 1e300, NAN};
    static const int64_t whole[] = {-2, (1ll << 53) + 2, INT64_MAX, 0};
    FOR_EACH_CONTEXT (context) {
        ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F64, AC_LIST(4)), values);
        ac_tensor *middle = test_empty_tensor(context), *dst = test_empty_tensor(context);
        ac_function **there = test_function(), **back = test_function();
        ac_status status =
            ac_cast_configure(src, middle, &(ac_cast_params){.type = AC_TYPE_S64}, there);
        if (ac_context_target(context) != AC_TARGET_CPU) {
            CHECK_ERROR(status, AC_ERROR_UNSUPPORTED, "F64 needs an extension");
            continue;
        }
        CHECK_OK(status);
        CHECK_OK(ac_cast_configure(middle, dst, &(ac_cast_params){.type = AC_TYPE_F64}, back));
        CHECK_OK(ac_function_run(*there));
        CHECK_OK(ac_function_run(*back));
        for (int i = 0; i < COUNT(whole); i++) {
            CHECK(((int64_t *)test_values(middle))[i] == whole[i]);
            CHECK(((double *)test_values(dst))[i] == (double)whole[i]);
        }
    }
}

TEST(cast_needs_a_type_and_integers_to_shift)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_U8, AC_LIST(2)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_cast_configure(src, dst, NULL, NULL), AC_ERROR_INVALID, "give a type");
    CHECK_ERROR(
        ac_cast_configure(src, dst, &(ac_cast_params){.type = AC_TYPE_F32, .shift = 2}, NULL),
        AC_ERROR_INVALID, "a shift of 2 needs integers of different sizes, not U8 and F32");
}
