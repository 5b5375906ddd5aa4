#include "harness/sweep.h"

#include <math.h>

SWEEP(prior_box, 16, ac_prior_box_configure(out[0], params, function))
{
    ac_prior_box_params *params = sweep_params(s, sizeof *params);
    int sizes = sweep_int(s, 1, 2), rows = sweep_int(s, 1, 5), columns = sweep_int(s, 1, 7);
    bool has_max = sweep_one_in(s, 2), flip = sweep_one_in(s, 2), has_step = sweep_one_in(s, 2);
    *params = (ac_prior_box_params){{rows, columns},
                                    {90, 120},
                                    {has_step ? 8 : 0, has_step ? 12 : 0},
                                    .shift = sweep_real(s, -0.5, 0.5),
                                    .min_sizes = {30, sizes > 1 ? 50 : 0},
                                    .max_sizes = {has_max ? 60 : 0, has_max && sizes > 1 ? 70 : 0},
                                    .aspect_ratios = {2, 1, 3, 2},
                                    .variances = {0, 0, 0.2f, 0.3f},
                                    .flip = flip,
                                    .clip = s->number % 2};
    const double flipped[] = {1, 1, 2, 0.5, 3, 1 / 3.0}, plain[] = {1, 1, 2, 3};
    int kinds = flip ? 6 : 4, count = rows * columns * sizes * (kinds - !has_max), index = 0;
    array *priors = sweep_output(s, ac_array_info(AC_TYPE_F32, AC_LIST(2, count, 4)));
    for (int i = 0; i < rows * columns * sizes * kinds; i++) {
        int kind = i % kinds, size = i / kinds % sizes, cell = i / kinds / sizes;
        int position[] = {cell / columns, cell % columns};
        double area =
            params->min_sizes[size] * (kind == 1 ? params->max_sizes : params->min_sizes)[size];
        double ratio = (flip ? flipped : plain)[kind];
        for (int j = 0; j < 4 && area > 0; j++, index++) {
            int axis = 1 - j % 2;
            double pixels = params->image_size[axis];
            double step = has_step ? params->step[axis] : pixels / params->grid[axis];
            double value = ((position[axis] + 0.5 + params->shift) * step +
                            (j < 2 ? -0.5 : 0.5) * sqrt(axis ? area * ratio : area / ratio)) /
                           pixels;
            array_set(priors, index, params->clip ? fmin(fmax(value, 0), 1) : value);
            array_set(priors, 4 * count + index, j < 2 ? 0.1 : params->variances[j]);
        }
    }
    s->tolerance = 1e-6;
    s->implementation = "cells";
}

SWEEP(compute_all_anchors, 12, ac_compute_all_anchors_configure(in[0], out[0], params, function))
{
    ac_compute_all_anchors_params *params = sweep_params(s, sizeof *params);
    int rows = sweep_int(s, 1, 5), columns = sweep_int(s, 1, 7), count = 1 + s->number;
    *params = (ac_compute_all_anchors_params){{rows, columns}, 0.125f};
    array *anchors = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(count, 4)));
    array *dst =
        sweep_output(s, ac_array_info(AC_TYPE_F32, AC_LIST((int64_t)rows * columns * count, 4)));
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t cell = i / anchors->count, position = i % 2 ? cell / columns : cell % columns;
        array_set(dst, i, array_get(anchors, i % anchors->count) + 8 * (double)position);
    }
    s->implementation = "cells";
}

SWEEP(bounding_box_transform, 24,
      ac_bounding_box_transform_configure(in[0], in[1], out[0], params, function))
{
    ac_bounding_box_transform_params *params = sweep_params(s, sizeof *params);
    bool clips = sweep_one_in(s, 2);
    *params = (ac_bounding_box_transform_params){{clips ? 75 : 0, clips ? 100 : 0},
                                                 1.5f,
                                                 sweep_one_in(s, 2),
                                                 {10, 8, 5, 4},
                                                 0.5f,
                                                 s->number % 4};
    int64_t n = sweep_length(s), columns = sweep_int(s, 4, 5), classes = sweep_int(s, 1, 5);
    array *boxes = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(n, columns)));
    array *deltas = sweep_input(s, ac_array_info(AC_TYPE_F32, AC_LIST(n, 4 * classes)));
    array *dst = sweep_output(s, deltas->info);
    sweep_fill(s, boxes, 0, 100);
    sweep_fill(s, deltas, -4, 4);
    ac_box_edges edges = params->edges ? params->edges
                         : clips       ? AC_BOX_INCLUSIVE
                                       : AC_BOX_CONTINUOUS;
    double margin = edges != AC_BOX_CONTINUOUS;
    for (int64_t i = 0; i < dst->count; i++) {
        int64_t axis = i % 2, box = (i / 4 / classes + 1) * columns - 4 + axis,
                delta = i / 4 * 4 + axis;
        double start = array_get(boxes, box) / 1.5;
        double size = array_get(boxes, box + 2) / 1.5 - start + margin;
        double centre = start + size / 2 + size * array_get(deltas, delta) / params->weights[axis];
        size *= exp(fmin(array_get(deltas, delta + 2) / params->weights[axis + 2], 0.5));
        double value =
            i % 4 < 2 ? centre - size / 2 : centre + size / 2 - (edges == AC_BOX_INCLUSIVE);
        if (clips)
            value = fmin(fmax(value, 0), (axis ? 50 : 67) - margin);
        array_set(dst, i, params->restore_scale ? 1.5 * value : value);
    }
    s->tolerance = 1e-5;
    s->implementation = "boxes";
}

SWEEP(yolo, 16, ac_yolo_configure(in[0], out[0], params, function))
{
    ac_yolo_params *params = sweep_params(s, sizeof *params);
    params->classes = sweep_length(s);
    params->activation.kind = s->number % 3 ? AC_ACTIVATION_NONE : AC_ACTIVATION_RELU;
    int each = params->classes + 5, channels = each * sweep_int(s, 1, 3);
    array *src = sweep_input(s, nhwc_info(AC_TYPE_F32, s->number % 2, 2, 2, 3, channels));
    array *dst = sweep_output(s, src->info);
    for (int i = 0; i < src->count; i++) {
        int pixel = i / channels, channel = i % channels;
        int64_t at = array_nhwc(src, pixel / 6, pixel / 3 % 2, pixel % 3, channel);
        double value = array_get(src, at);
        if (channel % each != 2 && channel % each != 3)
            value = params->activation.kind ? fmax(value, 0) : 1 / (1 + exp(-value));
        array_set(dst, at, value);
    }
    s->tolerance = 1e-6;
    s->in_place = true;
    s->implementation = "anchors";
}

TEST(bad_boxes_are_refused)
{
    ac_context *context = test_context();
    ac_tensor *map = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(1, 2, 2, 255)), NULL);
    ac_tensor *dst = test_empty_tensor(context);
    CHECK_ERROR(ac_yolo_configure(map, dst, &(ac_yolo_params){.classes = 20}, NULL),
                AC_ERROR_INVALID, "255 channels");
    CHECK_ERROR(ac_bounding_box_transform_configure(map, map, dst, NULL, NULL), AC_ERROR_INVALID,
                "boxes is F32 [1,2,2,255]");
    CHECK_ERROR(ac_prior_box_configure(dst, NULL, NULL), AC_ERROR_INVALID, "grid is [0,0]");
    ac_prior_box_params params = {{1, 1}, {9, 9}, .min_sizes = {4}, .max_sizes = {3}};
    CHECK_ERROR(ac_prior_box_configure(dst, &params, NULL), AC_ERROR_INVALID, "max_sizes has 3");
}

TEST(a_single_size_as_text_is_one_prior)
{
    ac_tensor *priors = test_empty_tensor(test_context());
    CHECK_OK(ac_configure_by_name("prior_box", NULL, 0, &priors, 1,
                                  "grid=3 image_size=30 min_sizes=9", test_function()));
    CHECK_EQUAL(ac_tensor_get_info(priors)->shape[1], 3 * 3);
}

TEST(an_activation_after_yolo_does_not_replace_its_own)
{
    ac_graph *graph;
    CHECK_OK(ac_graph_create(test_context(), &graph));
    test_defer(test_destroy_graph, graph);
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(1, 1, 1, 6));
    ac_tensor *src, *between, *dst;
    CHECK_OK(ac_graph_add_input(graph, "src", &info, &src));
    CHECK_OK(ac_graph_add_tensor(graph, "between", NULL, &between));
    CHECK_OK(ac_graph_add_tensor(graph, "dst", NULL, &dst));
    CHECK_OK(
        ac_yolo_configure(src, between, &(ac_yolo_params){.classes = 1}, ac_graph_node(graph)));
    CHECK_OK(ac_activation_configure(between, dst, &(ac_activation){.kind = AC_ACTIVATION_RELU},
                                     ac_graph_node(graph)));
    CHECK_OK(ac_graph_add_output(graph, dst));
    const float values[] = {0, 0, -1, 2, 0, 0};
    CHECK_OK(ac_tensor_write(src, values, sizeof values));
    CHECK_OK(ac_graph_run(graph));
    const float *result = test_values(dst);
    CHECK(fabsf(result[0] - 0.5f) < 1e-6f && result[2] == 0 && result[3] == 2);
}
