#include <arm_compute/utils/labels.h>

#include "io.h"

#include <stdlib.h>
#include <string.h>

/* One allocation: the names' text follows their addresses. */
struct ac_labels {
    int64_t count;
    const char *names[];
};

static ac_status check_text(const ac_input *input)
{
    ac_file_type type = ac_file_identify(input->data, input->size).type;
    /* A class may well be called "P5". */
    if (type != AC_FILE_UNKNOWN && type != AC_FILE_PNM)
        return ac_input_refuse(input, "text with one label a line");
    if (memchr(input->data, 0, input->size))
        return ac_fail(AC_ERROR_INVALID, "the file is binary or UTF-16; save the labels as UTF-8");
    return AC_OK;
}

static char *tidy(char *name)
{
    while (strncmp(name, "\xef\xbb\xbf", 3) == 0)
        name += 3;
    size_t length = 0;
    for (size_t i = 0; name[i]; i++) {
        if ((uint8_t)name[i] <= ' ' || name[i] == 0x7f)
            name[i] = ' ';
        else
            length = i + 1;
    }
    name[length] = '\0';
    return name + strspn(name, " ");
}

static void split(char *text, ac_labels *labels)
{
    labels->count = 0;
    for (int64_t line = 0; *text; line++) {
        char *end = text + strcspn(text, "\r\n"), *next = end + (*end != '\0');
        /* Python's csv module ends lines in CR CR LF on Windows. */
        if (*end == '\r' && end[1] == '\r' && end[2] == '\n')
            next++;
        next += *end == '\r' && *next == '\n';
        *end = '\0';
        labels->names[line] = tidy(text);
        if (labels->names[line][0])
            labels->count = line + 1;
        text = next;
    }
}

static ac_status parse(const ac_input *input, ac_labels **result)
{
    AC_TRY(check_text(input));
    size_t lines = 1;
    for (size_t i = 0; i < input->size; i++)
        lines += input->data[i] == '\n' || input->data[i] == '\r';
    ac_labels *labels = calloc(sizeof *labels + lines * sizeof(char *) + input->size + 1, 1);
    if (!labels)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "not enough memory for %zu labels", lines);
    split(memcpy(labels->names + lines, input->data, input->size), labels);
    if (labels->count == 0) {
        free(labels);
        return ac_fail(AC_ERROR_INVALID, "the file has only blank lines");
    }
    *result = labels;
    return AC_OK;
}

ac_status ac_labels_load(const char *path, const ac_labels_params *params, ac_labels **labels)
{
    if (!labels)
        return ac_fail(AC_ERROR_INVALID, "ac_labels_load: labels is NULL");
    const ac_bytes *memory = params ? &params->memory : NULL;
    ac_input input;
    AC_TRY(ac_name_file(path, ac_input_open(path, memory, AC_MAX_LABEL_FILE_BYTES, &input)));
    ac_status status = parse(&input, labels);
    ac_input_close(&input);
    return ac_name_file(path, status);
}

void ac_labels_destroy(ac_labels *labels)
{
    free(labels);
}

int64_t ac_labels_count(const ac_labels *labels)
{
    return labels ? labels->count : 0;
}

const char *ac_labels_name(const ac_labels *labels, int64_t id)
{
    return id >= 0 && id < ac_labels_count(labels) ? labels->names[id] : "";
}
