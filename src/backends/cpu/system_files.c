#include "backends/cpu/system_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void ac_read_lines(const char *folder, const char *name, void (*visit)(void *user, char *line),
                   void *user)
{
    char text[4096];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    size_t held = 0, room = sizeof text - 1;
    for (ssize_t added; (added = read(file, text + held, room - held)) > 0;) {
        text[held + (size_t)added] = '\0';
        char *rest = text;
        while (strchr(rest, '\n'))
            visit(user, strsep(&rest, "\n"));
        held = strlen(rest) % room;
        memmove(text, rest, held);
    }
    close(file);
}

static void keep_first(void *kept, char *line)
{
    if (!*(char *)kept)
        snprintf(kept, AC_SYSTEM_TEXT_BYTES, "%s", line);
}

char *ac_read_line(const char *folder, const char *name, char line[AC_SYSTEM_TEXT_BYTES])
{
    *line = '\0';
    ac_read_lines(folder, name, keep_first, line);
    return line;
}

int64_t ac_read_number(const char *folder, const char *name)
{
    char line[AC_SYSTEM_TEXT_BYTES];
    return strtoll(ac_read_line(folder, name, line), NULL, 0);
}
