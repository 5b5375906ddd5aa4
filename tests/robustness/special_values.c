/* NaN and the infinities, at every place of lines that end at every place of a vector. The sweeps
 * of arithmetic, casts, quantisation and activations have them among their values. */
#include "harness/array.h"
#include "harness/contexts.h"
#include "harness/test.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_LENGTH = 300 };

static const double specials[][2] = {
    {NAN, 1},
    {NAN, INFINITY},
    {NAN, NAN},
    {INFINITY, 1},
    {-INFINITY, 1},
    {INFINITY, INFINITY},
    {INFINITY, -INFINITY},
};

/* Fills `result`, which is as long as the line, from the start. */
typedef void reference(const double *line, int length, double *result);

typedef struct rule {
    const char *name, *params[2]; /* for lines along the last axis, and along axis 1 */
    reference *expect;
    bool gives_indices;
} rule;

static int place_of_extreme(const double *line, int length, double sign)
{
    int best = 0;
    for (int i = 1; i < length && !isnan(line[best]); i++)
        best = isnan(line[i]) || sign * line[i] > sign * line[best] ? i : best;
    return best;
}

static void arg_max(const double *line, int length, double *result)
{
    *result = place_of_extreme(line, length, 1);
}

static void arg_min(const double *line, int length, double *result)
{
    *result = place_of_extreme(line, length, -1);
}

static void largest(const double *line, int length, double *result)
{
    *result = line[place_of_extreme(line, length, 1)];
}

static void smallest(const double *line, int length, double *result)
{
    *result = line[place_of_extreme(line, length, -1)];
}

static void mean(const double *line, int length, double *result)
{
    *result = 0;
    for (int i = 0; i < length; i++)
        *result += line[i] / length;
}

static void log_sum_exp(const double *line, int length, double *result)
{
    double sum = 0;
    for (int i = 0; i < length; i++)
        sum += exp(line[i]);
    *result = log(sum);
}

static void log_softmax(const double *line, int length, double *result)
{
    double total;
    log_sum_exp(line, length, &total);
    for (int i = 0; i < length; i++)
        result[i] = isfinite(total) ? line[i] - total : NAN;
}

static void softmax(const double *line, int length, double *result)
{
    log_softmax(line, length, result);
    for (int i = 0; i < length; i++)
        result[i] = exp(result[i]);
}

static double value_in(int line, int place, int length)
{
    const double *pair = specials[line % COUNT(specials)];
    int first = line / COUNT(specials) * (length > 32 ? length / 8 : 1);
    return line >= COUNT(specials) * (length > 32 ? 9 : length) ? -INFINITY
           : place == first % length                            ? pair[0]
           : place == (first + length / 2) % length             ? pair[1]
                                                                : (line + place * 3) % 7 - 3;
}

typedef struct trial {
    ac_context *context;
    const rule *rule;
    ac_data_type type;
    int length;
    bool across; /* the lines lie along axis 1 */
} trial;

static void check_lines(void *argument)
{
    const trial *t = argument;
    int length = t->length, lines = COUNT(specials) * (length > 32 ? 9 : length) + 1;
    array src = array_of(ac_array_info(t->type, t->across ? AC_LIST(1, length, 1, lines)
                                                          : AC_LIST(1, lines, 1, length)));
    for (int line = 0; line < lines; line++)
        for (int i = 0; i < length; i++)
            array_set(&src, t->across ? i * lines + line : line * length + i,
                      value_in(line, i, length));
    ac_tensor *input = test_tensor(t->context, src.info, src.values);
    ac_tensor *outputs[2] = {0};
    ac_tensor *output = outputs[t->rule->gives_indices] = test_empty_tensor(t->context);
    ac_function **function = test_function();
    CHECK_OK(ac_configure_by_name(t->rule->name, &input, 1, outputs, 1 + t->rule->gives_indices,
                                  t->rule->params[t->across], function));
    CHECK_OK(ac_function_run(*function));

    array actual = array_from_tensor(output), expected = array_of(actual.info);
    int results = (int)actual.count / lines;
    for (int line = 0; line < lines; line++) {
        double values[MAX_LENGTH], result[MAX_LENGTH];
        for (int i = 0; i < length; i++)
            values[i] = value_in(line, i, length);
        t->rule->expect(values, length, result);
        for (int i = 0; i < results; i++)
            array_set(&expected, t->across ? i * lines + line : line * results + i, result[i]);
    }
    array_check(&actual, &expected, t->type == AC_TYPE_F16 ? 2e-3 : 1e-5);
}

static void check_rule(rule wanted)
{
    static const int lengths[] = {1, 3, 21, 70, MAX_LENGTH};
    FOR_EACH_CONTEXT (context) {
        bool has_halves = ac_context_target(context) == AC_TARGET_CPU || getenv("AC_TEST_FULL");
        for (int i = 0; i < (has_halves ? 4 : 2) * COUNT(lengths); i++) {
            int form = i / COUNT(lengths);
            trial t = {context, &wanted, form / 2 ? AC_TYPE_F16 : AC_TYPE_F32,
                       lengths[i % COUNT(lengths)], form % 2};
            if (!wanted.params[t.across] || (test_is_small() && t.length == MAX_LENGTH))
                continue;
            test_note("%s %s on %s of %d, %s", wanted.name, wanted.params[t.across],
                      ac_data_type_name(t.type), t.length, ac_isa_name(ac_context_isa(context)));
            test_in_scope(check_lines, &t);
        }
    }
}

#define ALONG(key, others) {key "=3 " others, key "=1 " others}

TEST(pooling_spreads_nan)
{
    check_rule((rule){"pooling", {NULL, "kind=max"}, .expect = largest});
    check_rule((rule){"pooling", {NULL, "kind=average"}, .expect = mean});
}

TEST(reductions_spread_nan)
{
    const char *name = "reduction_operation";
    check_rule((rule){name, ALONG("axes", "kind=max"), .expect = largest});
    check_rule((rule){name, ALONG("axes", "kind=min"), .expect = smallest});
    check_rule((rule){name, ALONG("axes", "kind=mean"), .expect = mean});
    check_rule((rule){name, ALONG("axes", "kind=log_sum_exp"), .expect = log_sum_exp});
}

TEST(the_first_nan_is_the_extreme)
{
    check_rule((rule){"arg_min_max", ALONG("axis", ""), .expect = arg_max});
    check_rule((rule){"arg_min_max", ALONG("axis", "smallest=1"), .expect = arg_min});
    check_rule((rule){"top_k", ALONG("axis", "k=1"), arg_max, true});
}

TEST(softmax_masks_with_minus_infinity_and_is_otherwise_nan)
{
    check_rule((rule){"softmax", ALONG("axis", ""), .expect = softmax});
    check_rule((rule){"log_softmax", ALONG("axis", ""), .expect = log_softmax});
}
