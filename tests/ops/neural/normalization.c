#include "core/geometry.h"
#include "ops/activations.h"

#include <math.h>

static int64_t extent(const ac_tensor_info *info, int first, int end)
{
    int64_t product = 1;
    for (int axis = first; axis < end; axis++)
        product *= info->shape[axis];
    return product;
}

static array *optional_input(sweep *s, ac_list shape)
{
    return sweep_one_in(s, 4) ? sweep_no_input(s)
                              : sweep_input(s, ac_array_info(AC_TYPE_F32, shape));
}

static double get_or(const array *from, int64_t index, double absent)
{
    return from ? array_get(from, index) : absent;
}

/* Value i belongs to set (i / block, i / step % sets). */
typedef struct partition {
    int64_t block, step, sets;
} partition;

typedef struct moments {
    double count, mean, squares;
} moments;

static int64_t set_of(partition by, int64_t i)
{
    return i / by.block * by.sets + i / by.step % by.sets;
}

static moments *measure(const array *src, partition by, bool centred)
{
    int64_t bytes = src->count / by.block * by.sets * (int64_t)sizeof(moments);
    moments *all = array_of(ac_array_info(AC_TYPE_U8, AC_LIST(bytes))).values;
    for (int64_t i = 0; i < src->count; i++) {
        moments *set = &all[set_of(by, i)];
        set->count++;
        set->mean += centred ? (array_get(src, i) - set->mean) / set->count : 0;
    }
    for (int64_t i = 0; i < src->count; i++)
        all[set_of(by, i)].squares += pow(array_get(src, i) - all[set_of(by, i)].mean, 2);
    return all;
}

static double factor_of(moments set, double epsilon)
{
    return 1 / sqrt(set.squares / set.count + epsilon);
}

SWEEP(layer_normalization, 131,
      ac_layer_normalization_configure(in[0], in[1], in[2], out[0], out[1], out[2], params,
                                       function))
{
    ac_layer_normalization_params *params = sweep_params(s, sizeof *params);
    ac_list shape = sweep_shape(s, sweep_int(s, 1, 4)), inner = {0}, outer = shape;
    int axis = sweep_int(s, 0, shape.count - 1);
    params->axis = axis == shape.count - 1 ? (ac_list){0} : AC_LIST(axis - shape.count);
    params->rms = sweep_one_in(s, 3);
    params->epsilon = 0.01f;
    for (int i = axis; i < shape.count; i++) {
        inner.values[inner.count++] = shape.values[i];
        outer.values[i] = 1;
    }
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, shape));
    array *scale = optional_input(s, inner), *bias = optional_input(s, inner);
    array *dst = sweep_output(s, src->info);
    ac_tensor_info statistics = ac_array_info(AC_TYPE_F32, outer);
    array *mean = sweep_one_in(s, 2) ? sweep_no_output(s) : sweep_output(s, statistics);
    array *inverse = sweep_one_in(s, 2) ? sweep_no_output(s) : sweep_output(s, statistics);
    sweep_fill(s, src, 0, 2);

    int64_t length = extent(&src->info, axis, shape.count);
    moments *sets = measure(src, (partition){length, 1, 1}, !params->rms);
    for (int64_t i = 0; i < src->count; i++) {
        moments set = sets[i / length];
        double value = (array_get(src, i) - set.mean) * factor_of(set, 0.01);
        array_set(dst, i, value * get_or(scale, i % length, 1) + get_or(bias, i % length, 0));
        if (mean)
            array_set(mean, i / length, set.mean);
        if (inverse)
            array_set(inverse, i / length, factor_of(set, 0.01));
    }
    s->tolerance = 4e-6;
    s->in_place = true;
    s->implementation = "moments";
}

/* `groups` is NULL for one in each channel. */
static void group_case(sweep *s, int *groups, ac_activation activation)
{
    int64_t width = groups ? sweep_int(s, 1, 5) : 1;
    int64_t channels = width * (sweep_one_in(s, 8) ? sweep_length(s) + 20 : sweep_int(s, 1, 9));
    int64_t batch = sweep_int(s, 1, 2), height = sweep_int(s, 1, 3);
    ac_tensor_info info = nhwc_info(AC_TYPE_F32, sweep_int(s, 0, 1), batch, height,
                                    channels > 45 ? 5 : sweep_length(s), channels);
    array *src = sweep_input(s, info);
    array *scale = optional_input(s, AC_LIST(channels)),
          *bias = optional_input(s, AC_LIST(channels));
    array *dst = sweep_output(s, info);
    if (groups)
        *groups = (int)(channels / width);

    int64_t step = info.layout == AC_LAYOUT_NCHW ? extent(&info, 2, 4) : 1;
    partition by = {src->count / batch, step * width, channels / width};
    moments *sets = measure(src, by, true);
    for (int64_t i = 0; i < src->count; i++) {
        moments set = sets[set_of(by, i)];
        int64_t c = i / step % channels;
        double value = (array_get(src, i) - set.mean) * factor_of(set, 0.01);
        array_set(dst, i, activate(activation, value * get_or(scale, c, 1) + get_or(bias, c, 0)));
    }
    s->tolerance = 4e-6;
    s->in_place = true;
    s->implementation = "moments";
}

SWEEP(group_normalization, 100,
      ac_group_normalization_configure(in[0], in[1], in[2], out[0], params, function))
{
    ac_group_normalization_params *params = sweep_params(s, sizeof *params);
    params->epsilon = 0.01f;
    params->activation.kind = sweep_one_in(s, 2) ? AC_ACTIVATION_SILU : AC_ACTIVATION_NONE;
    group_case(s, &params->groups, params->activation);
}

SWEEP(instance_normalization, 50,
      ac_instance_normalization_configure(in[0], in[1], in[2], out[0], params, function))
{
    ac_instance_normalization_params *params = sweep_params(s, sizeof *params);
    params->epsilon = 0.01f;
    params->activation.kind = sweep_one_in(s, 2) ? AC_ACTIVATION_RELU : AC_ACTIVATION_NONE;
    group_case(s, NULL, params->activation);
}

/* Around 4096 a float's square is a whole number, so the mean of the squares would hold nothing of
 * a variance near 1. The values mirror each other, which makes their mean exact. */
SWEEP(mean_std_dev_normalization_far_from_zero, 20,
      ac_mean_std_dev_normalization_configure(in[0], out[0], params, function))
{
    int64_t length = s->number == 1 ? 10002 : 2 * sweep_length(s);
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(3, length)));
    array *dst = sweep_output(s, src->info);
    for (int64_t i = 0; i < src->count; i += 2) {
        double distance = i < length ? 0 : sweep_int(s, -64, 64) / 32.0;
        array_set(src, i, 4096 + distance);
        array_set(src, i + 1, 4096 - distance);
    }
    moments *sets = measure(src, (partition){length, 1, 1}, true);
    for (int64_t i = 0; i < src->count; i++)
        array_set(dst, i, (array_get(src, i) - 4096) * factor_of(sets[i / length], 1e-8));
    s->tolerance = 1e-6;
    s->in_place = true;
}

SWEEP(l2_normalize, 80, ac_l2_normalize_configure(in[0], out[0], params, function))
{
    ac_l2_normalize_params *params = sweep_params(s, sizeof *params);
    ac_list shape = sweep_shape(s, sweep_int(s, 1, 4));
    int axis = sweep_int(s, 0, shape.count - 1);
    if (shape.count == 2)
        shape.values[0] = sweep_int(s, 60, 70);
    params->axis = AC_LIST(axis);
    params->epsilon = sweep_one_in(s, 2) ? 0 : 0.5f;
    array *src = sweep_input(s, ac_array_info(AC_TYPE_F32, shape));
    array *dst = sweep_output(s, src->info);
    array_set(src, 0, 0);

    partition by = {extent(&src->info, axis, shape.count), 1,
                    extent(&src->info, axis + 1, shape.count)};
    moments *sets = measure(src, by, false);
    double least = params->epsilon != 0 ? 0.5 : 1e-12;
    for (int64_t i = 0; i < src->count; i++)
        array_set(dst, i, array_get(src, i) / sqrt(fmax(sets[set_of(by, i)].squares, least)));
    s->tolerance = 2e-6;
    s->in_place = true;
}

/* `at` and `shape` are in NHWC order. */
static double squares_around(const array *src, const int64_t *shape, const int64_t *at,
                             const ac_normalization_params *params)
{
    int size = params->size, taps = params->kind == AC_NORMALIZATION_IN_MAP_2D ? size * size : size;
    double sum = 0;
    for (int tap = 0; tap < taps; tap++) {
        int64_t to[] = {at[0], at[1], at[2], at[3]};
        int axis = params->kind == AC_NORMALIZATION_CROSS_MAP ? 3 : 2;
        to[axis] += tap % size - (size - 1) / 2;
        to[1] += taps > size ? tap / size - (size - 1) / 2 : 0;
        if (to[axis] >= 0 && to[axis] < shape[axis] && to[1] >= 0 && to[1] < shape[1])
            sum += pow(array_get(src, array_nhwc(src, to[0], to[1], to[2], to[3])), 2);
    }
    return params->unscaled ? sum : sum / taps;
}

SWEEP(local_response_normalization, 70, ac_normalization_configure(in[0], out[0], params, function))
{
    ac_normalization_params *params = sweep_params(s, sizeof *params);
    params->kind = sweep_int(s, 0, 2);
    params->size = sweep_int(s, 1, 6);
    params->alpha = s->number % 5 ? sweep_real(s, 0, 2) : 0;
    params->kappa = s->number % 4 ? sweep_real(s, 0.5, 2) : 0;
    params->beta = 0.25f * (float)sweep_int(s, 1, 5);
    params->unscaled = sweep_one_in(s, 3);
    int64_t shape[] = {2, 3, sweep_int(s, 1, 6), sweep_length(s)};
    array *src = sweep_input(
        s, nhwc_info(AC_TYPE_F32, sweep_int(s, 0, 1), shape[0], shape[1], shape[2], shape[3]));
    array *dst = sweep_output(s, src->info);
    for (int64_t i = 0; i < src->count; i++) {
        int64_t pixel = i / shape[3], row = pixel / shape[2];
        int64_t at[] = {row / shape[1], row % shape[1], pixel % shape[2], i % shape[3]};
        int64_t index = array_nhwc(src, at[0], at[1], at[2], at[3]);
        double alpha = params->alpha != 0 ? params->alpha : 1e-4;
        double base = (params->kappa != 0 ? params->kappa : 1) +
                      alpha * squares_around(src, shape, at, params);
        array_set(dst, index, array_get(src, index) / pow(base, params->beta));
    }
    s->tolerance = 2e-6;
    s->implementation = "window";
}

SWEEP(normalize_planar_yuv, 20,
      ac_normalize_planar_yuv_configure(in[0], in[1], in[2], out[0], function))
{
    array *src = sweep_input(s, nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 2, 2, sweep_length(s), 3));
    array *mean = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(3)));
    array *deviation = sweep_input(s, mean->info), *dst = sweep_output(s, src->info);
    sweep_fill(s, deviation, 0.1, 2);
    for (int64_t i = 0; i < src->count; i++) {
        int64_t c = i / extent(&src->info, 2, 4) % 3;
        array_set(dst, i, (array_get(src, i) - array_get(mean, c)) / array_get(deviation, c));
    }
    s->tolerance = 1e-6;
    s->in_place = true;
}

TEST(normalizations_name_what_is_wrong)
{
    ac_context *context = test_context();
    ac_tensor *src = test_tensor(context, nhwc_info(AC_TYPE_F32, AC_LAYOUT_NHWC, 1, 2, 2, 6), NULL);
    ac_tensor *five = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(5)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_group_normalization_configure(
                    src, NULL, NULL, dst, &(ac_group_normalization_params){.groups = 4}, NULL),
                AC_ERROR_INVALID, "4 groups do not divide the 6 channels");
    CHECK_ERROR(ac_layer_normalization_configure(src, five, NULL, dst, NULL, NULL, NULL, NULL),
                AC_ERROR_INVALID, "scale");
    CHECK_ERROR(ac_l2_normalize_configure(src, dst, &(ac_l2_normalize_params){.epsilon = -1}, NULL),
                AC_ERROR_INVALID, "epsilon is negative: -1");
    CHECK_ERROR(ac_normalization_configure(src, dst, NULL, NULL), AC_ERROR_INVALID, "size is 0");
}

enum { FUNCTIONS = 6 };

static array result_of(int which, ac_tensor *src, ac_tensor *dst)
{
    ac_function **function = test_function();
    ac_layer_normalization_params layer = {.axis = AC_LIST(2)};
    ac_group_normalization_params group = {.groups = 2};
    ac_l2_normalize_params l2 = {.axis = AC_LIST(1)};
    ac_normalization_params local = {.size = 3, .alpha = 1, .kappa = 1, .beta = 1};
    CHECK_OK(
        which == 0
            ? ac_layer_normalization_configure(src, NULL, NULL, dst, NULL, NULL, &layer, function)
        : which == 1 ? ac_group_normalization_configure(src, NULL, NULL, dst, &group, function)
        : which == 2 ? ac_instance_normalization_configure(src, NULL, NULL, dst, NULL, function)
        : which == 3 ? ac_mean_std_dev_normalization_configure(src, dst, NULL, function)
        : which == 4 ? ac_l2_normalize_configure(src, dst, &l2, function)
                     : ac_normalization_configure(src, dst, &local, function));
    CHECK_OK(ac_function_run(*function));
    return array_from_tensor(dst);
}

/* The first order is that of an NCHW tensor inside a graph. */
TEST(normalizations_take_axes_in_any_order)
{
    static const int orders[][4] = {
        {0, 2, 3, 1}, {0, 1, 3, 2}, {0, 2, 1, 3}, {1, 0, 2, 3}, {3, 2, 1, 0}};
    array values = array_of(nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 2, 3, 23, 6));
    for (int i = 0; i < values.count; i++)
        array_set(&values, i, sin(i) + i / 100.0);
    FOR_EACH_CONTEXT (context) {
        ac_tensor *dense = test_tensor(context, values.info, values.values);
        for (int which = 0; which < FUNCTIONS; which++) {
            array expected = result_of(which, dense, test_empty_tensor(context));
            for (int i = 0; i < COUNT(orders); i++) {
                test_note("function %d, order %d", which, i);
                ac_tensor_info info = ac_info_in_order(&values.info, orders[i]);
                array actual = result_of(which, test_tensor(context, info, values.values),
                                         test_tensor(context, info, NULL));
                array_check(&actual, &expected, 2e-6);
            }
        }
    }
}

TEST(normalizations_take_empty_tensors)
{
    for (int axis = 0; axis < 4; axis++) {
        ac_tensor_info info = nhwc_info(AC_TYPE_F32, AC_LAYOUT_NCHW, 2, 2, 2, 2);
        info.shape[axis] = 0;
        ac_tensor *src = test_tensor(test_context(), info, NULL);
        for (int which = 0; which < FUNCTIONS; which++)
            CHECK_EQUAL(result_of(which, src, test_empty_tensor(test_context())).count, 0);
    }
}
