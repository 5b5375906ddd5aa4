#include "model.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { TESTED, REFERENCE };

typedef struct request {
    cli_feed feed;
    double tolerance;
    bool json;

    ac_context *portable;
    ac_graph *graphs[2];
    ac_tensor **checkpoints;
} request;

static ac_status take_tolerance(void *tolerance, const char *text)
{
    char *end;
    *(double *)tolerance = strtod(text, &end);
    return !*end && *(double *)tolerance >= 0
               ? AC_OK
               : ac_fail(AC_ERROR_INVALID, "'%s' is not 0 or more", text);
}

/* Only what the tested plan computes anyway becomes an output, so that its fusions are tested too.
 */
static ac_status expose_layers(request *wanted)
{
    ac_graph *tested = wanted->graphs[TESTED];
    AC_TRY(ac_graph_run(tested)); /* a plan that depends on values is whole only now */
    int count = ac_graph_checkpoints(tested, NULL, 0);
    wanted->checkpoints = (ac_tensor **)calloc((size_t)count + 1, sizeof(ac_tensor *));
    if (!wanted->checkpoints)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "there is no memory for %d layers", count);
    ac_graph_checkpoints(tested, wanted->checkpoints, count);
    for (int i = 0; i < 2 * count; i++) {
        const char *name = ac_graph_tensor_name(tested, wanted->checkpoints[i / 2]);
        AC_TRY(
            ac_graph_add_output(wanted->graphs[i % 2], ac_graph_find(wanted->graphs[i % 2], name)));
    }
    return AC_OK;
}

static void print_row(const request *wanted, bool is_first, const char *name, double error)
{
    if (wanted->json) {
        cli_print_json(is_first ? "{\"name\":" : ",{\"name\":", name);
        printf(",\"relative_error\":%.3g}", fmin(error, FLT_MAX));
        return;
    }
    printf("%9.2e %s ", error, error > wanted->tolerance ? "DIFFERS" : "       ");
    ac_print_text(ac_to_stream(stdout), name);
    putchar('\n');
}

static ac_status compare_layers(const request *wanted)
{
    const char *first = NULL;
    ac_tensor *const *checkpoint = wanted->checkpoints;
    fputs(wanted->json ? "{\"layers\":[" : "    error         layer\n", stdout);
    for (; *checkpoint; checkpoint++) {
        const char *name = ac_graph_tensor_name(wanted->graphs[TESTED], *checkpoint);
        ac_tensor_difference result;
        if (ac_tensor_compare(ac_graph_find(wanted->graphs[TESTED], name),
                              ac_graph_find(wanted->graphs[REFERENCE], name), &result) != AC_OK)
            result.relative_error = INFINITY; /* the shapes differ */
        print_row(wanted, checkpoint == wanted->checkpoints, name, result.relative_error);
        first = !first && result.relative_error > wanted->tolerance ? name : first;
    }
    if (wanted->json && first)
        cli_print_json("],\"first_to_differ\":", first);
    if (wanted->json)
        puts(first ? "}" : "],\"first_to_differ\":null}");
    else if (!first)
        printf("All %d layers are within %g of portable C.\n",
               (int)(checkpoint - wanted->checkpoints), wanted->tolerance);
    if (!first)
        return AC_OK;
    ac_tensor_check_close(ac_graph_find(wanted->graphs[TESTED], first),
                          ac_graph_find(wanted->graphs[REFERENCE], first), wanted->tolerance);
    return ac_fail(AC_ERROR_INVALID, "'%s' is the first layer to differ from portable C: %s", first,
                   ac_error_message());
}

static bool uses_halves(const request *wanted)
{
    const ac_tensor *input = ac_graph_input(wanted->graphs[TESTED], 0);
    return wanted->feed.precision == AC_TYPE_F16 ||
           (input && ac_tensor_get_info(input)->type == AC_TYPE_F16);
}

static ac_status execute(request *wanted, const ac_options *options)
{
    ac_context_options portable = {
        .isa = AC_ISA_PORTABLE, .threads = options->context_options.threads, .verbose = -1};
    AC_TRY(ac_context_create_cpu(&portable, &wanted->portable));
    for (int i = TESTED; i <= REFERENCE; i++) {
        AC_TRY(cli_model_open(i == TESTED ? options->context : wanted->portable,
                              options->arguments[0], &wanted->feed, &wanted->graphs[i]));
        AC_TRY(cli_model_feed(wanted->graphs[i], &wanted->feed));
    }
    AC_TRY(ac_graph_set_precision(wanted->graphs[REFERENCE], AC_TYPE_F32));
    if (wanted->tolerance < 0)
        wanted->tolerance = cli_calibrates(&wanted->feed) ? 0.1 : uses_halves(wanted) ? 2e-2 : 1e-4;
    /* In an F16 plan the model's own tensors are not computed, but F16 ones in their place. */
    bool is_halved = wanted->feed.precision == AC_TYPE_F16;
    if (is_halved)
        AC_TRY(ac_graph_set_precision(wanted->graphs[TESTED], AC_TYPE_F32));
    AC_TRY(expose_layers(wanted));
    if (is_halved)
        AC_TRY(ac_graph_set_precision(wanted->graphs[TESTED], AC_TYPE_F16));
    AC_TRY(ac_graph_run(wanted->graphs[TESTED]));
    AC_TRY(ac_graph_run(wanted->graphs[REFERENCE]));
    return compare_layers(wanted);
}

static cli_exit run(int argc, char **argv)
{
    request wanted = {.tolerance = -1, .feed.may_be_random = true};
    const ac_option own[] = {
        {"tolerance", "X",
         "of max |ours - portable| / max |portable|; 1e-4, 0.02 in F16, 0.1 in QASYMM8",
         .take = take_tolerance, .user = &wanted.tolerance},
        CLI_FEED_OPTIONS(&wanted.feed),
        CLI_JSON_OPTION(&wanted.json),
        {0},
    };
    ac_options options;
    cli_exit early = cli_parse(&cli_compare, argc, argv, own, &options);
    if (early != CLI_CONTINUE)
        return early;
    ac_status status = ac_options_start(&options);
    if (status == AC_OK)
        status = execute(&wanted, &options);
    free((void *)wanted.checkpoints);
    ac_graph_destroy(wanted.graphs[TESTED]);
    ac_graph_destroy(wanted.graphs[REFERENCE]);
    ac_context_destroy(wanted.portable);
    return cli_conclude(ac_options_finish(&options, status, wanted.json ? stderr : stdout));
}

const cli_command cli_compare = {
    .name = "compare",
    .arguments = "MODEL",
    .summary = "Checks a model against portable C, and names the first layer to differ.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
