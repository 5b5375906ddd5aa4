/* Plain, dense arrays, on which naive references work. They last until the test ends. */
#pragma once

#include <arm_compute/arm_compute.h>

typedef struct array {
    ac_tensor_info info;
    void *values;  /* as ac_tensor_read() gives them */
    int64_t count; /* of values, with every channel and plane */
} array;

array array_of(ac_tensor_info info); /* zeroed */
array array_from_tensor(ac_tensor *tensor);

double array_get(const array *from, int64_t index);
void array_set(array *to, int64_t index, double value); /* integers round and saturate */

/* The index of a value of a rank-4 array, in the array's own layout. */
int64_t array_nhwc(const array *of, int64_t n, int64_t y, int64_t x, int64_t channel);
ac_tensor_info nhwc_info(ac_data_type type, ac_layout layout, int64_t batch, int64_t height,
                         int64_t width, int64_t channels);

/* The index in `from` of what broadcasts to value `index` of `to`. */
int64_t array_broadcast(const array *from, const array *to, int64_t index);

/* A value of an image at any position. */
double array_pixel(const array *image, int64_t y, int64_t x, int channel, ac_border border,
                   double border_value);

/* Fails unless the arrays have the same elements within `expected`'s valid region. Floats may
 * differ by `tolerance` times the largest finite expected value, and integers by `tolerance`. */
void array_check(const array *actual, const array *expected, double tolerance);
