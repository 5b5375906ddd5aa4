/* The test harness. `ac_tests [FILTER...]` runs the tests whose "file:name" contains a filter. */
#pragma once

#include <arm_compute/arm_compute.h>

#define TEST(name)                                                                                 \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static test_case entry = {__FILE__ ":" #name, test_##name, NULL};                          \
        test_register(&entry);                                                                     \
    }                                                                                              \
    static void test_##name(void)

/* A check that fails ends the test, from any depth of calls. */
#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))
#define CHECK_EQUAL(actual, expected)                                                              \
    test_check_equal(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_TEXT(actual, expected) test_check_text(__FILE__, __LINE__, actual, expected)
#define CHECK_OK(call) ((call) == AC_OK ? (void)0 : FAIL("%s: %s", #call, ac_error_message()))

/* The call fails with this status, and its message contains the text. */
#define CHECK_ERROR(call, status, text) test_check_error(__FILE__, __LINE__, call, status, text)

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef struct test_case {
    const char *name;
    void (*run)(void);
    struct test_case *next;
} test_case;

_Noreturn void test_skip(const char *reason);

/* Ends a test that belongs to another target's run, without counting it. */
_Noreturn void test_leave_out(void);

/* Printed with a failure, to say which case of a loop it was. */
void test_note(const char *format, ...) AC_PRINTF(1, 2);

/* These three last until the test ends, however it ends. */
void test_defer(void (*clean_up)(void *), void *object);
void *test_allocate(size_t bytes); /* zeroed */
char *test_format(const char *format, ...) AC_PRINTF(1, 2);

/* Calls `part`, and then cleans up what it deferred, so that long loops hold little. */
void test_in_scope(void (*part)(void *), void *argument);

/* A path in tests/data, and one in a folder that is removed when the test ends. */
const char *test_data_path(const char *name);
const char *test_temporary_path(const char *name);

void test_register(test_case *test);
_Noreturn void test_fail(const char *file, int line, const char *format, ...) AC_PRINTF(3, 4);
void test_check_equal(const char *file, int line, const char *what, int64_t actual,
                      int64_t expected);
void test_check_text(const char *file, int line, const char *actual, const char *expected);
void test_check_error(const char *file, int line, ac_status actual, ac_status expected,
                      const char *text);
