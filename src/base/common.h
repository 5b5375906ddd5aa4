/* Small arithmetic, and shorthands for failing. */
#pragma once

#include <arm_compute/core/status.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#define AC_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define AC_NAME_OF(names, value) ((unsigned)(value) < AC_COUNT(names) ? (names)[value] : "?")

/* The status is spelled out, so that compilers can see that these are never AC_OK. */
#define AC_INVALID(...) (ac_fail(AC_ERROR_INVALID, __VA_ARGS__), AC_ERROR_INVALID)
#define AC_UNSUPPORTED(...) (ac_fail(AC_ERROR_UNSUPPORTED, __VA_ARGS__), AC_ERROR_UNSUPPORTED)

/* Refuses a NULL argument of a public call. */
#define AC_REQUIRE(pointer)                                                                        \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return AC_INVALID("%s: %s is NULL", __func__, #pointer);                               \
    } while (0)

/* Puts "where: " before the message of a failure, and passes any status on. */
static inline ac_status ac_blame(const char *where, ac_status status)
{
    if (status != AC_OK && *where)
        ac_fail(status, "%s: %s", where, ac_error_message());
    return status;
}

static inline int64_t ac_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t ac_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ac_clamp(int64_t value, int64_t low, int64_t high)
{
    return ac_min(ac_max(value, low), high);
}

static inline int64_t ac_divide_up(int64_t value, int64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int64_t ac_round_up(int64_t value, int64_t multiple)
{
    return ac_divide_up(value, multiple) * multiple;
}

/* Sizes saturate at SIZE_MAX, which no allocation accepts, so one check at the end is enough. */
static inline size_t ac_size_add(uint64_t a, uint64_t b)
{
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t ac_size_multiply(uint64_t a, uint64_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/* The address `bytes` further on. Like strchr, it leaves constness to the caller. */
static inline void *ac_advance(const void *address, ptrdiff_t bytes)
{
    return (char *)address + bytes;
}
