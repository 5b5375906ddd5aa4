/* Files that are linked into a program. */
#pragma once

#include <arm_compute/utils/file.h>

#include <string.h>

/* A NULL name ends a list. */
typedef struct embedded_file {
    const char *name;
    const unsigned char *start, *end;
} embedded_file;

/* The build makes this of data/lenet: each weight by its name, "image" and "labels". */
extern const embedded_file lenet_files[];

/* Empty if there is no such file, or no list. */
static inline ac_bytes embedded_bytes(const embedded_file *files, const char *name)
{
    for (; files && files->name; files++)
        if (strcmp(files->name, name) == 0)
            return (ac_bytes){files->start, (size_t)(files->end - files->start)};
    return (ac_bytes){0};
}
