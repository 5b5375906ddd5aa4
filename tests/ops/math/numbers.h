/* What the tests of the math functions share: types, exact integers and broadcasting inputs. */
#pragma once

#include "harness/sweep.h"

/* U8, S8, U16 and so on to S64, then F32, F16, BOOL and F64. */
enum { INTEGER_TYPES = 8, NUMBER_TYPES = 10, ALL_TYPES = 12 };
extern const ac_data_type number_types[ALL_TYPES];

/* Doubles do not hold every 64-bit integer. U64 keeps its bits, and setting wraps. */
int64_t integer_get(const array *from, int64_t index);
void integer_set(array *to, int64_t index, uint64_t bits);

/* The bits of the value of `type` that is nearest to a signed or an unsigned integer. */
uint64_t integer_limited(uint64_t bits, bool is_unsigned, ac_data_type type);

/* Below, at or above 0 as a's value is to b's, of one type; NaN is above every number. */
int compare_values(const array *a, int64_t a_index, const array *b, int64_t b_index);

/* An input with many small values, and so with ties. Integers also have the ends of their range. */
array *sweep_numbers(sweep *s, ac_data_type type, ac_list shape);

/* Puts NaN, infinities and -0 among floats. */
void sweep_specials(sweep *s, array *values);

/* Returns a shape, and gives `count` shapes that together broadcast to it. */
ac_list sweep_broadcast(sweep *s, int count, ac_list *shapes);

/* Fails if any result is further than this many
 * units in the last place from `expected`. */
void check_ulps(const float *results, const double *expected, const float *inputs, int count,
                double ulps);
