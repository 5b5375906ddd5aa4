#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

ac_text ac_text_in(char *buffer, size_t capacity)
{
    if (capacity)
        buffer[0] = '\0';
    return (ac_text){.buffer = buffer, .capacity = capacity};
}

void ac_text_append(ac_text *text, const char *format, ...)
{
    size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    int added = text->stream
                    ? vfprintf(text->stream, format, arguments)
                    : vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
    va_end(arguments);
    if (added > 0)
        text->length += (size_t)added;
}
