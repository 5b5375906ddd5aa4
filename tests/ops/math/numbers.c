#include "ops/math/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

const ac_data_type number_types[] = {AC_TYPE_U8,  AC_TYPE_S8,  AC_TYPE_U16,  AC_TYPE_S16,
                                     AC_TYPE_U32, AC_TYPE_S32, AC_TYPE_U64,  AC_TYPE_S64,
                                     AC_TYPE_F32, AC_TYPE_F16, AC_TYPE_BOOL, AC_TYPE_F64};

static bool is_real(ac_data_type type)
{
    return type == AC_TYPE_F16 || type == AC_TYPE_F32 || type == AC_TYPE_F64;
}

int64_t integer_get(const array *from, int64_t index)
{
    if (ac_data_type_size(from->info.type) < sizeof(int64_t))
        return (int64_t)array_get(from, index);
    return ((const int64_t *)from->values)[index];
}

void integer_set(array *to, int64_t index, uint64_t bits)
{
    size_t size = ac_data_type_size(to->info.type);
    bits = to->info.type == AC_TYPE_BOOL ? bits != 0 : bits;
    memcpy((char *)to->values + (size_t)index * size, &bits, size);
}

uint64_t integer_limited(uint64_t bits, bool is_unsigned, ac_data_type type)
{
    int64_t ends[2];
    array range = {ac_array_info(type, AC_LIST(2)), ends, 2};
    array_set(&range, 0, -1e30);
    array_set(&range, 1, 1e30);
    int64_t low = integer_get(&range, 0);
    uint64_t high = (uint64_t)integer_get(&range, 1);
    if (!is_unsigned && (int64_t)bits < 0)
        return (int64_t)bits < low ? (uint64_t)low : bits;
    return bits > high ? high : bits;
}

int compare_values(const array *a, int64_t a_index, const array *b, int64_t b_index)
{
    double x = array_get(a, a_index), y = array_get(b, b_index);
    if (isnan(x) || isnan(y))
        return !!isnan(x) - !!isnan(y);
    if (x != y || is_real(a->info.type))
        return (x > y) - (x < y);
    uint64_t first = (uint64_t)integer_get(a, a_index), second = (uint64_t)integer_get(b, b_index);
    return (first > second) - (first < second); /* their signs are the same */
}

array *sweep_numbers(sweep *s, ac_data_type type, ac_list shape)
{
    array *values = sweep_input(s, ac_array_info(type, shape));
    for (int64_t i = 0; type != AC_TYPE_BOOL && i < values->count; i++) {
        int kind = sweep_int(s, 0, 9);
        if (kind < 3)
            array_set(values, i, sweep_int(s, -3, 3));
        else if (kind < 6 && !is_real(type))
            array_set(values, i, sweep_int(s, -70, 70));
        else if (kind < 8 && !is_real(type))
            array_set(values, i, kind == 6 ? -1e30 : 1e30);
    }
    return values;
}

void sweep_specials(sweep *s, array *values)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY, -0.0};
    for (int i = 0; is_real(values->info.type) && values->count && i < 6; i++) {
        int index = sweep_int(s, 0, (int)values->count - 1);
        array_set(values, index, specials[i % COUNT(specials)]);
    }
}

ac_list sweep_broadcast(sweep *s, int count, ac_list *shapes)
{
    ac_list shape = sweep_shape(s, sweep_int(s, 0, 5));
    if (shape.count && shape.count < 3 && sweep_one_in(s, 4))
        shape.values[sweep_int(s, 0, shape.count - 1)] *= 11;
    int whole = sweep_int(s, 0, count - 1);
    for (int i = 0; i < count; i++) {
        shapes[i] = shape;
        if (i == whole || sweep_one_in(s, 4))
            continue;
        shapes[i].count = sweep_one_in(s, 2) ? shape.count : sweep_int(s, 0, shape.count);
        for (int axis = 0; axis < shapes[i].count; axis++)
            shapes[i].values[axis] =
                sweep_one_in(s, 3) ? 1 : shape.values[axis + shape.count - shapes[i].count];
    }
    return shape;
}

void check_ulps(const float *results, const double *expected, const float *inputs, int count,
                double ulps)
{
    for (int i = 0; i < count; i++) {
        double got = results[i], wanted = expected[i];
        int exponent = 0;
        frexp(isfinite(wanted) ? wanted : 0, &exponent);
        double allowed =
            fmax(ldexp(ulps, exponent - FLT_MANT_DIG), FLT_MIN); /* subnormals may be 0 */
        if (!(got == (float)wanted || (isnan(got) && isnan(wanted)) ||
              (wanted != 0 && fabs(got - wanted) <= allowed)))
            FAIL("%.9g gives %.9g, not %.9g", inputs[i], got, wanted);
    }
}
