/* Folding, put off until the values are needed. A chain of folds then holds one layer's weights at
 * a time, and what a later pass has no use for is never computed. */
#pragma once

#include "runtime/function.h"

/* Gives the outputs of a function of constants their values, now or on demand. They all lie in
 * `result`, which has no memory yet. */
ac_status ac_fold_lazily(ac_function *function, ac_storage *result);

/* The same at once, for a result that follows a shape. The inputs stay, for the next shape. */
ac_status ac_fold_for_shape(ac_function *function, ac_storage *result);

/* For ac_storage_hold() and ac_storage_let_go(). */
void ac_for_each_input_storage(const ac_function *function, void (*visit)(ac_storage *));
