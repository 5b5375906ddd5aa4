#include <arm_compute/utils/compare.h>

#include "values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool holds_wide_integers(const ac_values *values)
{
    return values->value_size == 8 && values->info.type != AC_TYPE_F64 &&
           values->info.quantization.scale == 0;
}

static double difference_at(const ac_values *actual, const ac_values *expected, size_t index)
{
    double first = ac_values_real(actual, index), second = ac_values_real(expected, index);
    if (isnan(first) || isnan(second))
        return isnan(first) && isnan(second) ? 0 : INFINITY;
    if (first != second)
        return fabs(first - second);
    if (!holds_wide_integers(actual) || !holds_wide_integers(expected))
        return 0;
    /* Beyond 2^53, neighbouring integers share a double. */
    uint64_t first_bits, second_bits;
    memcpy(&first_bits, actual->data + index * 8, 8);
    memcpy(&second_bits, expected->data + index * 8, 8);
    return fabs((double)(int64_t)(first_bits - second_bits));
}

static ac_status compare(const ac_values *actual, const ac_values *expected,
                         ac_tensor_difference *result)
{
    ac_list shape = ac_value_shape(&actual->info), expected_shape = ac_value_shape(&expected->info);
    if (!ac_shapes_match(shape, expected_shape))
        return ac_fail(AC_ERROR_INVALID, "compare: the shape is %s, but %s was expected",
                       ac_list_as_text(shape).text, ac_list_as_text(expected_shape).text);
    *result = (ac_tensor_difference){.values = (int64_t)actual->count};
    size_t worst = 0;
    double magnitude = 0;
    for (size_t i = 0; i < actual->count; i++) {
        double difference = difference_at(actual, expected, i);
        double reference = fabs(ac_values_real(expected, i));
        if (isfinite(reference) && reference > magnitude)
            magnitude = reference;
        result->nans += isnan(ac_values_real(actual, i)) != 0;
        result->different += difference != 0;
        if (difference > result->max_difference)
            result->max_difference = difference, worst = i;
    }
    if (result->different > 0)
        result->relative_error = magnitude > 0 ? result->max_difference / magnitude : INFINITY;
    if (actual->count > 0) {
        result->worst.position = ac_position_of(worst, shape);
        result->worst.actual = ac_values_real(actual, worst);
        result->worst.expected = ac_values_real(expected, worst);
    }
    return AC_OK;
}

ac_status ac_tensor_compare(ac_tensor *actual, ac_tensor *expected,
                            ac_tensor_difference *difference)
{
    if (!difference)
        return ac_fail(AC_ERROR_INVALID, "ac_tensor_compare: difference is NULL");
    ac_values first = {0}, second = {0};
    ac_status status = ac_values_read(actual, &first);
    if (status == AC_OK)
        status = ac_values_read(expected, &second);
    if (status == AC_OK)
        status = compare(&first, &second, difference);
    free(first.data);
    free(second.data);
    return status;
}

ac_status ac_tensor_check_close(ac_tensor *actual, ac_tensor *expected, double tolerance)
{
    ac_tensor_difference result = {0};
    AC_TRY(ac_tensor_compare(actual, expected, &result));
    if (result.relative_error <= tolerance)
        return AC_OK;
    return ac_fail(AC_ERROR_INVALID,
                   "%" PRId64 " of %" PRId64 " values differ; the worst, at %s, is %.9g and not "
                   "%.9g: a relative error of %.3g, above %g",
                   result.different, result.values, ac_list_as_text(result.worst.position).text,
                   result.worst.actual, result.worst.expected, result.relative_error, tolerance);
}
