/* Writes down the speech in a WAV file, with Whisper. One graph listens to up to 30 seconds, and
 * leaves keys and values; another reads those for each token that it writes. */
#include "utils/harness/example.h"
#include "utils/harness/vocabulary.h"
#include "utils/timing.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    RATE = 16000,
    PIECE = 30 * RATE,
    PAUSE = RATE / 5,         /* a longer recording is cut in the quietest stretch of this length */
    PAUSE_SEARCH = 10 * RATE, /* among so many samples at the end of a piece */
    MOST_TOKENS = 448,
    ENGLISH_ONLY_TOKENS = 51864, /* the models that know other languages have more */
};

/* Whisper makes words up for silence, so it gets no piece that stays under this: -66 dB. */
static const float silence = 0.0005f;

typedef struct transcriber {
    const char *folder, *audio_path, *language_code;

    ac_tensor *audio;
    ac_graph *listener, *writer;
    vocabulary words;
    struct {
        int64_t start, language, translate, transcribe, no_timestamps, end;
    } tokens; /* the language is -1 until it is known */
} transcriber;

static ac_status configure(void *state, ac_options *options)
{
    (void)options;
    return ((transcriber *)state)->audio_path ? AC_OK : ac_fail(AC_ERROR_INVALID, "give --audio");
}

static const char *in_folder(const transcriber *job, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", job->folder, name);
    return path;
}

static ac_status find_token(const transcriber *job, const char *name, int64_t *token)
{
    *token = vocabulary_find(&job->words, name);
    return *token >= 0 ? AC_OK : ac_fail(AC_ERROR_INVALID, "%s has no token %s", job->folder, name);
}

static bool is_multilingual(const transcriber *job)
{
    return vocabulary_size(&job->words) != ENGLISH_ONLY_TOKENS;
}

static ac_status find_tokens(transcriber *job)
{
    AC_TRY(find_token(job, "<|startoftranscript|>", &job->tokens.start));
    AC_TRY(find_token(job, "<|translate|>", &job->tokens.translate));
    AC_TRY(find_token(job, "<|transcribe|>", &job->tokens.transcribe));
    AC_TRY(find_token(job, "<|notimestamps|>", &job->tokens.no_timestamps));
    AC_TRY(find_token(job, "end", &job->tokens.end));
    job->tokens.language = -1;
    if (!job->language_code)
        return AC_OK;
    char name[32];
    snprintf(name, sizeof name, "<|%s|>", job->language_code);
    int64_t token = job->tokens.language = vocabulary_find(&job->words, name);
    if (token <= job->tokens.start || token >= job->tokens.translate ||
        (!is_multilingual(job) && strcmp(job->language_code, "en") != 0))
        return ac_fail(AC_ERROR_INVALID, "the model has no language '%s'; give a code such as en",
                       job->language_code);
    return AC_OK;
}

/* Three models in one graph, each on the last output of the one before. */
static ac_status import_listener(transcriber *job)
{
    static const char *const models[] = {"features.onnx", "encoder.onnx", "cross.onnx"};
    for (int i = 0; i < 3; i++) {
        char path[PATH_MAX];
        ac_tensor *last = ac_graph_output(job->listener, ac_graph_output_count(job->listener) - 1);
        ac_import_params after_it = {.inputs = &last, .input_count = 1};
        AC_TRY(ac_graph_import(job->listener, in_folder(job, models[i], path), &after_it));
    }
    const ac_tensor_info *info = ac_tensor_get_info(ac_graph_input(job->listener, 0));
    if (info->type != AC_TYPE_F32 || ac_tensor_info_elements(info) != PIECE)
        return ac_fail(AC_ERROR_INVALID, "features.onnx does not take 30 seconds at 16 kHz");
    return AC_OK;
}

/* Has the writer read the listener's keys and values where they are. */
static ac_status connect_graphs(transcriber *job, ac_context *context)
{
    for (int i = 0; i < ac_graph_input_count(job->writer); i++) {
        ac_tensor *input = ac_graph_input(job->writer, i), *shared;
        if (ac_decoder_fills(job->writer, input))
            continue;
        const char *name = ac_graph_tensor_name(job->writer, input);
        ac_tensor *output = ac_graph_find(job->listener, name);
        if (!output)
            return ac_fail(AC_ERROR_INVALID, "decoder.onnx takes '%s', which cross.onnx lacks",
                           name);
        AC_TRY(ac_tensor_create(context, ac_tensor_get_info(input), &shared));
        ac_status status = ac_graph_bind(job->listener, output, shared);
        if (status == AC_OK)
            status = ac_graph_bind(job->writer, input, shared);
        ac_tensor_destroy(shared); /* the graphs keep it */
        AC_TRY(status);
    }
    return AC_OK;
}

static ac_status setup(void *state, ac_context *context)
{
    transcriber *job = state;
    char path[PATH_MAX];
    printf("Model : %s\nAudio : %s\n\n", job->folder, job->audio_path);
    AC_TRY(ac_wav_load(ac_context_host(context), job->audio_path,
                       &(ac_wav_params){.sample_rate = RATE}, &job->audio));
    AC_TRY(vocabulary_load(in_folder(job, "vocabulary.txt", path), &job->words));
    AC_TRY(find_tokens(job));
    AC_TRY(ac_graph_create(context, &job->listener));
    AC_TRY(import_listener(job));
    AC_TRY(ac_graph_create(context, &job->writer));
    AC_TRY(ac_graph_import(job->writer, in_folder(job, "decoder.onnx", path), NULL));
    AC_TRY(ac_decoder_add_caches(job->writer, MOST_TOKENS));
    return connect_graphs(job, context);
}

static ac_status listen_to(transcriber *job, const float *samples, int64_t count)
{
    ac_tensor *input = ac_graph_input(job->listener, 0);
    void *piece;
    AC_TRY(ac_tensor_map(input, AC_ACCESS_WRITE, &piece));
    memset(piece, 0, PIECE * sizeof *samples);
    memcpy(piece, samples, (size_t)count * sizeof *samples);
    AC_TRY(ac_tensor_unmap(input));
    return ac_graph_run(job->listener);
}

static ac_status step(transcriber *job, const int64_t *ids, int count)
{
    AC_TRY(ac_decoder_feed(job->writer, ids, count));
    return ac_graph_run(job->writer);
}

/* Tells Whisper its task. Unless the language is known, the likeliest one is taken. */
static ac_status start_text(transcriber *job)
{
    AC_TRY(ac_graph_reset_state(job->writer));
    AC_TRY(step(job, &job->tokens.start, 1));
    if (!is_multilingual(job))
        return step(job, &job->tokens.no_timestamps, 1);
    int64_t first = job->tokens.start + 1; /* the languages lie between these two tokens */
    if (job->tokens.language < 0)
        AC_TRY(ac_decoder_best_token(job->writer, first, job->tokens.translate - first,
                                     &job->tokens.language));
    int64_t task[] = {job->tokens.language, job->tokens.transcribe, job->tokens.no_timestamps};
    return step(job, task, 3);
}

static ac_status write_line(transcriber *job)
{
    AC_TRY(start_text(job));
    job->words.skips_spaces = true;
    for (;;) {
        int64_t token; /* one of text, or the end, which follows those */
        AC_TRY(ac_decoder_best_token(job->writer, 0, job->tokens.end + 1, &token));
        if (token == job->tokens.end)
            break;
        vocabulary_print(&job->words, token);
        if (ac_graph_state_length(job->writer) == MOST_TOKENS) {
            fprintf(stderr, "transcribe: this line was cut at Whisper's %d tokens\n", MOST_TOKENS);
            break;
        }
        AC_TRY(step(job, &token, 1));
    }
    vocabulary_end_line(&job->words);
    return AC_OK;
}

static float peak(const float *samples, int64_t count)
{
    float highest = 0;
    for (int64_t i = 0; i < count; i++)
        highest = fmaxf(highest, fabsf(samples[i]));
    return highest;
}

static int64_t piece_length(const float *samples, int64_t left)
{
    if (left <= PIECE)
        return left;
    int64_t pause = PIECE - PAUSE;
    float quietest = INFINITY;
    for (int64_t at = pause; at >= PIECE - PAUSE_SEARCH; at -= PAUSE / 8) {
        float level = peak(samples + at, PAUSE);
        if (level < quietest)
            quietest = level, pause = at;
    }
    return pause + PAUSE / 2;
}

static ac_status transcribe(transcriber *job, const float *samples, int64_t count)
{
    double start_ms = ac_now_ms();
    bool is_silent = true;
    for (int64_t done = 0, length; done < count; done += length) {
        length = piece_length(samples + done, count - done);
        if (peak(samples + done, length) < silence)
            continue;
        is_silent = false;
        AC_TRY(listen_to(job, samples + done, length));
        AC_TRY(write_line(job));
    }
    printf("\n%.1f s of %s took %.2f s.\n", (double)count / RATE, is_silent ? "silence" : "sound",
           (ac_now_ms() - start_ms) / 1000);
    return AC_OK;
}

static ac_status run(void *state)
{
    transcriber *job = state;
    void *samples;
    AC_TRY(ac_tensor_map(job->audio, AC_ACCESS_READ, &samples));
    ac_status status = transcribe(job, samples, ac_tensor_get_info(job->audio)->shape[0]);
    ac_status unmapped = ac_tensor_unmap(job->audio);
    return status != AC_OK ? status : unmapped;
}

static void teardown(void *state)
{
    transcriber *job = state;
    ac_graph_destroy(job->writer);
    ac_graph_destroy(job->listener);
    vocabulary_destroy(&job->words);
    ac_tensor_destroy(job->audio);
}

int main(int argc, char **argv)
{
    transcriber job = {.folder = "build/text/whisper-tiny"};
    const ac_option options[] = {
        {"audio", "FILE", "a WAV file of any rate and length", .text = &job.audio_path},
        {"model", "DIR", "a Whisper from scripts/export_text; build/text/whisper-tiny by default",
         .text = &job.folder},
        {"language", "CODE", "such as en or de; by default the model tells it",
         .text = &job.language_code},
        {0},
    };
    example program = {"Writes down the speech in a WAV file, with Whisper.",
                       options,
                       &job,
                       configure,
                       setup,
                       run,
                       teardown,
                       PREFERS_CPU};
    return example_main(argc, argv, &program);
}
