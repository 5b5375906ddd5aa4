#include "harness/sweep.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct operands {
    array *queries, *keys, *values, *mask, *bias, *lengths, *past_keys, *past_values, *cosines,
        *sines;
} operands;

static ac_status configure(ac_tensor **in, ac_tensor **out, const void *params,
                           ac_function **function)
{
    ac_attention_extras extras = {
        .mask = in[3],
        .bias = in[4],
        .lengths = in[5],
        .past_keys = in[6],
        .past_values = in[7],
        .cosines = in[8],
        .sines = in[9],
        .present_keys = out[1],
        .present_values = out[2],
    };
    return ac_attention_configure(in[0], in[1], in[2], &extras, out[0], params, function);
}

static ac_tensor_info floats(ac_list shape)
{
    return ac_array_info(AC_TYPE_F32, shape);
}

/* The index of a value of up to four axes, which broadcast. */
static int64_t at(const array *of, int64_t batch, int64_t head, int64_t row, int64_t column)
{
    int64_t position[] = {batch, head, row, column}, index = 0;
    for (int axis = 0; axis < of->info.rank; axis++)
        index = index * of->info.shape[axis] +
                position[axis + 4 - of->info.rank] % of->info.shape[axis];
    return index;
}

/* Value `column` of a row that starts at `start`, turned by the angles from `angles` on. */
static double rotated(const array *src, int64_t start, int64_t column, int64_t pairs,
                      bool interleaved, const array *cosines, const array *sines, int64_t angles,
                      bool by_value)
{
    if (column >= 2 * pairs)
        return array_get(src, start + column);
    bool is_second = interleaved ? column % 2 : column >= pairs;
    int64_t partner = column + (is_second ? -1 : 1) * (interleaved ? 1 : pairs);
    angles += by_value ? column : interleaved ? column / 2 : column % pairs;
    return array_get(src, start + column) * array_get(cosines, angles) +
           (is_second ? 1 : -1) * array_get(src, start + partner) * array_get(sines, angles);
}

static int64_t length_of(const operands *in, int64_t batch, int64_t all_keys)
{
    return in->lengths ? (int64_t)array_get(in->lengths, batch) : all_keys;
}

static int64_t first_new_key(const operands *in, int64_t batch, int64_t all_keys)
{
    int64_t before = length_of(in, batch, all_keys) - in->keys->info.shape[2];
    return in->past_keys && before > 0 ? before : 0;
}

/* The past, and then the new rows in their places. Queries only take their angles from those. */
static array staged(const operands *in, const ac_attention_params *params, const array *given,
                    const array *past, int64_t all_keys)
{
    const int64_t *shape = given->info.shape;
    bool is_query = given == in->queries;
    int64_t pairs = in->cosines && given != in->values ? in->cosines->info.shape[1] : 0;
    array whole =
        array_of(floats(AC_LIST(shape[0], shape[1], is_query ? shape[2] : all_keys, shape[3])));
    for (int64_t i = 0; i < shape[0] * shape[1] * shape[3]; i++) {
        int64_t b = i / shape[3] / shape[1], h = i / shape[3] % shape[1], x = i % shape[3];
        for (int64_t row = 0; past && row < past->info.shape[2]; row++)
            array_set(&whole, at(&whole, b, h, row, x), array_get(past, at(past, b, h, row, x)));
        for (int64_t row = 0; row < shape[2]; row++) {
            int64_t place = first_new_key(in, b, all_keys) + row;
            array_set(&whole, at(&whole, b, h, is_query ? row : place, x),
                      rotated(given, at(given, b, h, row, 0), x, pairs, params->interleaved,
                              in->cosines, in->sines, place * pairs, false));
        }
    }
    return whole;
}

static double masked(const operands *in, const ac_attention_params *params, double score, int64_t b,
                     int64_t h, int64_t query, int64_t key)
{
    if (params->softcap != 0)
        score = params->softcap * tanh(score / params->softcap);
    if (in->mask &&
        (array_get(in->mask, at(in->mask, b, h, query, key)) != 0) == params->mask_hides)
        score = params->masked_score != 0 ? params->masked_score : -INFINITY;
    return in->bias ? (float)(score + array_get(in->bias, at(in->bias, b, h, query, key))) : score;
}

static void attend(const operands *in, const ac_attention_params *params, const array *queries,
                   const array *keys, const array *values, array *dst)
{
    const int64_t *shape = queries->info.shape, all_keys = keys->info.shape[2];
    int64_t group = shape[1] / keys->info.shape[1], value_size = values->info.shape[3];
    double *scores = test_allocate((size_t)(all_keys + 1) * sizeof *scores);
    double scale = params->scale != 0 ? params->scale : 1 / sqrt((double)shape[3]);
    for (int64_t i = 0; i < dst->count / value_size; i++) {
        int64_t b = i / shape[2] / shape[1], h = i / shape[2] % shape[1], query = i % shape[2];
        int64_t length = length_of(in, b, all_keys), own = at(queries, b, h, query, 0);
        int64_t place =
            query + (params->aligns_first ? first_new_key(in, b, all_keys) : length - shape[2]);
        double largest = -INFINITY, total = 0;
        for (int64_t key = 0; key < length; key++) {
            double sum = 0;
            for (int64_t x = 0, row = at(keys, b, h / group, key, 0); x < shape[3]; x++)
                sum += array_get(queries, own + x) * array_get(keys, row + x);
            bool is_seen = (!params->causal || key <= place) &&
                           (!params->window || key > place - params->window);
            scores[key] = is_seen ? masked(in, params, scale * sum, b, h, query, key) : -INFINITY;
            largest = fmax(largest, scores[key]);
        }
        for (int64_t key = 0; key < length; key++)
            total += scores[key] = largest > -INFINITY ? exp(scores[key] - largest) : 0;
        int64_t first = params->transpose_dst ? at(dst, b, query, h, 0) : at(dst, b, h, query, 0);
        for (int64_t x = 0; x < value_size; x++) {
            double sum = 0;
            for (int64_t key = 0, row = length ? at(values, b, h / group, 0, x) : 0; key < length;
                 key++)
                sum += scores[key] * array_get(values, row + key * value_size);
            array_set(dst, first + x,
                      total != 0                              ? sum / total
                      : params->nan_if_all_hidden && all_keys ? NAN
                                                              : 0);
        }
    }
}

/* A shape that broadcasts to the scores'. */
static ac_list mask_shape(sweep *s, ac_list scores)
{
    ac_list shape = {.count = sweep_int(s, 1, 4)};
    for (int axis = 0; axis < shape.count; axis++)
        shape.values[axis] = sweep_one_in(s, axis == shape.count - 1 ? 8 : 2)
                                 ? 1
                                 : scores.values[axis + 4 - shape.count];
    return shape;
}

static void draw_masks(sweep *s, operands *in, ac_attention_params *params, ac_list scores)
{
    in->mask = sweep_one_in(s, 3)
                   ? sweep_input(s, ac_array_info(AC_TYPE_BOOL, mask_shape(s, scores)))
                   : sweep_no_input(s);
    in->bias =
        sweep_one_in(s, 2) ? sweep_input(s, floats(mask_shape(s, scores))) : sweep_no_input(s);
    for (int64_t i = 0; in->bias && i < in->bias->count; i++)
        if (sweep_one_in(s, 9))
            array_set(in->bias, i, -INFINITY);
    params->mask_hides = sweep_one_in(s, 2);
    params->masked_score = (const float[]){0, -FLT_MAX, -3}[sweep_int(s, 0, 2)];
    params->nan_if_all_hidden = sweep_one_in(s, 4);
    params->causal = sweep_one_in(s, 2);
    params->aligns_first = sweep_one_in(s, 2);
    params->window = sweep_one_in(s, 4) ? sweep_int(s, 1, (int)scores.values[3] + 1) : 0;
}

typedef struct sizes {
    int batch, key_heads, group, queries, new_keys, size, value_size;
    int past; /* or -1 */
} sizes;

static void expect_attention(sweep *s, sizes n)
{
    ac_attention_params *params = sweep_params(s, sizeof *params);
    bool has_lengths = sweep_one_in(s, 2), has_past = n.past >= 0;
    bool turns = n.queries == n.new_keys && n.size > 1 && sweep_one_in(s, 2);
    bool has_presents = sweep_one_in(s, has_past ? 2 : 8);
    bool shares_keys = !has_lengths && !has_past && !turns && !has_presents && sweep_one_in(s, 3);
    params->fixed_capacity = has_lengths && n.past >= n.new_keys && sweep_one_in(s, 2);
    params->scale = sweep_one_in(s, 2) ? 0 : 0.75f;
    params->softcap = sweep_one_in(s, 5) ? 1.5f : 0;
    params->interleaved = sweep_one_in(s, 2);
    params->transpose_dst = sweep_one_in(s, 2);
    int heads = n.key_heads * n.group, key_batch = shares_keys ? 1 : n.batch;
    int all_keys = (has_past ? n.past : 0) + (params->fixed_capacity ? 0 : n.new_keys);

    operands in;
    in.queries = sweep_input(s, floats(AC_LIST(n.batch, heads, n.queries, n.size)));
    in.keys = sweep_input(s, floats(AC_LIST(key_batch, n.key_heads, n.new_keys, n.size)));
    in.values = sweep_input(s, floats(AC_LIST(key_batch, n.key_heads, n.new_keys, n.value_size)));
    draw_masks(s, &in, params, AC_LIST(n.batch, heads, n.queries, all_keys));
    in.lengths = has_lengths ? sweep_input(s, ac_array_info(AC_TYPE_S32, AC_LIST(n.batch)))
                             : sweep_no_input(s);
    for (int b = 0; has_lengths && b < n.batch; b++)
        array_set(in.lengths, b, sweep_int(s, sweep_one_in(s, 4) ? 0 : all_keys / 2, all_keys));
    for (int i = 0; i < 2; i++) {
        ac_list shape = AC_LIST(n.batch, n.key_heads, n.past, i ? n.value_size : n.size);
        *(i ? &in.past_values : &in.past_keys) =
            has_past ? sweep_input(s, floats(shape)) : sweep_no_input(s);
    }
    ac_tensor_info angles = floats(AC_LIST(all_keys, turns ? sweep_int(s, 1, n.size / 2) : 1));
    in.cosines = turns ? sweep_input(s, angles) : sweep_no_input(s);
    in.sines = turns ? sweep_input(s, angles) : sweep_no_input(s);

    array queries = staged(&in, params, in.queries, NULL, all_keys);
    array joined[] = {staged(&in, params, in.keys, in.past_keys, all_keys),
                      staged(&in, params, in.values, in.past_values, all_keys)};
    ac_list shape = params->transpose_dst ? AC_LIST(n.batch, n.queries, heads, n.value_size)
                                          : AC_LIST(n.batch, heads, n.queries, n.value_size);
    attend(&in, params, &queries, &joined[0], &joined[1], sweep_output(s, floats(shape)));
    for (int i = 0; has_presents && i < 2; i++)
        memcpy(sweep_output(s, joined[i].info)->values, joined[i].values,
               (size_t)joined[i].count * sizeof(float));
    s->tolerance = 1e-5;
    s->implementation = n.queries * n.group <= 12 ? "direct" : "tiled";
}

static sizes small_sizes(sweep *s)
{
    sizes n = {.past = -1};
    n.batch = sweep_int(s, 1, 2);
    n.key_heads = sweep_int(s, 1, 2);
    n.group = sweep_int(s, 1, 3);
    n.size = sweep_int(s, 1, 36);
    n.value_size = sweep_int(s, 1, 36);
    return n;
}

SWEEP(attention_of_few_queries, 131, configure(in, out, params, function))
{
    sizes n = small_sizes(s);
    n.queries = n.new_keys = sweep_int(s, 1, 4);
    if (sweep_one_in(s, 2))
        n.past = sweep_length(s) - 1;
    else
        n.new_keys = sweep_length(s) - 1;
    if (sweep_one_in(s, 3))
        n.size = n.value_size = sweep_int(s, 60, sweep_one_in(s, 3) ? 280 : 140);
    expect_attention(s, n);
}

SWEEP(attention_of_many_queries, 66, configure(in, out, params, function))
{
    sizes n = small_sizes(s);
    n.queries = n.new_keys = sweep_int(s, 13, 30);
    if (sweep_one_in(s, 3))
        n.past = sweep_length(s) - 1;
    else if (!sweep_one_in(s, 4))
        n.new_keys = sweep_length(s);
    if (sweep_one_in(s, 6))
        n.value_size = sweep_int(s, 60, 140);
    expect_attention(s, n);
}

/* Several blocks of keys, chunks of queries, and parts for threads. */
SWEEP(attention_of_long_sequences, 16, configure(in, out, params, function))
{
    sizes n = {.batch = 1, .key_heads = 1, .group = 2, .size = 6, .value_size = 5};
    n.queries = n.new_keys = s->number % 2 ? 2 : s->number % 8 ? 40 : 280;
    n.past = sweep_int(s, 260, 560) - n.queries / 2;
    expect_attention(s, n);
}

SWEEP(rotary_embedding, 66,
      ac_rotary_embedding_configure(in[0], in[1], in[2], out[0], params, function))
{
    ac_rotary_embedding_params *params = sweep_params(s, sizeof *params);
    ac_list shape = sweep_shape(s, sweep_int(s, 1, 4));
    int64_t pairs = (sweep_length(s) + 1) / 2, rest = sweep_one_in(s, 2) ? sweep_int(s, 1, 5) : 0;
    int64_t size = shape.values[shape.count - 1] = 2 * pairs + rest;
    bool by_value = sweep_one_in(s, 2);
    params->rotated = rest ? 2 * (int)pairs : 0;
    params->interleaved = sweep_one_in(s, 2);
    ac_list angles = {.count = sweep_int(s, 1, shape.count)};
    for (int back = 1; back <= angles.count; back++)
        angles.values[angles.count - back] = back == 1 ? pairs * (1 + by_value)
                                             : sweep_one_in(s, 3)
                                                 ? 1
                                                 : shape.values[shape.count - back];
    array *src = sweep_input(s, floats(shape)), *cosines = sweep_input(s, floats(angles));
    array *sines = sweep_input(s, floats(angles)), *dst = sweep_output(s, src->info);
    int64_t rows = shape.count > 1 ? shape.values[shape.count - 2] : 1;
    int64_t heads = shape.count > 2 ? shape.values[shape.count - 3] : 1;
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t row = i / size;
        int64_t first = at(cosines, row / rows / heads, row / rows % heads, row % rows, 0);
        array_set(dst, i,
                  rotated(src, row * size, i % size, pairs, params->interleaved, cosines, sines,
                          first, by_value));
    }
    s->tolerance = 1e-6;
    s->in_place = true;
    s->implementation = "rows";
}

enum { HEADS = 2, SIZE = 3, CAPACITY = 20 };

static ac_tensor *view_of_rows(ac_tensor *tensor, int64_t first, int64_t rows)
{
    ac_tensor *view;
    CHECK_OK(ac_tensor_view(tensor, AC_LIST(0, 0, first, 0), AC_LIST(1, HEADS, rows, SIZE), &view));
    return test_keep(view);
}

static ac_tensor *sequence(ac_context *context, double frequency)
{
    array values = array_of(floats(AC_LIST(1, HEADS, CAPACITY, SIZE)));
    for (int64_t i = 0; i < values.count; i++)
        array_set(&values, i, frequency != 0 ? sin(frequency * (double)i) : NAN);
    return test_tensor(context, values.info, values.values);
}

static void run_causal(ac_tensor *queries, ac_tensor *keys, ac_tensor *values,
                       const ac_attention_extras *extras, ac_tensor *dst)
{
    ac_function **function = test_function();
    CHECK_OK(ac_attention_configure(queries, keys, values, extras, dst,
                                    &(ac_attention_params){.causal = true}, function));
    CHECK_OK(ac_function_run(*function));
}

/* The caches start as NaN, so a row that is read before it is written shows. */
TEST(steps_that_append_in_place_give_the_attention_of_the_whole_sequence)
{
    FOR_EACH_CONTEXT (context) {
        ac_tensor *queries = sequence(context, 1), *keys = sequence(context, 2);
        ac_tensor *values = sequence(context, 3), *caches[2], *results[2];
        for (int i = 0; i < 2; i++) {
            caches[i] = sequence(context, 0);
            results[i] = sequence(context, 0);
        }
        run_causal(queries, keys, values, NULL, results[0]);
        for (int past = 0, count = 2; past < CAPACITY; past += count, count = past == 2 ? 15 : 1) {
            ac_attention_extras extras = {
                .past_keys = view_of_rows(caches[0], 0, past),
                .past_values = view_of_rows(caches[1], 0, past),
                .present_keys = view_of_rows(caches[0], 0, past + count),
                .present_values = view_of_rows(caches[1], 0, past + count),
            };
            run_causal(view_of_rows(queries, past, count), view_of_rows(keys, past, count),
                       view_of_rows(values, past, count), &extras,
                       view_of_rows(results[1], past, count));
        }
        ac_tensor *pairs[][2] = {{results[1], results[0]}, {caches[0], keys}, {caches[1], values}};
        for (int i = 0; i < COUNT(pairs); i++) {
            array actual = array_from_tensor(pairs[i][0]),
                  expected = array_from_tensor(pairs[i][1]);
            array_check(&actual, &expected, i ? 0 : 1e-6);
        }
    }
}

TEST(a_length_beyond_a_cache_fails_the_run_and_writes_no_row)
{
    FOR_EACH_CONTEXT (context) {
        for (int32_t length = -1; length <= CAPACITY + 1; length += CAPACITY + 2) {
            ac_tensor *row = view_of_rows(sequence(context, 1), 0, 1);
            ac_attention_extras extras = {
                .lengths = test_tensor(context, ac_array_info(AC_TYPE_S32, AC_LIST(1)), &length)};
            extras.past_keys = extras.present_keys = sequence(context, 2);
            extras.past_values = extras.present_values = sequence(context, 2);
            ac_function **function = test_function();
            CHECK_OK(ac_attention_configure(row, row, row, &extras, test_empty_tensor(context),
                                            &(ac_attention_params){.fixed_capacity = true},
                                            function));
            ac_status status = ac_function_run(*function);
            CHECK_ERROR(status == AC_OK ? ac_context_wait(context) : status, AC_ERROR_INVALID,
                        "is outside axis 2, of size 20");
            array cache = array_from_tensor(extras.past_keys);
            array before = array_from_tensor(sequence(context, 2));
            array_check(&cache, &before, 0);
        }
    }
}

TEST(attention_says_which_operand_does_not_fit)
{
    ac_context *context = test_context();
    ac_tensor *x = sequence(context, 1), *fewer = view_of_rows(x, 0, 5),
              *cache = sequence(context, 1);
    ac_tensor *angles = test_tensor(context, floats(AC_LIST(CAPACITY - 1, 1)), NULL);
    const struct {
        ac_tensor *values;
        ac_attention_extras extras;
        ac_attention_params params;
        const char *message;
    } cases[] = {
        {fewer, .message = "values [1,2,5,3] do not fit"},
        {x, {.bias = fewer}, .message = "does not broadcast to the scores"},
        {x, {.past_keys = fewer}, .message = "past_keys and past_values come together"},
        {x, {.past_keys = fewer, .past_values = x}, .message = "past_values"},
        {x, {.cosines = angles, .sines = angles}, .message = "at least 20 rows"},
        {x, .params.fixed_capacity = true, .message = "needs a past and lengths"},
        {x, .params.softcap = -1, .message = "softcap is -1"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        CHECK_ERROR(ac_attention_configure(x, x, cases[i].values, &cases[i].extras,
                                           test_empty_tensor(context), &cases[i].params, NULL),
                    AC_ERROR_INVALID, cases[i].message);

    ac_attention_extras shifted = {.past_keys = view_of_rows(cache, 1, 5),
                                   .past_values = fewer,
                                   .present_keys = view_of_rows(cache, 0, 10)};
    CHECK_ERROR(ac_attention_configure(fewer, fewer, fewer, &shifted, test_empty_tensor(context),
                                       NULL, NULL),
                AC_ERROR_INVALID, "overlaps past_keys");
}
