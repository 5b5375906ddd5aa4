#include "harness/contexts.h"
#include "harness/test.h"
#include "runtime/function.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct log_lines {
    char *lines[8];
    int count;
} log_lines;

static void collect(void *user, const char *line)
{
    log_lines *log = user;
    CHECK(log->count < COUNT(log->lines));
    log->lines[log->count++] = test_format("%s", line);
}

static ac_context *logging_context(ac_target target, int level, log_lines *log)
{
    if (!AC_WITH_VERBOSE && level > 0)
        test_skip("built with verbose=0");
    ac_context_options options = {
        .threads = 1, .isa = AC_ISA_PORTABLE, .verbose = level, .log = collect, .log_user = log};
    ac_context *context;
    CHECK_OK(target == AC_TARGET_CPU ? ac_context_create_cpu(&options, &context)
                                     : ac_context_create_opencl(&options, NULL, &context));
    test_defer(test_destroy_context, context);
    return context;
}

/* An operator of this file's own, so that the expected lines do not change with the kernels. */
static ac_status infer(ac_call *call)
{
    call->outputs[0].info = call->inputs[0].info;
    return AC_OK;
}

static const char *decline(ac_call *call)
{
    (void)call;
    return "needs 3x3, \"dense\" weights";
}

static ac_status do_nothing(const ac_call *call)
{
    (void)call;
    return AC_OK;
}

static const ac_implementation fast = {.name = "fast", .plan = decline, .run = do_nothing};
static const ac_implementation slow = {.name = "slow", .run = do_nothing};
static const ac_field fields[] = {AC_FLOAT_FIELD(ac_activation, a), {0}};
static const ac_operator probe = {
    .name = "probe",
    .inputs = "src+",
    .outputs = "dst",
    .fields = fields,
    .infer = infer,
    .implementations = AC_IMPLEMENTATIONS(&fast, &slow),
};

static void run_probe(ac_context *context, const char *layer, int input_count)
{
    ac_tensor *src = test_tensor(context, ac_array_info(AC_TYPE_F32, AC_LIST(2, 3)), NULL);
    ac_tensor **inputs = test_allocate(input_count * sizeof *inputs);
    for (int i = 0; i < input_count; i++)
        inputs[i] = src;
    ac_request request = {.op = &probe,
                          .params = &(ac_activation){.a = 0.25f},
                          .inputs = {input_count, inputs},
                          .outputs = {1, &(ac_tensor *){test_empty_tensor(context)}},
                          .layer = layer};
    ac_function **function = test_function();
    CHECK_OK(ac_configure_request(&request, function));
    CHECK_OK(ac_function_run(*function));
}

#define CALL "probe,slow:portable,\"src F32 [2,3]; dst F32 [2,3]\",a=0.25,"

/* Any time may stand between the two. */
static void check_run(const char *line, const char *before, const char *after)
{
    CHECK_TEXT(test_format("%.*s", (int)strlen(before), line), before);
    const char *time = line + strlen(before), *point = time + strspn(time, "0123456789");
    CHECK(point > time && *point == '.' && strspn(point + 1, "0123456789") == 4);
    CHECK_TEXT(point + 5, after);
}

TEST(level_one_has_one_header_and_a_line_for_each_run)
{
    log_lines log = {0};
    ac_context *context = logging_context(AC_TARGET_CPU, 1, &log);
    run_probe(context, NULL, 1);
    run_probe(context, "conv1", 1);
    CHECK_EQUAL(log.count, 4);
    CHECK_TEXT(log.lines[0],
               "ac_verbose,info,version " AC_VERSION ",isa portable,threads 1,device cpu");
    CHECK_TEXT(log.lines[1], "ac_verbose,event,target,layer,function,implementation,tensors,"
                             "parameters,milliseconds,note");
    check_run(log.lines[2], "ac_verbose,run,cpu,," CALL, ",");
    check_run(log.lines[3], "ac_verbose,run,cpu,conv1," CALL, ",");
}

TEST(level_two_says_why_an_implementation_declined)
{
    log_lines log = {0};
    run_probe(logging_context(AC_TARGET_CPU, 2, &log), NULL, 1);
    CHECK_EQUAL(log.count, 4);
    CHECK_TEXT(log.lines[2], "ac_verbose,configure,cpu,," CALL
                             ",\"declined fast: needs 3x3, \"\"dense\"\" weights\"");
}

TEST(a_log_that_is_off_is_silent)
{
    log_lines log = {0};
    run_probe(logging_context(AC_TARGET_CPU, -1, &log), NULL, 1);
    CHECK_EQUAL(log.count, 0);
}

TEST(a_node_that_falls_back_has_a_note)
{
    test_opencl_context();
    log_lines log = {0};
    run_probe(logging_context(AC_TARGET_OPENCL, 1, &log), "node", 1);
    int last = 2 + (log.count > 2 && strstr(log.lines[2], "cl_khr_fp16"));
    CHECK_EQUAL(log.count, last + 1);
    check_run(log.lines[last], "ac_verbose,run,cpu,node," CALL, ",fell back on the CPU");
}

TEST(a_hostile_layer_name_stays_text)
{
    log_lines log = {0};
    run_probe(logging_context(AC_TARGET_CPU, 1, &log), "=1,\"%s\"\n\x1b[2J\xff\xc3\xa9", 1);
    check_run(log.lines[2], "ac_verbose,run,cpu,\"'=1,\"\"%s\"\"\\x0a\\x1b[2J\\xff\xc3\xa9\"," CALL,
              ",");
}

TEST(a_line_is_bounded_and_keeps_its_columns)
{
    log_lines log = {0};
    char *name = memset(test_allocate(10001), '\n', 10000);
    run_probe(logging_context(AC_TARGET_CPU, 2, &log), name, 500);
    const char *line = log.lines[2];
    CHECK(strlen(line) < 4000 && strstr(line, "\\x0a...,probe,"));
    CHECK(strstr(line, "...\",a=0.25,,\"declined fast: needs 3x3, \"\"dense\"\" weights\""));
}

static void restore_locale(void *unused)
{
    (void)unused;
    setlocale(LC_NUMERIC, "C");
}

/* Few machines have such a locale installed, so this writes the numeric part of one for glibc. */
static void use_decimal_comma(void)
{
    static const struct {
        uint32_t magic, count, offsets[6], wide_point, wide_separator;
        char point[4], codeset[16];
    } numeric = {0x20031114, 6, {40, 41, 41, 32, 36, 44}, ',', 0, ",", "ANSI_X3.4-1968"};
    const char *folder = test_temporary_path("");
    CHECK(mkdir(test_temporary_path("comma"), 0700) == 0);
    FILE *file = fopen(test_temporary_path("comma/LC_NUMERIC"), "wb");
    CHECK(file && fwrite(&numeric, sizeof numeric, 1, file) == 1 && fclose(file) == 0);
    setenv("LOCPATH", folder, 1);
    bool is_set = setlocale(LC_NUMERIC, "comma") != NULL;
    unsetenv("LOCPATH");
    if (!is_set)
        test_skip("this C library has another format for locales");
    test_defer(restore_locale, NULL);
}

TEST(numbers_do_not_follow_the_locale)
{
    use_decimal_comma();
    log_lines log = {0};
    run_probe(logging_context(AC_TARGET_CPU, 1, &log), NULL, 1);
    check_run(log.lines[2], "ac_verbose,run,cpu,," CALL, ",");
    ac_activation params = {0};
    CHECK_OK(ac_fields_parse(fields, "a=1.5", &params));
    CHECK_TEXT(test_format("%g", params.a), "1,5");
}
