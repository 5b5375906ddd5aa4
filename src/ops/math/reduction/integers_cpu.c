/* The folds of integers, in 64 bits. */
#include "ops/math/reduction/reduction.h"

static inline bool is_above(uint64_t a, uint64_t b, bool is_unsigned)
{
    return ac_integer_key(a, is_unsigned) > ac_integer_key(b, is_unsigned);
}

static void find_extreme(ac_totals *totals, size_t place, const char *values, size_t count,
                         ptrdiff_t step)
{
    const ac_reduction_task *task = totals->task;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = *(const uint64_t *)(values + (ptrdiff_t)i * step),
                 best = totals->integers[place];
        int32_t index = totals->position + (int32_t)i;
        if (index == 0 ||
            (value == best ? task->last_index
                           : is_above(value, best, totals->is_unsigned) != task->smallest)) {
            totals->integers[place] = value;
            totals->indices[place] = index;
        }
    }
}

#define FOLD(expression)                                                                           \
    for (size_t i = 0; i < count; i++) {                                                           \
        uint64_t x = *(const uint64_t *)(values + (ptrdiff_t)i * step);                            \
        total = (expression);                                                                      \
    }                                                                                              \
    break

static void fold(ac_totals *totals, size_t place, const char *values, size_t count, ptrdiff_t step)
{
    uint64_t total = totals->integers[place];
    bool is_unsigned = totals->is_unsigned;
    switch (totals->task->fold) {
    case AC_FOLD_SUM: FOLD(total + x);
    case AC_FOLD_PRODUCT: FOLD(total * x);
    case AC_FOLD_MIN: FOLD(is_above(total, x, is_unsigned) ? x : total);
    case AC_FOLD_MAX: FOLD(is_above(x, total, is_unsigned) ? x : total);
    case AC_FOLD_SQUARES: FOLD(total + x * x);
    case AC_FOLD_MAGNITUDES: FOLD(!is_unsigned && (int64_t)x < 0 ? total - x : total + x);
    default: find_extreme(totals, place, values, count, step); return;
    }
    totals->integers[place] = total;
}

void ac_fold_integers_along(ac_totals *totals, const void *values, size_t width, size_t rows,
                            ptrdiff_t stride)
{
    for (size_t row = 0; row < rows; row++)
        fold(totals, row, ac_advance(values, (ptrdiff_t)row * stride), width, sizeof(uint64_t));
}

void ac_fold_integers_across(ac_totals *totals, const void *values, size_t width, size_t rows,
                             ptrdiff_t stride)
{
    for (size_t x = 0; x < width; x++)
        fold(totals, x, (const char *)values + x * sizeof(uint64_t), rows, stride);
}
