#include "harness/test.h"

#include <ftw.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum outcome { PASSED, FAILED, SKIPPED, LEFT_OUT } outcome;

typedef struct deferred {
    void (*clean_up)(void *);
    void *object;
    struct deferred *next;
} deferred;

static test_case *first_test, **last_test = &first_test;
static const test_case *current;
static deferred *deferred_calls;
static char note[1024];
static char *temporary_folder;
static jmp_buf test_end;

void test_register(test_case *test)
{
    *last_test = test;
    last_test = &test->next;
}

void test_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("FAILED %s\n  %s:%d: ", current->name, file, line);
    vprintf(format, arguments);
    printf("\n  %s\n", note);
    va_end(arguments);
    longjmp(test_end, FAILED);
}

void test_skip(const char *reason)
{
    printf("skipped %s: %s\n", current->name, reason);
    longjmp(test_end, SKIPPED);
}

void test_leave_out(void)
{
    longjmp(test_end, LEFT_OUT);
}

void test_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
}

void test_check_equal(const char *file, int line, const char *what, int64_t actual,
                      int64_t expected)
{
    if (actual != expected)
        test_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
}

void test_check_text(const char *file, int line, const char *actual, const char *expected)
{
    if (strcmp(actual, expected) != 0)
        test_fail(file, line, "\"%s\" is not \"%s\"", actual, expected);
}

void test_check_error(const char *file, int line, ac_status actual, ac_status expected,
                      const char *text)
{
    const char *message = actual == AC_OK ? "" : ac_error_message();
    if (actual != expected || !strstr(message, text))
        test_fail(file, line, "expected %s with \"%s\", got %s \"%s\"", ac_status_name(expected),
                  text, ac_status_name(actual), message);
}

void test_defer(void (*clean_up)(void *), void *object)
{
    deferred *call = malloc(sizeof *call);
    CHECK(call);
    *call = (deferred){clean_up, object, deferred_calls};
    deferred_calls = call;
}

void *test_allocate(size_t bytes)
{
    void *memory = calloc(bytes + (bytes == 0), 1);
    CHECK(memory);
    test_defer(free, memory);
    return memory;
}

char *test_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);
    test_defer(free, text);
    return text;
}

const char *test_data_path(const char *name)
{
    return test_format("tests/data/%s", name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_temporary_folder(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    temporary_folder = NULL;
}

const char *test_temporary_path(const char *name)
{
    if (!temporary_folder) {
        const char *parent = getenv("TMPDIR");
        temporary_folder = mkdtemp(test_format("%s/ac_tests.XXXXXX", parent ? parent : "/tmp"));
        CHECK(temporary_folder);
        test_defer(remove_temporary_folder, temporary_folder);
    }
    return test_format("%s/%s", temporary_folder, name);
}

static outcome run_guarded(void)
{
    switch (setjmp(test_end)) {
    case PASSED: current->run(); return PASSED;
    case SKIPPED: return SKIPPED;
    case LEFT_OUT: return LEFT_OUT;
    default: return FAILED;
    }
}

static void run_deferred_calls(const deferred *until)
{
    while (deferred_calls != until) {
        deferred *call = deferred_calls;
        deferred_calls = call->next;
        call->clean_up(call->object);
        free(call);
    }
}

void test_in_scope(void (*part)(void *), void *argument)
{
    const deferred *before = deferred_calls;
    part(argument);
    run_deferred_calls(before);
}

int main(int argc, char **argv)
{
    int counts[LEFT_OUT + 1] = {0};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (current = first_test; current; current = current->next) {
        bool selected = argc == 1;
        for (int i = 1; i < argc; i++)
            selected |= strstr(current->name, argv[i]) != NULL;
        if (!selected)
            continue;
        if (getenv("AC_TEST_LIST"))
            printf("%s\n", current->name);
        note[0] = '\0';
        counts[run_guarded()]++;
        run_deferred_calls(NULL);
    }
    printf("%d passed, %d failed, %d skipped\n", counts[PASSED], counts[FAILED], counts[SKIPPED]);
    return counts[FAILED] != 0;
}
