/* Continues a prompt with a language model, and prints each token as it comes. The model's keys and
 * values stay in the graph's caches, so a step computes only its new tokens. */
#include "utils/harness/example.h"
#include "utils/harness/vocabulary.h"
#include "utils/timing.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A step scores the whole vocabulary for each of its tokens, so a long prompt goes in parts. */
enum { LONGEST_STEP = 64 };

typedef struct generator {
    const char *model_path, *vocabulary_path, *prompt_text;
    int limit;
    bool prints_ids;

    int64_t *prompt;
    int prompt_length;
    vocabulary words;
    ac_graph *graph;
} generator;

static ac_status configure(void *state, ac_options *options)
{
    (void)options;
    const generator *job = state;
    if (!job->prompt_text)
        return ac_fail(AC_ERROR_INVALID, "give --tokens; scripts/export_text --prompt makes them");
    return AC_OK;
}

static ac_status read_prompt(generator *job)
{
    static const char separators[] = ", \n[]";
    job->prompt = calloc(strlen(job->prompt_text) + 1, sizeof *job->prompt);
    if (!job->prompt)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "there is no memory for the prompt");
    for (const char *at = job->prompt_text; *(at += strspn(at, separators));) {
        char *end;
        int64_t id = strtoll(at, &end, 10), size = vocabulary_size(&job->words);
        if (end != at + strcspn(at, separators) || id < 0 || id >= size)
            return ac_fail(AC_ERROR_INVALID, "--tokens: '%.*s' is not an id from 0 to %lld",
                           (int)strcspn(at, separators), at, (long long)size - 1);
        job->prompt[job->prompt_length++] = id;
        at = end;
    }
    return job->prompt_length ? AC_OK : ac_fail(AC_ERROR_INVALID, "--tokens has no id");
}

static ac_status setup(void *state, ac_context *context)
{
    generator *job = state;
    printf("Model : %s\n\n", job->model_path);
    AC_TRY(ac_graph_create(context, &job->graph));
    AC_TRY(ac_graph_import(job->graph, job->model_path, NULL));

    char beside[PATH_MAX];
    const char *slash = strrchr(job->model_path, '/');
    snprintf(beside, sizeof beside, "%.*svocabulary.txt",
             slash ? (int)(slash + 1 - job->model_path) : 0, job->model_path);
    AC_TRY(vocabulary_load(job->vocabulary_path ? job->vocabulary_path : beside, &job->words));
    AC_TRY(read_prompt(job));
    return ac_decoder_add_caches(job->graph, (int64_t)job->prompt_length + job->limit);
}

/* Appends tokens to the caches, and gives the likeliest one to follow them. */
static ac_status predict(ac_graph *graph, const int64_t *ids, int count, int64_t *next)
{
    for (int done = 0; done < count; done += LONGEST_STEP) {
        int length = count - done < LONGEST_STEP ? count - done : LONGEST_STEP;
        AC_TRY(ac_decoder_feed(graph, ids + done, length));
        AC_TRY(ac_graph_run(graph));
    }
    return ac_decoder_best_token(graph, 0, 0, next);
}

static ac_status run(void *state)
{
    generator *job = state;
    double start_ms = ac_now_ms();
    int64_t token;
    AC_TRY(predict(job->graph, job->prompt, job->prompt_length, &token));
    double prompted_ms = ac_now_ms();

    int steps = 0;
    for (; !vocabulary_is_end(&job->words, token); steps++) {
        if (job->prints_ids)
            printf("%s%lld", steps ? "," : "", (long long)token);
        else
            vocabulary_print(&job->words, token);
        if (steps + 1 == job->limit)
            break;
        AC_TRY(predict(job->graph, (int64_t[]){token}, 1, &token));
    }
    vocabulary_end_line(&job->words);

    printf("\nPrompt : %d tokens in %.0f ms, with packing the weights\n", job->prompt_length,
           prompted_ms - start_ms);
    if (steps)
        printf("Steps : %d, of %.2f ms each\n", steps, (ac_now_ms() - prompted_ms) / steps);
    if (!vocabulary_is_end(&job->words, token))
        printf("The text was cut at --limit=%d.\n", job->limit);
    return AC_OK;
}

static void teardown(void *state)
{
    generator *job = state;
    ac_graph_destroy(job->graph);
    vocabulary_destroy(&job->words);
    free(job->prompt);
}

int main(int argc, char **argv)
{
    generator job = {.model_path = "build/text/SmolLM2-135M-Instruct/model_q4.onnx", .limit = 256};
    const ac_option options[] = {
        {"tokens", "ID,ID,...", "the prompt, as scripts/export_text --prompt prints it",
         .text = &job.prompt_text},
        {"model", "FILE", "a decoder with a KV cache; by default scripts/export_text's SmolLM2",
         .text = &job.model_path},
        {"vocabulary", "FILE", "vocabulary.txt beside the model by default",
         .text = &job.vocabulary_path},
        {"limit", "N", "the most tokens to add; 256 by default", .integer = &job.limit,
         .minimum = 1},
        {"ids", NULL, "print the tokens' ids, and not their text", .flag = &job.prints_ids},
        {0},
    };
    example program = {"Continues a prompt with a language model, taking the likeliest tokens.",
                       options,
                       &job,
                       configure,
                       setup,
                       run,
                       teardown,
                       PREFERS_CPU};
    return example_main(argc, argv, &program);
}
