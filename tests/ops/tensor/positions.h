/* References for functions that move values work element by element, on positions. */
#pragma once

#include "harness/sweep.h"

/* The next input, of any size of type, and sometimes with three channels. */
array *any_input(sweep *s, ac_list shape);

/* The info of `like` in another shape. */
ac_tensor_info in_shape(const array *like, ac_list shape);

/* Small sizes, with sweep_length() on any one axis. */
ac_list any_shape(sweep *s, int rank);

/* An axis, or as often the same one counted from the end. */
int either_sign(sweep *s, int axis, int rank);

ac_list position_of(const array *in, int64_t element);
int64_t element_at(const array *in, ac_list position);
void copy_element(array *dst, int64_t to, const array *src, int64_t from);

/* Declares `element`, and its position `at`. */
#define FOR_EACH_ELEMENT(of)                                                                       \
    for (int64_t element = 0; element < ac_tensor_info_elements(&(of)->info); element++)           \
        for (ac_list at = position_of(of, element), *once = &at; once; once = NULL)

/* A tensor of zeros, for calls that must fail. */
ac_tensor *some_tensor(ac_data_type type, ac_list shape);
ac_tensor *some_output(void);
