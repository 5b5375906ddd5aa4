#include <arm_compute/core/print.h>
#include <arm_compute/utils/profile.h>

#include "files/io.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WIDEST_NAME = 48 };

typedef struct layer {
    char *name; /* one block with the next two */
    const char *function, *implementation;
    ac_target target;
    size_t runs;
    double total_ms, operations;
} layer;

typedef struct run {
    int layer, thread;
    double start_ms, duration_ms;
} run;

struct ac_profile {
    pthread_mutex_t lock;
    layer *layers;
    run *runs;
    size_t layer_count, run_count;
    size_t lost; /* runs for which there was no memory */
};

ac_status ac_profile_create(ac_profile **profile)
{
    if (!profile)
        return ac_fail(AC_ERROR_INVALID, "ac_profile_create: profile is NULL");
    ac_profile *created = calloc(1, sizeof *created);
    if (!created)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "there is no memory for a profile");
    pthread_mutex_init(&created->lock, NULL);
    *profile = created;
    return AC_OK;
}

void ac_profile_clear(ac_profile *profile)
{
    if (!profile)
        return;
    pthread_mutex_lock(&profile->lock);
    for (size_t i = 0; i < profile->layer_count; i++)
        free(profile->layers[i].name);
    profile->layer_count = profile->run_count = profile->lost = 0;
    pthread_mutex_unlock(&profile->lock);
}

void ac_profile_destroy(ac_profile *profile)
{
    if (!profile)
        return;
    ac_profile_clear(profile);
    pthread_mutex_destroy(&profile->lock);
    free(profile->layers);
    free(profile->runs);
    free(profile);
}

/* Room for one more item, or NULL. An array is full whenever its count is a power of two. */
static void *with_room(void *items, size_t count, size_t item_size)
{
    size_t bytes;
    if (count & (count - 1))
        return items;
    return __builtin_mul_overflow(count + 1, 2 * item_size, &bytes) ? NULL : realloc(items, bytes);
}

static layer *add_layer(ac_profile *profile, const ac_profile_event *event)
{
    layer *layers = with_room(profile->layers, profile->layer_count, sizeof *layers);
    if (!layers)
        return NULL;
    profile->layers = layers;
    char *name;
    if (asprintf(&name, "%s%c%s%c%s", event->layer, 0, event->function, 0, event->implementation) <
        0)
        return NULL;
    const char *function = name + strlen(name) + 1;
    layers[profile->layer_count] = (layer){.name = name,
                                           .function = function,
                                           .implementation = function + strlen(function) + 1,
                                           .target = event->target};
    return &layers[profile->layer_count++];
}

static layer *layer_of(ac_profile *profile, const ac_profile_event *event)
{
    /* Layers come round in order, so the search starts at the one that ran last. */
    size_t first = profile->run_count ? (size_t)profile->runs[profile->run_count - 1].layer : 0;
    for (size_t i = 0; i < profile->layer_count; i++) {
        layer *each = &profile->layers[(first + i) % profile->layer_count];
        if (strcmp(each->name, event->layer) == 0 && strcmp(each->function, event->function) == 0 &&
            strcmp(each->implementation, event->implementation) == 0)
            return each;
    }
    return add_layer(profile, event);
}

void ac_profile_record(void *user, const ac_profile_event *event)
{
    ac_profile *profile = user;
    if (!profile || !event)
        return;
    int thread = (int)syscall(SYS_gettid);
    pthread_mutex_lock(&profile->lock);
    run *runs = with_room(profile->runs, profile->run_count, sizeof *runs);
    if (runs)
        profile->runs = runs;
    layer *row = runs ? layer_of(profile, event) : NULL;
    if (row) {
        runs[profile->run_count++] =
            (run){(int)(row - profile->layers), thread, event->start_ms, event->duration_ms};
        row->runs++;
        row->total_ms += event->duration_ms;
        row->operations += event->operations;
    } else {
        profile->lost++;
    }
    pthread_mutex_unlock(&profile->lock);
}

static ac_status write_whole(ac_profile *profile, FILE *stream,
                             void (*write_to)(const ac_profile *profile, FILE *stream))
{
    if (!profile || !stream)
        return ac_fail(AC_ERROR_INVALID, "the %s is NULL", profile ? "stream" : "profile");
    pthread_mutex_lock(&profile->lock);
    size_t lost = profile->lost;
    if (!lost)
        write_to(profile, stream);
    pthread_mutex_unlock(&profile->lock);
    return lost ? ac_fail(AC_ERROR_OUT_OF_MEMORY, "the profile had no memory for %zu runs", lost)
                : AC_OK;
}

static int widened(int width, const char *name)
{
    size_t needed = ac_print_text(ac_to_buffer(NULL, 0), name);
    return needed > WIDEST_NAME ? WIDEST_NAME : (int)needed > width ? (int)needed : width;
}

static void print_name(FILE *stream, const char *name, int width)
{
    size_t length = ac_print_text(ac_to_stream(stream), name);
    fprintf(stream, "%*s  ", length < (size_t)width ? width - (int)length : 0, "");
}

static void print_table(const ac_profile *profile, FILE *stream)
{
    int names = widened(0, "layer"), functions = widened(0, "function");
    double total_ms = 0;
    for (size_t i = 0; i < profile->layer_count; i++) {
        names = widened(names, profile->layers[i].name);
        functions = widened(functions, profile->layers[i].function);
        total_ms += profile->layers[i].total_ms;
    }
    fprintf(stream, "%-*s  %-*s  %6s %10s %7s %8s  implementation\n", names, "layer", functions,
            "function", "runs", "ms/run", "share", "GFLOP/s");
    for (size_t i = 0; i < profile->layer_count; i++) {
        const layer *row = &profile->layers[i];
        print_name(stream, *row->name ? row->name : "-", names);
        print_name(stream, row->function, functions);
        fprintf(stream, "%6zu %10.4f %6.1f%% ", row->runs, row->total_ms / (double)row->runs,
                total_ms > 0 ? 100 * row->total_ms / total_ms : 0);
        if (row->operations > 0 && row->total_ms > 0)
            fprintf(stream, "%8.2f  ", row->operations / row->total_ms * 1e-6);
        else
            fprintf(stream, "%8s  ", "-");
        ac_print_text(ac_to_stream(stream), row->implementation);
        fputc('\n', stream);
    }
    fprintf(stream, "total: %.4f ms in %zu run%s\n", total_ms, profile->run_count,
            profile->run_count == 1 ? "" : "s");
}

ac_status ac_profile_print(ac_profile *profile, FILE *stream)
{
    return write_whole(profile, stream, print_table);
}

static void write_string(FILE *stream, const char *before, const char *text)
{
    fputs(before, stream);
    ac_print_json_string(ac_to_stream(stream), text);
}

/* From integers, because the application's locale may have a decimal comma. */
static void write_microseconds(FILE *stream, const char *before, double ms)
{
    long long nanoseconds = llround(fmax(ms, 0) * 1e6);
    fprintf(stream, "%s%lld.%03lld", before, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_events(const ac_profile *profile, FILE *stream)
{
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", stream);
    for (size_t i = 0; i < profile->run_count; i++) {
        const run *event = &profile->runs[i];
        const layer *row = &profile->layers[event->layer];
        fprintf(stream, "%s\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d", i ? "," : "", event->thread);
        write_microseconds(stream, ",\"ts\":", event->start_ms);
        write_microseconds(stream, ",\"dur\":", event->duration_ms);
        write_string(stream, ",\"name\":", *row->name ? row->name : row->function);
        write_string(stream, ",\"cat\":", ac_target_name(row->target));
        write_string(stream, ",\"args\":{\"function\":", row->function);
        write_string(stream, ",\"implementation\":", row->implementation);
        fputs("}}", stream);
    }
    fputs("\n]}\n", stream);
}

static ac_status write_trace(FILE *stream, const void *profile)
{
    return write_whole((ac_profile *)profile, stream, write_events);
}

ac_status ac_profile_save(ac_profile *profile, const char *path)
{
    if (!path)
        return ac_fail(AC_ERROR_INVALID, "ac_profile_save: path is NULL");
    return ac_name_file(path, ac_write_file(path, write_trace, profile));
}
