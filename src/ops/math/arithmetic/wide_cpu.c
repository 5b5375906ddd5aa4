/* Integer arithmetic in 64 bits, for what vector lanes cannot do: wide types and division. */
#include "ops/math/arithmetic/arithmetic.h"

/* Sign and magnitude make one piece of code exact for both S64 and U64. */
typedef struct number {
    uint64_t magnitude; /* modulo 2^64 */
    bool is_negative, overflows;
} number;

static inline number number_of(uint64_t bits, bool is_unsigned)
{
    bool is_negative = !is_unsigned && (int64_t)bits < 0;
    return (number){.magnitude = is_negative ? -bits : bits, .is_negative = is_negative};
}

static inline uint64_t bits_of(number value, const ac_arithmetic_task *task)
{
    uint64_t limit = task->is_unsigned ? (value.is_negative ? 0 : UINT64_MAX)
                                       : (uint64_t)INT64_MAX + value.is_negative;
    if (task->saturate && (value.overflows || value.magnitude > limit))
        value.magnitude = limit;
    return value.is_negative ? -value.magnitude : value.magnitude;
}

static inline number add(number a, number b)
{
    number sum = {.is_negative = a.magnitude >= b.magnitude ? a.is_negative : b.is_negative};
    if (a.is_negative == b.is_negative)
        sum.overflows = __builtin_add_overflow(a.magnitude, b.magnitude, &sum.magnitude);
    else
        sum.magnitude =
            a.magnitude >= b.magnitude ? a.magnitude - b.magnitude : b.magnitude - a.magnitude;
    return sum;
}

static inline number subtract(number a, number b)
{
    b.is_negative = !b.is_negative;
    return add(a, b);
}

static inline number multiply(number a, number b)
{
    number product = {.is_negative = a.is_negative != b.is_negative};
    product.overflows = __builtin_mul_overflow(a.magnitude, b.magnitude, &product.magnitude) ||
                        a.overflows || b.overflows;
    return product;
}

static inline number divide(number a, number b)
{
    return (number){.magnitude = b.magnitude ? a.magnitude / b.magnitude : 0,
                    .is_negative = a.is_negative != b.is_negative};
}

static number power(number base, number exponent)
{
    if (exponent.is_negative && base.magnitude != 1)
        return (number){0};
    number result = {.magnitude = 1};
    for (uint64_t bits = exponent.magnitude; bits; bits >>= 1, base = multiply(base, base))
        if (bits & 1)
            result = multiply(result, base);
    return result;
}

static inline number modulo(number a, number b, bool takes_sign_of_b)
{
    a.magnitude = b.magnitude ? a.magnitude % b.magnitude : 0;
    return takes_sign_of_b && a.magnitude && a.is_negative != b.is_negative ? add(a, b) : a;
}

static inline number scaled(number product, int divisor)
{
    if (divisor > 1)
        product.magnitude = (product.magnitude + (divisor == 255 ? 127 : 0)) / (uint64_t)divisor;
    return product;
}

static inline uint64_t combine(uint64_t x, uint64_t y, const ac_arithmetic_task *task)
{
    number a = number_of(x, task->is_unsigned), b = number_of(y, task->is_unsigned);
    bool is_greater = task->is_unsigned ? x > y : (int64_t)x > (int64_t)y;
    uint64_t sign = a.is_negative ? UINT64_MAX : 0;
    switch (task->operation) {
    case AC_ADD: return task->saturate ? bits_of(add(a, b), task) : x + y;
    case AC_SUBTRACT: return task->saturate ? bits_of(subtract(a, b), task) : x - y;
    case AC_MULTIPLY: return bits_of(scaled(multiply(a, b), task->divisor), task);
    case AC_DIVIDE: return bits_of(divide(a, b), task);
    case AC_MINIMUM: return is_greater ? y : x;
    case AC_MAXIMUM: return is_greater ? x : y;
    case AC_POWER: return bits_of(power(a, b), task);
    case AC_SQUARED_DIFF: return bits_of(multiply(subtract(a, b), subtract(a, b)), task);
    case AC_MOD:
    case AC_FMOD: return bits_of(modulo(a, b, task->operation == AC_MOD), task);
    case AC_SHIFT_LEFT: return y < 64 ? x << y : 0;
    case AC_SHIFT_RIGHT: return y < 64 ? (x ^ sign) >> y ^ sign : sign;
    case AC_PRELU: return a.is_negative ? bits_of(multiply(a, b), task) : x;
    case AC_EQUAL: return x == y;
    case AC_NOT_EQUAL: return x != y;
    case AC_GREATER: return is_greater;
    default: return is_greater || x == y;
    }
}

void ac_arithmetic_wide(void *dst, const void *const *sources, size_t count, const void *params)
{
    const ac_arithmetic_task task = *(const ac_arithmetic_task *)params;
    const uint64_t *a = sources[0], *b = sources[1];
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)dst)[i] = combine(a[i], b[i], &task);
}
