/* Naive neighbourhoods, for the tests of filters, edges and corners. */
#pragma once

#include "ops/vision/images.h"

/* Each border in turn. */
ac_filter_params sweep_border(sweep *s);
ac_filter_params case_filter_params(const char *parameters);

/* As sweep_image(), but four cases are wide enough to be filtered in pieces. */
array *sweep_stencil_image(sweep *s, int channels);

/* The next output, for a filter of this size. */
array *sweep_filtered(sweep *s, const array *src, ac_data_type type, ac_filter_params border,
                      int height, int width);

/* The values around value `index` of an image, in its channel, row by row. */
void neighbourhood(double *values, const array *image, int64_t index, ac_filter_params border,
                   int height, int width);

double separable_sum(const array *image, int64_t index, ac_filter_params border, int size,
                     const int *down, const int *across);

/* Rank 0 is the smallest. */
double value_of_rank(const double *values, int count, int rank);

/* Whether the middle of nine is the largest, and the last of its equals. */
bool is_local_maximum(const double *values);

const int *sobel_slope(int size);
const int *sobel_smoothing(int size);

/* dx or dy as Canny and Harris use them: size 7 is rounded to multiples of 16. */
array rounded_sobel(const array *image, int size, ac_filter_params border, bool is_dy);
