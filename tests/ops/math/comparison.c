#include "core/numbers.h"
#include "ops/math/numbers.h"

#include <math.h>
#include <string.h>

SWEEP(comparison, 132, ac_comparison_configure(in[0], in[1], out[0], params, function))
{
    ac_comparison_params *params = sweep_params(s, sizeof *params);
    params->kind = s->number % 6;
    ac_data_type type = number_types[s->number % (NUMBER_TYPES + 1)];
    ac_list shapes[2], shape = sweep_broadcast(s, 2, shapes);
    array *a = sweep_numbers(s, type, shapes[0]), *b = sweep_numbers(s, type, shapes[1]);
    sweep_specials(s, a);
    sweep_specials(s, b);
    array *dst = sweep_output(s, ac_array_info(AC_TYPE_BOOL, shape));
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t x = array_broadcast(a, dst, i), y = array_broadcast(b, dst, i);
        int order = compare_values(a, x, b, y);
        bool answers[] = {order == 0, order != 0, order > 0, order >= 0, order < 0, order <= 0};
        bool is_unordered = isnan(array_get(a, x)) || isnan(array_get(b, y));
        array_set(dst, i,
                  is_unordered ? params->kind == AC_COMPARISON_NOT_EQUAL : answers[params->kind]);
    }
    s->implementation = "elementwise";
}

static ac_status configure_logic(ac_tensor **in, ac_tensor *dst, const int *operation,
                                 ac_function **function)
{
    switch (*operation) {
    case 0: return ac_logical_and_configure(in[0], in[1], dst, function);
    case 1: return ac_logical_or_configure(in[0], in[1], dst, function);
    case 2: return ac_logical_xor_configure(in[0], in[1], dst, function);
    default: return ac_logical_not_configure(in[0], dst, function);
    }
}

SWEEP(comparison_logic, 48, configure_logic(in, out[0], params, function))
{
    int *operation = sweep_params(s, sizeof *operation);
    *operation = s->number % 4;
    ac_data_type type = sweep_one_in(s, 3) ? AC_TYPE_U8 : AC_TYPE_BOOL;
    ac_list shapes[2], shape = sweep_broadcast(s, *operation == 3 ? 1 : 2, shapes);
    array *a = sweep_numbers(s, type, shapes[0]);
    array *b = *operation == 3 ? a : sweep_numbers(s, type, shapes[1]);
    array *dst = sweep_output(s, ac_array_info(type, shape));
    for (int64_t i = 0; i < dst->count; i++) {
        bool x = integer_get(a, array_broadcast(a, dst, i)),
             y = integer_get(b, array_broadcast(b, dst, i));
        array_set(dst, i, (bool[]){x && y, x || y, x != y, !x}[*operation]);
    }
    s->in_place = true;
}

SWEEP(comparison_select, 72, ac_select_configure(in[0], in[1], in[2], out[0], function))
{
    ac_data_type type = number_types[s->number % ALL_TYPES];
    ac_list shapes[3], shape = sweep_broadcast(s, 3, shapes);
    array *condition = sweep_numbers(s, sweep_one_in(s, 3) ? AC_TYPE_U8 : AC_TYPE_BOOL, shapes[0]);
    array *a = sweep_numbers(s, type, shapes[1]), *b = sweep_numbers(s, type, shapes[2]);
    array *dst = sweep_output(s, ac_array_info(type, shape));
    int64_t size = (int64_t)ac_data_type_size(type);
    for (int64_t i = 0; i < dst->count; i++) {
        const array *from = integer_get(condition, array_broadcast(condition, dst, i)) ? a : b;
        memcpy((char *)dst->values + i * size,
               (char *)from->values + array_broadcast(from, dst, i) * size, (size_t)size);
    }
}

TEST(comparison_select_refuses_to_requantise)
{
    ac_context *context = test_context();
    ac_tensor_info info = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(2));
    info.quantization = (ac_quantization){.scale = 0.5f, .zero_point = 3};
    ac_tensor_info scaled = info, shifted = info;
    scaled.quantization.scale = 0.25f;
    shifted.quantization.zero_point = 4;
    ac_tensor *condition = test_tensor(context, ac_array_info(AC_TYPE_BOOL, AC_LIST(2)), NULL);
    ac_tensor *a = test_tensor(context, info, NULL), *dst = test_tensor(context, info, NULL);
    CHECK_OK(ac_select_configure(condition, a, a, dst, NULL));
    for (int i = 0; i < 2; i++) {
        ac_tensor *other = test_tensor(context, i ? shifted : scaled, NULL);
        CHECK_ERROR(ac_select_configure(condition, a, a, other, NULL), AC_ERROR_UNSUPPORTED,
                    "dst must have the scale and the zero point");
        CHECK_ERROR(ac_select_configure(condition, a, other, dst, NULL), AC_ERROR_UNSUPPORTED,
                    "but b has");
    }
}

TEST(comparison_names_types_that_differ)
{
    ac_context *context = test_context();
    ac_tensor *a = test_tensor(context, ac_array_info(AC_TYPE_S32, AC_LIST(2)), NULL);
    ac_tensor *b = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_comparison_configure(a, b, dst, NULL, NULL), AC_ERROR_UNSUPPORTED,
                "b is F32 [2], but its type must be S32");
    CHECK_ERROR(ac_select_configure(a, b, b, dst, NULL), AC_ERROR_UNSUPPORTED,
                "condition is S32 [2]");
}
