/* The small text files of /proc and /sys. One that cannot be read is empty. There are no streams
 * here, since they would add tens of KB to a static program. */
#pragma once

#include <stdint.h>

enum { AC_SYSTEM_TEXT_BYTES = 1024 }; /* of a path, or of a first line */

char *ac_read_line(const char *folder, const char *name, char line[AC_SYSTEM_TEXT_BYTES]);

/* The number that the file starts with, or 0. */
int64_t ac_read_number(const char *folder, const char *name);

/* `visit` may change the line. One of more than 4 KiB loses its start. */
void ac_read_lines(const char *folder, const char *name, void (*visit)(void *user, char *line),
                   void *user);
