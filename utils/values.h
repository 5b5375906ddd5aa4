/* A tensor as a dense run of values, in which channels are one more axis. */
#pragma once

#include <arm_compute/runtime/tensor.h>

typedef struct ac_values {
    ac_tensor_info info;
    uint8_t *data; /* for free() */
    size_t count, value_size;
} ac_values;

typedef struct ac_list_string {
    char text[AC_MAX_RANK * 21 + 2];
} ac_list_string;

ac_list_string ac_list_as_text(ac_list list);

/* NumPy's letter for a type's stored values: 'b', 'u', 'i' or 'f'. */
char ac_type_kind(ac_data_type type);

/* Exactly, for an integer type; without overflow, for a float type. */
bool ac_type_holds(ac_data_type type, double value);

/* Refuses NULL, and a tensor that still waits for its info. */
ac_status ac_check_tensor(const ac_tensor *tensor);

/* Planar YUV has one axis. With all AC_MAX_RANK axes in use, channels merge into the last. */
ac_list ac_value_shape(const ac_tensor_info *info);

/* Leading axes of size 1 do not count. */
bool ac_shapes_match(ac_list first, ac_list second);

ac_list ac_position_of(size_t index, ac_list shape);

/* Room for a tensor's values, or a copy of them. */
ac_status ac_values_allocate(const ac_tensor *tensor, ac_values *values);
ac_status ac_values_read(ac_tensor *tensor, ac_values *values);

/* Dequantised, where the info has a scale. */
double ac_values_real(const ac_values *values, size_t index);

/* malloc, with a message. */
ac_status ac_allocate_bytes(size_t size, uint8_t **bytes);
