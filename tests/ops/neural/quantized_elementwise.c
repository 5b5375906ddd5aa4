#include "core/activation.h"
#include "core/quantization.h"
#include "ops/activations.h"
#include "ops/real_values.h"

#include <math.h>

static ac_tensor_info any_shape(sweep *s)
{
    return ac_array_info(AC_TYPE_F32, sweep_shape(s, sweep_int(s, 1, 4)));
}

/* Single precision leaves this much doubt about a result, in its steps. */
static double float_doubt(const array *dst)
{
    return ac_data_type_size(dst->info.type) == 1 ? 1e-3 : 0.2;
}

static ac_quantization usual_quantization(const ac_tensor_info *src, ac_activation activation)
{
    ac_activation_kind kind = activation.kind;
    bool is_odd = kind == AC_ACTIVATION_TANH || kind == AC_ACTIVATION_SOFTSIGN;
    float reach = kind == AC_ACTIVATION_TANH ? activation.a : 1;
    if (!is_odd && kind != AC_ACTIVATION_LOGISTIC && kind != AC_ACTIVATION_HARD_SIGMOID)
        return src->quantization;
    if (src->type == AC_TYPE_QSYMM16)
        return (ac_quantization){.scale = reach / 32768};
    return (ac_quantization){.scale = reach / (is_odd ? 128.f : 256.f),
                             .zero_point = 128 * (is_odd - (src->type != AC_TYPE_QASYMM8))};
}

SWEEP(activation, 4 * AC_ACTIVATION_KINDS, ac_activation_configure(in[0], out[0], params, function))
{
    ac_activation *activation = sweep_params(s, sizeof *activation);
    *activation = (ac_activation){s->number % AC_ACTIVATION_KINDS, 0.375f, 1.25f};
    ac_data_type type =
        s->number % 21 == 4 || s->number == 5 ? AC_TYPE_QSYMM16 : sweep_byte_type(s);
    array *src = sweep_quantized_input(s, sweep_quantized(s, any_shape(s), type, 8));
    ac_tensor_info usual = src->info;
    usual.quantization = usual_quantization(&usual, *activation);
    array *dst = sweep_usual_output(s, usual, 6);
    for (int64_t i = 0; i < dst->count; i++)
        set_real(s, dst, i, activate(*activation, real_at(src, i)), float_doubt(dst));
    s->implementation = "table";
}

SWEEP(requantization, 40, ac_quantization_configure(in[0], out[0], params, function))
{
    ac_data_type from = s->number == 5 ? AC_TYPE_QSYMM16 : sweep_byte_type(s);
    ac_data_type to = s->number == 7 ? AC_TYPE_QSYMM16 : sweep_byte_type(s);
    array *src = sweep_quantized_input(s, sweep_quantized(s, any_shape(s), from, 8));
    ac_tensor_info info = sweep_quantized(s, src->info, to, 8);
    if (s->number % 4 == 0) { /* at most the signedness changes */
        info.quantization = src->info.quantization;
        info.quantization.zero_point += 128 * ((to == AC_TYPE_QASYMM8) - (from == AC_TYPE_QASYMM8));
    }
    *(ac_quantization_params *)sweep_params(s, sizeof(ac_quantization_params)) =
        (ac_quantization_params){to, info.quantization.scale, info.quantization.zero_point};
    array *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++)
        set_real(s, dst, i, real_at(src, i), float_doubt(dst));
}

typedef enum operation { ADD, SUBTRACT, MULTIPLY, MIN, MAX, SQUARED_DIFF, PRELU } operation;

static double combine(operation kind, double a, double b)
{
    const double results[] = {
        a + b, a - b, a * b * 0.75, fmin(a, b), fmax(a, b), (a - b) * (a - b), a < 0 ? a * b : a};
    return results[kind];
}

static ac_tensor_info any_operand(sweep *s, ac_tensor_info info, ac_data_type type)
{
    for (int axis = 0, broadcasts = sweep_one_in(s, 3); broadcasts && axis < info.rank; axis++)
        info.shape[axis] = sweep_one_in(s, 2) ? 1 : info.shape[axis];
    return sweep_quantized(s, info, type, sweep_one_in(s, 8) ? 0.01 : 4);
}

static void arithmetic_case(sweep *s, operation kind)
{
    /* Each set of types is an OpenCL program, so these are few. */
    const ac_data_type u8 = AC_TYPE_QASYMM8, s8 = AC_TYPE_QASYMM8_SIGNED, s16 = AC_TYPE_QSYMM16;
    const ac_data_type sets[][3] = {{u8, u8, u8}, {s8, s8, s8}, {s16, s16, s16}, {u8, s8, s8}};
    const ac_data_type *types = sets[s->number % COUNT(sets)];
    ac_tensor_info info = any_shape(s);
    array *a = sweep_quantized_input(s, any_operand(s, info, types[0]));
    array *b = sweep_quantized_input(s, any_operand(s, info, types[1]));
    for (int axis = 0; axis < info.rank; axis++)
        info.shape[axis] = a->info.shape[axis] > 1 ? a->info.shape[axis] : b->info.shape[axis];
    bool magnifies = types[2] != s16 && sweep_one_in(s, 5);
    array *dst = sweep_output(s, sweep_quantized(s, info, types[2], magnifies ? 0.1 : 6));

    ac_arithmetic_params *params = sweep_params(s, sizeof *params);
    params->scale = kind == MULTIPLY ? 0.75f : 0;
    params->activation = (ac_activation){sweep_int(s, 0, AC_ACTIVATION_CLAMP), -1.01f, 2.02f};
    double doubt = float_doubt(dst) * (magnifies ? 100 : 1);
    if (kind <= SUBTRACT && types[2] != s16) {
        double largest = fmaxf(a->info.quantization.scale, b->info.quantization.scale);
        doubt += fmin(largest / dst->info.quantization.scale / 64, 0.25);
    }
    for (int64_t i = 0; i < dst->count; i++) {
        double x = real_at(a, array_broadcast(a, dst, i)),
               y = real_at(b, array_broadcast(b, dst, i));
        set_real(s, dst, i, activate(params->activation, combine(kind, x, y)), doubt);
    }
    s->needs_output_infos = true;
    s->implementation = "quantized";
}

#define ARITHMETIC(name, cases, kind)                                                              \
    SWEEP(name, cases, ac_##name##_configure(in[0], in[1], out[0], params, function))              \
    {                                                                                              \
        arithmetic_case(s, kind);                                                                  \
    }

ARITHMETIC(arithmetic_addition, 131, ADD)
ARITHMETIC(arithmetic_subtraction, 40, SUBTRACT)
ARITHMETIC(pixel_wise_multiplication, 60, MULTIPLY)
ARITHMETIC(elementwise_min, 24, MIN)
ARITHMETIC(elementwise_max, 24, MAX)
ARITHMETIC(elementwise_squared_diff, 24, SQUARED_DIFF)
ARITHMETIC(prelu, 24, PRELU)

SWEEP(ties_of_a_sum_go_up, 8,
      ac_arithmetic_addition_configure(in[0], in[1], out[0], NULL, function))
{
    ac_tensor_info info = sweep_quantized(s, any_shape(s), sweep_byte_type(s), 1);
    array *a = sweep_input(s, info), *b = sweep_input(s, info);
    info.quantization.scale *= 2;
    array *dst = sweep_output(s, info);
    for (int64_t i = 0; i < dst->count; i++)
        array_set(dst, i, ceil((array_get(a, i) + array_get(b, i)) / 2));
    s->needs_output_infos = true;
}

SWEEP(concatenation, 40, ac_concatenate_configure(in, 3, out[0], params, function))
{
    ac_tensor_info whole = sweep_quantized(s, any_shape(s), sweep_byte_type(s), 4);
    int axis = sweep_int(s, 0, whole.rank - 1);
    ((ac_concatenate_params *)sweep_params(s, sizeof(ac_concatenate_params)))->axis = axis;
    int64_t size = whole.shape[axis], outer = 1;
    whole.shape[axis] = 0;
    for (int part = 0; part < 3; part++) {
        ac_tensor_info info =
            sweep_one_in(s, 3) ? whole : sweep_quantized(s, whole, sweep_byte_type(s), 4);
        whole.shape[axis] += info.shape[axis] = part ? sweep_int(s, 0, 3) : size;
        sweep_quantized_input(s, info);
    }
    array *dst = sweep_output(s, whole);
    for (int i = 0; i < axis; i++)
        outer *= whole.shape[i];
    for (int64_t row = 0, next = 0; row < outer; row++)
        for (const array *part = s->inputs; part < s->inputs + 3; part++)
            for (int64_t i = 0, run = part->count / outer; i < run; i++)
                set_real(s, dst, next++, real_at(part, row * run + i), 1e-3);
    s->needs_output_infos = true;
}
