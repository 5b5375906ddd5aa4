/* What the program that test_null_arguments.py writes is made of. Each case has a process of its
 * own, and prints a line if it fails. */
#pragma once

#include <arm_compute/arm_compute.h>
#include <arm_compute/utils/utils.h>

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BYTES = 4 * 4 * sizeof(float) };

static double zeros[512];
static ac_tensor_info info;
static ac_pyramid_info pyramid_info;
static ac_plane plane = {zeros, BYTES};
static ac_profile_event event = {"layer", "function", "implementation"};
static ac_context *context;
static ac_function *function;
static ac_graph *graph;
static ac_tensor *input;
static ac_pyramid *pyramid;
static ac_memory_group *group;
static ac_layers net;
static ac_labels *labels;
static ac_profile *profile;
static FILE *stream;
static const char *label;

static void require(bool holds, const char *otherwise)
{
    if (!holds)
        dprintf(STDOUT_FILENO, "%s: %s: %s\n", label, otherwise, ac_error_message());
}

#define MADE(call) require((call) == AC_OK, #call)

static ac_tensor *tensor(void)
{
    ac_tensor *made = NULL;
    MADE(ac_tensor_wrap(context, &info, calloc(BYTES, 1), BYTES, &made));
    return made;
}

static struct _cl_mem *buffer(void)
{
    ac_tensor *owner = NULL;
    struct _cl_mem *made = NULL;
    size_t offset;
    MADE(ac_tensor_create(context, &info, &owner));
    MADE(ac_tensor_opencl_buffer(owner, &made, &offset));
    return made;
}

static const char *array_file(void)
{
    MADE(ac_npy_save("array.npy", tensor()));
    return "array.npy";
}

static const char *image_file(void)
{
    MADE(ac_image_save("image.ppm", NULL, tensor()));
    return "image.ppm";
}

static void set_up(void)
{
    ac_context_options options = {.threads = 1};
    info = ac_image_info(AC_FORMAT_F32, 4, 4);
    pyramid_info = (ac_pyramid_info){.levels = 2, .base = info};
    MADE(strstr(label, "opencl") ? ac_context_create_opencl(&options, NULL, &context)
                                 : ac_context_create_cpu(&options, &context));
    MADE(ac_softmax_configure(tensor(), tensor(), NULL, &function));
    MADE(ac_graph_create(context, &graph));
    MADE(ac_graph_add_input(graph, "name", &info, &input));
    MADE(ac_pyramid_create(context, &pyramid_info, &pyramid));
    MADE(ac_memory_group_create(context, &group));
    MADE(ac_labels_load(NULL, &(ac_labels_params){{"a\nb\n", 4}}, &labels));
    MADE(ac_profile_create(&profile));
    net = (ac_layers){.graph = graph};
    stream = fopen("/dev/null", "w");
    ac_fail(AC_OK, "no message");
}

static bool is_child(const char *name)
{
    int status;
    label = name;
    if (fork() == 0) {
        set_up();
        return true;
    }
    require(wait(&status) > 0 && status == 0, "crashed");
    return false;
}

static bool is_zero(const void *value, size_t bytes)
{
    return memcmp(value, zeros, bytes) == 0;
}

static bool is_blank(const void *text, size_t bytes)
{
    return is_zero(text, bytes) || !**(const char *const *)text;
}

static void check_refusal(ac_status status)
{
    const char *message = ac_error_message();
    bool says_so = strstr(message, "NULL") || strstr(message, "neither a path nor memory");
    require(status == AC_ERROR_INVALID && says_so, "not refused as NULL");
}

#define CASE(name, statement)                                                                      \
    if (is_child(name)) {                                                                          \
        statement;                                                                                 \
        _exit(0);                                                                                  \
    }
#define REFUSED(call) check_refusal(call)
#define ANY_STATUS(call) require(!(call) || strcmp(ac_error_message(), "no message"), "no message")

/* The first field of a struct tells, since its padding holds anything. */
#define EMPTY(call)                                                                                \
    __typeof__(call) answer = (call);                                                              \
    size_t bytes = sizeof answer > sizeof(double) ? sizeof(int) : sizeof answer;                   \
    require(_Generic(answer, const char *: is_blank, default: is_zero)(&answer, bytes), "not "     \
                                                                                        "empty")
