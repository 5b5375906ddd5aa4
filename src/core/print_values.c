/* Values in NumPy's notation, and their statistics. */
#include "core/printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NumPy's default print options. */
enum { SUMMARY_THRESHOLD = 1000, EDGE_ITEMS = 3, LINE_WIDTH = 75, MAX_DECIMALS = 8 };
enum { WORD_SIZE = 48 };

typedef struct array {
    ac_data_type type;
    int rank;
    int64_t shape[AC_MAX_RANK + 1];
    size_t strides[AC_MAX_RANK + 1];
    bool summarised;
} array;

typedef struct style {
    ac_data_type type;
    double smallest, largest; /* magnitudes, of finite values that are not 0 */
    bool scientific;
    int width; /* of a whole word */
    int decimals, exponent_digits;
} style;

static bool describe_array(ac_text *text, const ac_tensor_info *info, const void *first,
                           array *values)
{
    ac_status status = ac_tensor_info_validate(info);
    if (status == AC_OK && ac_format_planes(info->format) > 1)
        status = ac_fail(AC_ERROR_INVALID, "print each plane of %s", ac_format_name(info->format));
    if (status == AC_OK && !first && ac_tensor_info_elements(info) > 0)
        status = ac_fail(AC_ERROR_INVALID, "the first element is NULL");
    if (!ac_text_accepts(text, status))
        return false;
    *values = (array){.type = info->type, .rank = info->rank + (info->channels > 1)};
    for (int axis = 0; axis < info->rank; axis++) {
        values->shape[axis] = info->shape[axis];
        values->strides[axis] = ac_tensor_info_stride(info, axis);
    }
    values->shape[info->rank] = info->channels;
    values->strides[info->rank] = ac_data_type_size(info->type);
    return true;
}

static int64_t next_shown(const array *values, int axis, int64_t index)
{
    int64_t tail = values->shape[axis] - EDGE_ITEMS;
    return values->summarised && index + 1 == EDGE_ITEMS && tail > EDGE_ITEMS ? tail : index + 1;
}

static void visit(const array *values, int axis, const uint8_t *at,
                  void (*visitor)(void *state, const void *value), void *state)
{
    if (axis == values->rank)
        visitor(state, at);
    for (int64_t i = 0; axis < values->rank && i < values->shape[axis];
         i = next_shown(values, axis, i))
        visit(values, axis + 1, at + (size_t)i * values->strides[axis], visitor, state);
}

static bool is_float(ac_data_type type)
{
    return type == AC_TYPE_F16 || type == AC_TYPE_F32 || type == AC_TYPE_F64;
}

/* The fewest decimals that tell a value from its neighbours in its type. */
static int decimals_needed(const style *format, double value)
{
    int decimals = 0;
    for (; decimals < MAX_DECIMALS; decimals++) {
        char word[WORD_SIZE];
        uint64_t stored;
        snprintf(word, sizeof word, format->scientific ? "%.*e" : "%.*f", decimals, value);
        ac_scalar_store(format->type, &stored, strtod(word, NULL));
        if (ac_scalar_load(format->type, &stored) == value)
            break;
    }
    return decimals;
}

typedef struct float_parts {
    char mantissa[WORD_SIZE];
    int decimals, exponent;
} float_parts;

static float_parts split_float(const style *format, double value, int decimals)
{
    float_parts parts = {.decimals = decimals};
    char *digits = parts.mantissa;
    snprintf(digits, WORD_SIZE, format->scientific ? "%#.*e" : "%#.*f", decimals, value);
    char *end = digits + strcspn(digits, "e");
    parts.exponent = *end ? (int)strtol(end + 1, NULL, 10) : 0;
    for (; parts.decimals > 0 && end[-1] == '0'; end--)
        parts.decimals--;
    *end = '\0';
    return parts;
}

/* A word without its padding. Gives the number of spaces that belong after it. */
static int format_word(const style *format, const void *at, char word[WORD_SIZE])
{
    ac_text text = ac_text_in(word, WORD_SIZE);
    double value = ac_scalar_load(format->type, at);
    uint64_t bits = 0;
    memcpy(&bits, at, ac_data_type_size(format->type));
    if (format->type == AC_TYPE_BOOL) {
        ac_text_append(&text, "%s", bits ? " True" : "False");
    } else if (format->type == AC_TYPE_S64) {
        ac_text_append(&text, "%" PRId64, (int64_t)bits);
    } else if (format->type == AC_TYPE_U64 || format->type == AC_TYPE_SIZET) {
        ac_text_append(&text, "%" PRIu64, bits);
    } else if (!is_float(format->type) || !isfinite(value)) {
        ac_text_append(&text, "%.0f", isnan(value) ? fabs(value) : value);
    } else if (format->scientific) {
        float_parts parts = split_float(format, value, format->decimals);
        ac_text_append(&text, "%s%.*se%+0*d", parts.mantissa, format->decimals - parts.decimals,
                       "00000000", format->exponent_digits + 1, parts.exponent);
    } else {
        float_parts parts = split_float(format, value, decimals_needed(format, value));
        ac_text_append(&text, "%s", parts.mantissa);
        return format->decimals - parts.decimals;
    }
    return 0;
}

static void measure_range(void *state, const void *at)
{
    style *format = state;
    double magnitude = fabs(ac_scalar_load(format->type, at));
    if (isfinite(magnitude) && magnitude > 0) {
        format->smallest = fmin(format->smallest, magnitude);
        format->largest = fmax(format->largest, magnitude);
    }
}

static void measure_digits(void *state, const void *at)
{
    style *format = state;
    double value = ac_scalar_load(format->type, at);
    if (!isfinite(value))
        return;
    float_parts parts = split_float(format, value, decimals_needed(format, value));
    if (parts.decimals > format->decimals)
        format->decimals = parts.decimals;
    if (abs(parts.exponent) >= 100)
        format->exponent_digits = 3;
}

static void measure_width(void *state, const void *at)
{
    style *format = state;
    char word[WORD_SIZE];
    int width = format_word(format, at, word);
    width += (int)strlen(word);
    if (width > format->width)
        format->width = width;
}

static style choose_style(const array *values, const void *first)
{
    style format = {.type = values->type, .smallest = INFINITY, .exponent_digits = 2};
    if (is_float(values->type)) {
        double limit = values->type == AC_TYPE_F16 ? 1e3 : values->type == AC_TYPE_F32 ? 1e6 : 1e8;
        visit(values, 0, first, measure_range, &format);
        format.scientific = format.largest >= limit || format.smallest < 1e-4 ||
                            format.largest / format.smallest > 1e3;
        visit(values, 0, first, measure_digits, &format);
    }
    visit(values, 0, first, measure_width, &format);
    return format;
}

/* Spaces wait for the next word, so that no line ends in them. */
typedef struct row {
    int indent, column, spaces;
} row;

static void add_word(ac_text *text, row *line, const char *word, int width, int after)
{
    if (line->column > line->indent && line->column + 1 + width > LINE_WIDTH - line->indent) {
        ac_text_append(text, "\n");
        line->column = line->spaces = line->indent;
    } else if (line->column > line->indent) {
        line->column++, line->spaces++;
    }
    ac_text_append(text, "%*s", line->spaces + width - after, word);
    line->column += width, line->spaces = after;
}

static void add_axis(ac_text *text, const array *values, const style *format, int axis,
                     const uint8_t *first)
{
    row line = {axis + 1, axis + 1, 0};
    int breaks = values->rank - 1 - axis;
    ac_text_append(text, "[");
    for (int64_t i = 0, previous = -1; i < values->shape[axis];
         previous = i, i = next_shown(values, axis, i)) {
        const uint8_t *at = first + (size_t)i * values->strides[axis];
        bool skipped = i > previous + 1;
        if (breaks == 0) {
            char word[WORD_SIZE];
            int after = format_word(format, at, word);
            if (skipped)
                add_word(text, &line, "...", 3, 0);
            add_word(text, &line, word, format->width, after);
            continue;
        }
        for (int gap = (i > 0) + skipped; gap > 0; gap--)
            ac_text_append(text, "%.*s%*s%s", breaks, "\n\n\n\n\n\n\n\n", line.indent, "",
                           gap == 2 ? "..." : "");
        add_axis(text, values, format, axis + 1, at);
    }
    ac_text_append(text, "%*s]", line.spaces, "");
}

size_t ac_print_values(ac_output output, const ac_tensor_info *info, const void *first_element)
{
    ac_text text = ac_text_to(output);
    array values;
    if (!describe_array(&text, info, first_element, &values))
        return text.length;
    size_t count = ac_tensor_info_dense_size(info) / ac_data_type_size(info->type);
    if (count == 0) {
        ac_text_append(&text, "[]");
        return text.length;
    }
    values.summarised = count > SUMMARY_THRESHOLD;
    style format = choose_style(&values, first_element);
    if (values.rank > 0) {
        add_axis(&text, &values, &format, 0, first_element);
    } else {
        char word[WORD_SIZE];
        format_word(&format, first_element, word);
        ac_text_append(&text, "%s", word + (word[0] == ' '));
    }
    return text.length;
}

typedef struct statistics {
    ac_data_type type;
    double minimum, maximum, sum;
    int64_t finite, not_numbers, infinite;
} statistics;

static void accumulate(void *state, const void *at)
{
    statistics *totals = state;
    double value = ac_scalar_load(totals->type, at);
    totals->not_numbers += isnan(value) != 0;
    totals->infinite += isinf(value) != 0;
    if (!isfinite(value))
        return;
    totals->minimum = fmin(totals->minimum, value);
    totals->maximum = fmax(totals->maximum, value);
    totals->sum += value;
    totals->finite++;
}

size_t ac_print_statistics(ac_output output, const ac_tensor_info *info, const void *first_element)
{
    ac_text text = ac_text_to(output);
    array values;
    if (!describe_array(&text, info, first_element, &values))
        return text.length;
    statistics totals = {.type = info->type, .minimum = NAN, .maximum = NAN};
    if (ac_tensor_info_elements(info) > 0)
        visit(&values, 0, first_element, accumulate, &totals);
    int digits = is_float(info->type) ? 7 : 15;
    ac_text_append(&text, "min %.*g, max %.*g, mean %.7g, NaN %" PRId64 ", infinite %" PRId64,
                   digits, totals.minimum, digits, totals.maximum,
                   totals.finite ? totals.sum / (double)totals.finite : NAN, totals.not_numbers,
                   totals.infinite);
    return text.length;
}
